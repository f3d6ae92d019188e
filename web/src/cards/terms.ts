import type { Terms } from "@/api/market";
import { price } from "@/lib/format";

/** An order's type with its prices, such as "Stop $180.00, limit $179.50". */
export function describeType({ order_type, limit_price, stop_price }: Terms, currency: string) {
  switch (order_type) {
    case "market":
      return "Market";
    case "limit":
      return `Limit ${price(limit_price, currency)}`;
    case "stop":
      return `Stop ${price(stop_price, currency)}`;
    case "stop_limit":
      return `Stop ${price(stop_price, currency)}, limit ${price(limit_price, currency)}`;
  }
}

export const describeDuration = ({ time_in_force }: Terms) =>
  time_in_force === "gtc" ? "Until cancelled" : "For the day";
