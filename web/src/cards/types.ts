import type { Account, Instrument, Order, Terms } from "@/api/market";

interface Common {
  id: string;
  state: "waiting" | "approved" | "refused" | "rejected" | "withdrawn" | "expired";
  digest: string;
  summary: string;
  outcome: string;
  created_at: string;
  expires_at: string;
}

export interface Check {
  name: string;
  passed: boolean;
  detail: string;
}

export interface Ticket extends Common {
  kind: "ticket";
  action: "place" | "cancel";
  origin: string;
  account: Account;
  terms: Terms & { instrument: Instrument };
  price: number | null;
  value: number | null;
  position_before: number | null;
  position_after: number | null;
  checks: Check[];
  signed: string;
  order: Order | null;
}

export interface Permission extends Common {
  kind: "permission";
  tool: string;
  arguments: unknown;
}

export type Card = Ticket | Permission;
