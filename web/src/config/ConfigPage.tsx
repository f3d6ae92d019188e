import { Redirect } from "wouter";
import { Tabs } from "@/ui/Tabs";
import { AccountSettings } from "./account/AccountSettings";
import { ModelSettings } from "./models/ModelSettings";
import { TradingSettings } from "./trading/TradingSettings";

const SECTIONS = [
  { id: "models", label: "Models", Content: ModelSettings },
  { id: "trading", label: "Trading", Content: TradingSettings },
  { id: "account", label: "Account", Content: AccountSettings },
];

export default function ConfigPage({ section = "models" }: { section?: string }) {
  const current = SECTIONS.find(({ id }) => id === section);
  if (!current) return <Redirect to="/agent/config" replace />;
  const tabs = SECTIONS.map(({ id, label }) => ({ href: `/agent/config/${id}`, label, current: id === section }));
  return (
    <>
      <Tabs label="Settings" tabs={tabs} />
      <current.Content />
    </>
  );
}
