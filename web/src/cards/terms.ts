import { isContract, type Instrument, type Terms } from "@/api/market";
import { number, price } from "@/lib/format";

/** An order's type with its prices, such as "Stop $180.00, limit $179.50". */
export function describeType({ order_type, limit_price, stop_price, trail }: Terms, currency: string) {
  switch (order_type) {
    case "market":
      return "Market";
    case "limit":
      return `Limit ${price(limit_price, currency)}`;
    case "stop":
      return `Stop ${price(stop_price, currency)}`;
    case "stop_limit":
      return `Stop ${price(stop_price, currency)}, limit ${price(limit_price, currency)}`;
    case "trailing_stop":
      return `Trailing stop, ${price(trail, currency)} behind`;
  }
}

export const describeDuration = ({ time_in_force, product }: Terms) =>
  (time_in_force === "gtc" ? "Until cancelled" : "For the day") + (product === "intraday" ? " · Intraday" : "");

/** Such as "2 lots of 75". Only contracts are counted in lots. */
export function describeLots(instrument: Instrument, quantity: number) {
  if (!isContract(instrument)) return undefined;
  const lots = Math.abs(quantity) / instrument.lot;
  return `${number(lots)} ${lots === 1 ? "lot" : "lots"}${instrument.lot === 1 ? "" : ` of ${number(instrument.lot)}`}`;
}

/** What `titleOf` leaves out. */
export const describeInstrument = (instrument: Instrument, quantity: number) =>
  isContract(instrument)
    ? `${describeLots(instrument, quantity)} · ${instrument.symbol} · ${instrument.exchange}`
    : `${instrument.name} · ${instrument.exchange}`;
