import { DASH, fixed, number } from "@/lib/format";
import type { Usage } from "./events";
import { isCommand, type Turn } from "./turn";

const LINE = "text-xs text-muted tabular-nums";

export function UsageLine({ turn: { question, usage } }: { turn: Turn }) {
  if (isCommand(question)) return <p className={LINE}>No model used</p>;
  if (usage.length === 0) return null;

  const total = (figure: (step: Usage) => number) => usage.reduce((sum, step) => sum + figure(step), 0);
  const about = usage.some((step) => step.estimated) ? "about " : "";
  // One step of unknown price makes the sum unknown.
  const priced = usage.every((step) => step.cost !== null);
  return (
    <p className={LINE} title={[...new Set(usage.map((step) => step.model))].join(", ")}>
      {about}
      {number(total((step) => step.inputTokens))} tokens in · {number(total((step) => step.outputTokens))} out · cost{" "}
      {priced ? dollars(total((step) => step.cost ?? 0)) : <span title="This model's price is not known">{DASH}</span>}
    </p>
  );
}

function dollars(cost: number) {
  if (cost > 0 && cost < 0.0001) return "<$0.0001";
  return `$${fixed(cost, cost > 0 && cost < 1 ? 4 : 2)}`;
}
