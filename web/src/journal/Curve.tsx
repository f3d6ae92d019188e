import { useState, type PointerEvent } from "react";
import { dateTime, signedMoney } from "@/lib/format";
import type { Stats } from "./api";

/** The running net P&L, one step for each closed trade. It is drawn in percentages, and so fits any box. */
export function Curve({ stats: { curve, trades, currency, net_pnl } }: { stats: Stats }) {
  const [pointed, setPointed] = useState<number>();
  // It starts from nothing, unless the oldest trades have been left off.
  const points = curve.length < trades ? curve : [{ at: "", net_pnl: 0 }, ...curve];
  const totals = points.map((point) => point.net_pnl);
  const [low, high] = [Math.min(0, ...totals), Math.max(0, ...totals)];
  const last = points.length - 1;
  const x = (index: number) => (index / (last || 1)) * 100;
  const y = (total: number) => (high === low ? 50 : ((high - total) / (high - low)) * 100);
  const line = totals.map((total, index) => `${x(index)},${y(total)}`).join(" ");
  const index = Math.min(pointed ?? last, last);
  const point = points[index]!;

  function onPointerMove({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.max(0, Math.round(((clientX - left) / width) * last)));
  }

  return (
    <figure className="flex min-w-0 flex-col gap-3 text-2xs text-muted tabular-nums">
      <figcaption className="flex flex-wrap justify-between gap-x-3">
        <span>Running P&L, trade by trade</span>
        <span>
          {point.at ? dateTime(point.at) : "Start"} ·{" "}
          <span className="font-medium text-ink">{signedMoney(point.net_pnl, currency)}</span>
        </span>
      </figcaption>
      <div className="flex min-h-32 flex-1 gap-3">
        <div
          onPointerMove={onPointerMove}
          onPointerLeave={() => setPointed(undefined)}
          className={`relative flex-1 ${net_pnl < 0 ? "text-down" : "text-up"}`}
        >
          <svg
            role="img"
            aria-label={`Running P&L, ending at ${signedMoney(net_pnl, currency)}`}
            viewBox="0 0 100 100"
            preserveAspectRatio="none"
            className="absolute size-full overflow-visible *:[vector-effect:non-scaling-stroke]"
          >
            <polygon points={`0,${y(0)} ${line} 100,${y(0)}`} className="fill-current/10" />
            <line x2="100" y1={y(0)} y2={y(0)} strokeDasharray="3 3" className="stroke-line-strong" />
            <polyline points={line} strokeWidth="1.5" strokeLinejoin="round" className="fill-none stroke-current" />
          </svg>
          <span
            style={{ left: `${x(index)}%`, top: `${y(point.net_pnl)}%` }}
            className="absolute size-2 -translate-1/2 rounded-full bg-current"
          />
        </div>
        <div className="-my-2 flex flex-col justify-between text-right">
          <span>{signedMoney(high, currency)}</span>
          <span>{signedMoney(low, currency)}</span>
        </div>
      </div>
    </figure>
  );
}
