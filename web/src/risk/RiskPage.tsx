import { Redirect } from "wouter";
import { ChosenAccount } from "@/portfolio/ChosenAccount";
import { KILL_SWITCH_LEAD, KillSwitch } from "@/shell/KillSwitch";
import { Section } from "@/ui/Section";
import { Tabs } from "@/ui/Tabs";
import { AuditTrail } from "./audit/AuditTrail";
import { Limits } from "./limits/Limits";
import { Mandates } from "./Mandates";
import { UnknownOrders } from "./UnknownOrders";
import { Usage } from "./Usage";

export default function RiskPage({ tab }: { tab?: string }) {
  if (tab && tab !== "audit") return <Redirect to="/risk" replace />;
  const tabs = [
    { href: "/risk", label: "Limits", current: !tab },
    { href: "/risk/audit", label: "Audit", current: tab === "audit" },
  ];
  return (
    <>
      <Tabs label="Risk" tabs={tabs} />
      {tab ? <AuditTrail /> : <Controls />}
    </>
  );
}

function Controls() {
  return (
    <>
      <UnknownOrders />
      <Section title="Kill switch" lead={KILL_SWITCH_LEAD}>
        <KillSwitch />
      </Section>
      <Mandates />
      <ChosenAccount>
        {({ id }) => (
          <>
            <Usage accountId={id} />
            <Limits accountId={id} />
          </>
        )}
      </ChosenAccount>
    </>
  );
}
