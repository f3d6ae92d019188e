import { priceUnit } from "@/api/market";
import { dateTime, gainColour, number, price, signedPercent, signedPrice } from "@/lib/format";
import { Figure } from "@/ui/Figure";
import { Frame, InstrumentName } from "./Frame";
import type { Quote } from "./types";

export function QuoteView({ view }: { view: Quote }) {
  const { symbol, currency, timezone } = view.instrument;
  const unit = priceUnit(view.instrument);
  return (
    <Frame view={view} label={`${symbol} quote`} when={dateTime(view.at, timezone)}>
      <div className="flex items-center justify-between gap-4 px-4 pt-3">
        <InstrumentName instrument={view.instrument} />
        <div className="shrink-0 text-right tabular-nums">
          <p className="text-xl/6 font-semibold tracking-tight">{price(view.last, unit)}</p>
          <p className={`text-xs font-medium ${gainColour(view.change)}`}>
            {signedPrice(view.change, unit)} ({signedPercent(view.change_percent)})
          </p>
        </div>
      </div>
      <dl className="grid grid-cols-3 gap-x-4 gap-y-2 px-4 py-3 text-[0.8125rem] @2xl:flex @2xl:justify-between">
        <Figure label="Bid">{price(view.bid, unit)}</Figure>
        <Figure label="Ask">{price(view.ask, unit)}</Figure>
        <Figure label="Open">{price(view.open, unit)}</Figure>
        <Figure label="High">{price(view.high, unit)}</Figure>
        <Figure label="Low">{price(view.low, unit)}</Figure>
        <Figure label="Prev. close">{price(view.previous_close, unit)}</Figure>
        <Figure label="Volume">{number(view.volume, currency)}</Figure>
      </dl>
    </Frame>
  );
}
