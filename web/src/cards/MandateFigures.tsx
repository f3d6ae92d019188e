import { titleOf, type MandateTerms } from "@/api/market";
import { money, number, plural, timestamp, words } from "@/lib/format";
import { Figure } from "@/ui/Figure";

const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
] as const;

function span(seconds: number) {
  const [unit, size] = UNITS.find(([, each]) => seconds % each === 0) ?? ["second", 1];
  return plural(seconds / size, unit);
}

export function MandateFigures({ terms }: { terms: MandateTerms }) {
  const { currency } = terms;
  return (
    <dl className="grid grid-cols-2 gap-x-6 gap-y-2 @xl:grid-cols-4">
      <Figure label="Instruments">{terms.instruments.map(titleOf).join(", ")}</Figure>
      <Figure label="May">{words(terms.sides.join(" and "))}</Figure>
      <Figure label="One decision every">{span(terms.bar_seconds)}</Figure>
      <Figure label="Until">{timestamp(terms.expires_at, "short")}</Figure>
      <Figure label="Budget">{money(terms.budget, currency)}</Figure>
      <Figure label="Most per trade">{money(terms.max_per_trade, currency)}</Figure>
      <Figure label="Most open positions">{number(terms.max_open_positions)}</Figure>
      <Figure label="Most loss in a day">{money(terms.max_daily_loss, currency)}</Figure>
    </dl>
  );
}
