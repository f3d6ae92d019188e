import { duration, plural, words } from "@/lib/format";
import { Badge } from "@/ui/Badge";
import { Code } from "@/ui/Code";
import { Disclosure } from "@/ui/Disclosure";
import { callsOf, type Call, type Turn } from "./turn";
import { UsageLine } from "./UsageLine";

const TONES = { done: "good", refused: "bad", failed: "bad" } as const;

/** The folded record of a turn: each tool call, and what the turn cost. */
export function Timeline({ turn }: { turn: Turn }) {
  const calls = callsOf(turn);
  const usage = <UsageLine turn={turn} />;
  if (calls.length === 0) return <div className="flex justify-end empty:hidden">{usage}</div>;

  const failed = calls.filter((call) => call.status === "failed").length;
  const summary = (
    <>
      <span className="shrink-0">{plural(calls.length, "tool call")}</span>
      {failed > 0 && <span className="shrink-0 text-down">{failed} failed</span>}
      <span className="max-w-64 truncate font-mono text-2xs">
        {[...new Set(calls.map((call) => call.name))].join(", ")}
      </span>
    </>
  );
  return (
    <Disclosure summary={summary} aside={usage}>
      <ol aria-label="Tool calls" className="divide-y rounded-xl border bg-surface">
        {calls.map((call, index) => (
          <Step key={index} call={call} />
        ))}
      </ol>
    </Disclosure>
  );
}

function Step({ call }: { call: Call }) {
  return (
    <li className="space-y-2 p-3">
      <div className="flex items-center gap-2">
        <span className="truncate font-mono font-medium">{call.name}</span>
        <Badge tone={call.status && TONES[call.status]}>
          {call.status ? words(call.status) : call.cardIds.length > 0 ? "Waiting" : "No result yet"}
        </Badge>
        {call.durationMs !== undefined && (
          <span className="ml-auto text-muted tabular-nums">{duration(call.durationMs)}</span>
        )}
      </div>
      <Code label="Arguments">{call.args || "{}"}</Code>
      {call.result !== undefined && <Code label="Result">{call.result}</Code>}
    </li>
  );
}
