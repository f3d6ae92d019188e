// Every limit, in the words of the person who sets it.

export interface Limit {
  name: string;
  label: string;
  meaning: string;
  /** `amounts` has a figure for each currency. */
  kind: "number" | "amounts" | "list" | "switch";
  /** What an empty field stands for, where that is not simply the default. */
  unset?: string;
}

export const GROUPS: { title: string; limits: Limit[] }[] = [
  {
    title: "Each order",
    limits: [
      {
        name: "max_order_value",
        label: "Largest order value",
        meaning:
          "The full price of stocks and coins, the premium of bought options, and the margin of futures and sold options. A basket counts as one order.",
        kind: "amounts",
      },
      {
        name: "max_quantity",
        label: "Largest quantity",
        meaning: "Shares or contract units in one order, slices added up. It does not apply to crypto.",
        kind: "number",
      },
      {
        name: "price_band_percent",
        label: "Price band (%)",
        meaning: "How far past the market a limit price may go, and how far the market may move before you approve.",
        kind: "number",
      },
      {
        name: "option_band_percent",
        label: "Price band for options (%)",
        meaning: "The same for options, whose prices move further.",
        kind: "number",
      },
    ],
  },
  {
    title: "The whole account",
    limits: [
      {
        name: "max_daily_loss_percent",
        label: "Daily loss (% of equity)",
        meaning: "Once today’s loss reaches this, only exits go through.",
        kind: "number",
      },
      {
        name: "max_exposure_percent",
        label: "Gross exposure (% of equity)",
        meaning: "Long and short positions added together, with working and unknown orders.",
        kind: "number",
      },
      {
        name: "max_exposure",
        label: "Gross exposure cap",
        meaning: "The same as a fixed amount. The lower of the two applies.",
        kind: "amounts",
        unset: "No cap",
      },
      {
        name: "max_funds_use_percent",
        label: "Funds in use (%)",
        meaning: "How much of your funds positions, margin and working orders may tie up.",
        kind: "number",
      },
      {
        name: "allow_naked_options",
        label: "Naked short options",
        meaning: "Selling an option with nothing to cover it, which can lose far more than it brings in.",
        kind: "switch",
      },
    ],
  },
  {
    title: "Pace",
    limits: [
      {
        name: "max_tickets_per_minute",
        label: "Tickets per minute",
        meaning: "Approved tickets that add risk. Exits and cancels do not count.",
        kind: "number",
      },
      {
        name: "max_tickets_per_day",
        label: "Tickets per day",
        meaning: "The same, over the last 24 hours.",
        kind: "number",
      },
      {
        name: "duplicate_window_seconds",
        label: "Duplicate window (seconds)",
        meaning: "The same order again within this time is refused. Longer is stricter.",
        kind: "number",
      },
    ],
  },
  {
    title: "What may be traded",
    limits: [
      {
        name: "allowed_exchanges",
        label: "Allowed exchanges",
        meaning: "Separated by commas, such as NASDAQ, NSE.",
        kind: "list",
        unset: "All",
      },
      {
        name: "allowed_products",
        label: "Allowed products",
        meaning: "Any of delivery (stocks and coins), carry (futures and options) and intraday.",
        kind: "list",
        unset: "All",
      },
      {
        name: "allowed_symbols",
        label: "Allowed symbols",
        meaning: "If you list any, only these and their futures and options can be opened.",
        kind: "list",
        unset: "All",
      },
      {
        name: "blocked_symbols",
        label: "Blocked symbols",
        meaning: "These and their futures and options cannot be opened. What you hold can still be closed.",
        kind: "list",
        unset: "None",
      },
    ],
  },
];
