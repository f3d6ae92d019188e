import { dateTime, gainColour, number, price, signedPercent, signedPrice } from "@/lib/format";
import { Figure } from "@/ui/Figure";
import { Frame, InstrumentName } from "./Frame";
import type { Quote } from "./types";

export function QuoteView({ view }: { view: Quote }) {
  const { symbol, currency, timezone } = view.instrument;
  return (
    <Frame view={view} label={`${symbol} quote`} when={dateTime(view.at, timezone)}>
      <div className="flex items-center justify-between gap-4 px-4 pt-3">
        <InstrumentName instrument={view.instrument} />
        <div className="shrink-0 text-right tabular-nums">
          <p className="text-xl/6 font-semibold tracking-tight">{price(view.last, currency)}</p>
          <p className={`text-xs font-medium ${gainColour(view.change)}`}>
            {signedPrice(view.change, currency)} ({signedPercent(view.change_percent)})
          </p>
        </div>
      </div>
      <dl className="grid grid-cols-3 gap-x-4 gap-y-2 px-4 py-3 text-[0.8125rem] @2xl:flex @2xl:justify-between">
        <Figure label="Bid">{price(view.bid, currency)}</Figure>
        <Figure label="Ask">{price(view.ask, currency)}</Figure>
        <Figure label="Open">{price(view.open, currency)}</Figure>
        <Figure label="High">{price(view.high, currency)}</Figure>
        <Figure label="Low">{price(view.low, currency)}</Figure>
        <Figure label="Prev. close">{price(view.previous_close, currency)}</Figure>
        <Figure label="Volume">{number(view.volume, currency)}</Figure>
      </dl>
    </Frame>
  );
}
