import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { api } from "@/api/client";
import { words } from "@/lib/format";

const PAGE = 50;

export interface Row {
  seq: number;
  at: string;
  writer: string;
  kind: "attempt" | "result" | "event";
  action: string;
  user_id: string | null;
  origin: string | null;
  ticket_id: string | null;
  attempt_seq: number | null;
  summary: string;
  detail: Record<string, unknown>;
  hash: string;
  unanswered: boolean;
}

/** By the API's own names. An empty one does not filter. */
export type Filters = Partial<Record<"q" | "kind" | "action" | "ticket_id" | "user_id" | "unanswered", string>>;

/** Risk and the gateway record what they did themselves. Any other service is only taken at its word. */
export const isWitness = ({ writer }: Row) => writer === "risk" || writer === "gateway";

/** "tool:place_order" becomes "Tool: place order". */
export const actionLabel = (action: string) => words(action).replace(":", ": ");

export const useAuditRows = (filters: Filters) =>
  useInfiniteQuery({
    queryKey: ["audit", filters],
    queryFn({ pageParam, signal }) {
      const given = Object.entries({ ...filters, before: pageParam, limit: String(PAGE) }).filter(([, value]) => value);
      return api.get<{ rows: Row[]; more: boolean }>(`/api/audit?${new URLSearchParams(given)}`, signal);
    },
    initialPageParam: "",
    getNextPageParam: (page) => (page.more ? String(page.rows.at(-1)?.seq) : undefined),
    placeholderData: keepPreviousData,
    staleTime: 0,
    gcTime: 0,
  });
