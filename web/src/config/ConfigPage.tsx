import clsx from "clsx";
import { Link, Redirect } from "wouter";
import { PageHeader } from "@/shell/Shell";
import { AccountSettings } from "./account/AccountSettings";
import { ModelSettings } from "./models/ModelSettings";
import { TradingSettings } from "./trading/TradingSettings";

const SECTIONS = [
  { id: "models", label: "Models", Content: ModelSettings },
  { id: "trading", label: "Trading", Content: TradingSettings },
  { id: "account", label: "Account", Content: AccountSettings },
];

export function ConfigPage({ section = "models" }: { section?: string }) {
  const current = SECTIONS.find(({ id }) => id === section);
  if (!current) return <Redirect to="/agent/config" replace />;
  return (
    <>
      <PageHeader title="Settings" />
      <div className="relative flex-1 overflow-y-auto [scrollbar-gutter:stable]">
        <div className="mx-auto max-w-3xl space-y-5 p-3 pb-10 sm:p-6">
          <nav aria-label="Settings" className="flex gap-6 border-b">
            {SECTIONS.map(({ id, label }) => (
              <Link
                key={id}
                href={`/agent/config/${id}`}
                aria-current={id === section ? "page" : undefined}
                className={clsx(
                  "-mb-px border-b-2 px-0.5 py-2 font-medium",
                  id === section ? "border-accent" : "border-transparent text-muted hover:text-ink",
                )}
              >
                {label}
              </Link>
            ))}
          </nav>
          <current.Content />
        </div>
      </div>
    </>
  );
}
