// The trading vocabulary that views, cards and the portfolio share.

export interface Instrument {
  symbol: string;
  exchange: string;
  name: string;
  kind: string;
  currency: string;
  tick: number;
  lot: number;
  tradable: boolean;
  timezone: string;
}

export interface Account {
  id: string;
  name: string;
  mode: "paper" | "live";
  source: string;
  simulated: boolean;
}

export interface Terms {
  side: "buy" | "sell";
  quantity: number;
  order_type: "market" | "limit" | "stop" | "stop_limit";
  time_in_force: "day" | "gtc";
  limit_price: number | null;
  stop_price: number | null;
}

export interface Order extends Terms {
  id: string;
  symbol: string;
  currency: string;
  status: "sending" | "unknown" | "open" | "partially_filled" | "filled" | "cancelled" | "rejected" | "expired";
  filled_quantity: number;
}

export const isWorking = (order: Order) => ["sending", "unknown", "open", "partially_filled"].includes(order.status);
