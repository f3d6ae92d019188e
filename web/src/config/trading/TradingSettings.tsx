import clsx from "clsx";
import { useAccounts } from "@/portfolio/api";
import { Loaded } from "@/ui/Loaded";
import { Failure } from "@/ui/Notice";
import { Switch } from "@/ui/Switch";
import { Section } from "../Section";
import { KILL_SWITCH, useChangeSettings, useSettings, type Settings } from "./api";
import { Limits } from "./Limits";

export function TradingSettings() {
  return (
    <>
      <Loaded query={useSettings()} what="the trading settings">
        {(settings) => (
          <>
            <TradingSwitch enabled={settings.trading_enabled} />
            <KillSwitch state={settings.kill_switch} />
          </>
        )}
      </Loaded>
      <Loaded query={useAccounts()} what="your accounts">
        {(accounts) => accounts.map((account) => <Limits key={account.id} account={account} />)}
      </Loaded>
    </>
  );
}

function TradingSwitch({ enabled }: { enabled: boolean }) {
  const change = useChangeSettings();
  return (
    <Section
      title="Trading switch"
      lead={
        enabled
          ? "On: the model may propose orders. Each still waits for your approval."
          : "Off: the model is given no order tools. Orders that you enter yourself still work."
      }
      aside={
        <Switch
          aria-label="Let the model propose orders"
          checked={enabled}
          onCheckedChange={(trading_enabled) => change.mutate({ trading_enabled })}
        />
      }
    >
      <Failure title="Not changed" error={change.error} />
    </Section>
  );
}

const POSITIONS = [
  { state: "open", box: "border-up bg-up/8", dot: "border-up bg-up" },
  { state: "exits_only", box: "border-warn bg-warn/8", dot: "border-warn bg-warn" },
  { state: "halted", box: "border-down bg-down/8", dot: "border-down bg-down" },
] as const;

// Buttons and not radios: arrow keys wrap around a radio group, and would step from Halted straight to Open.
function KillSwitch({ state: current }: { state: Settings["kill_switch"] }) {
  const change = useChangeSettings();
  return (
    <Section title="Kill switch" lead="Applies at once to every order, whoever proposes it. It never blocks a cancel.">
      <div className="grid gap-2 sm:grid-cols-3">
        {POSITIONS.map(({ state, box, dot }) => (
          <button
            key={state}
            type="button"
            aria-pressed={state === current}
            onClick={() => state !== current && change.mutate({ kill_switch: state })}
            className={clsx(
              "flex flex-col gap-1 rounded-lg border p-3 text-left transition-colors",
              state === current ? box : "hover:border-line-strong",
            )}
          >
            <span className="flex items-center gap-2 font-medium">
              <span className={clsx("size-2.5 rounded-full border", state === current ? dot : "border-muted")} />
              {KILL_SWITCH[state].label}
            </span>
            <span className="text-xs text-muted">{KILL_SWITCH[state].meaning}</span>
          </button>
        ))}
      </div>
      <Failure title="Not changed" error={change.error} />
    </Section>
  );
}
