import { DASH, fixed, gainColour, money, plural, signedMoney } from "@/lib/format";
import { Figure } from "@/ui/Figure";
import type { Stats } from "./api";
import { Curve } from "./Curve";

export function Results({ stats }: { stats: Stats }) {
  const { currency, net_pnl, win_rate_percent: winRate } = stats;
  return (
    <section
      aria-label={`${currency} results`}
      className="grid gap-x-8 gap-y-4 rounded-xl border bg-surface p-4 sm:p-5 @2xl:grid-cols-[16rem_1fr]"
    >
      <div>
        <h2 className="eyebrow">
          {currency} · {plural(stats.trades, "closed trade")}
        </h2>
        <dl className="mt-2 grid grid-cols-2 gap-x-4 gap-y-3">
          <div className="col-span-full">
            <Figure label="Net P&L, after fees">
              <span className={`text-xl font-semibold tracking-tight whitespace-nowrap ${gainColour(net_pnl)}`}>
                {signedMoney(net_pnl, currency)}
              </span>
            </Figure>
          </div>
          <Figure label="Win rate">
            {winRate === null ? DASH : `${fixed(winRate, 0)}%`}{" "}
            <span className="font-normal text-muted">
              · {stats.wins} of {stats.trades}
            </span>
          </Figure>
          <Figure label="Fees">{money(stats.fees, currency)}</Figure>
          <Figure label="Largest drawdown">{money(stats.max_drawdown, currency)}</Figure>
          <Figure label="Average trade">{signedMoney(net_pnl / stats.trades, currency)}</Figure>
        </dl>
      </div>
      <Curve stats={stats} />
    </section>
  );
}
