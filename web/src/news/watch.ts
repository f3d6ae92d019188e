import { api, url } from "@/api/client";
import type { Order } from "@/api/market";

const POLL_MS = 2_000;

/** Later news of one of this user's orders: a row of the audit trail. */
export interface News {
  seq: number;
  summary: string;
  detail: { order_id: string; status: Order["status"] };
}

const listeners = new Set<(news: News[]) => void>();

/** Hears each batch of news, oldest first, until the function that it returns is called. */
export function onNews(listener: (news: News[]) => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** With no rows, it says that orders have changed in a way that the person has already been shown. */
export const announce = (news: News[] = []) => listeners.forEach((listener) => listener(news));

/** Polls until the function that it returns is called. What happened before the first answer is not news. */
export function watch(userId: string) {
  const abort = new AbortController();
  let after: number | undefined;
  let timer: number | undefined;

  async function read(query: string) {
    return (await api.get<{ rows: News[] }>(`/api/audit?${query}`, abort.signal)).rows;
  }

  async function look() {
    if (after === undefined) {
      after = (await read("limit=1"))[0]?.seq ?? 0;
      return;
    }
    const news = await read(url`action=order_updated&user_id=${userId}&after=${after}&limit=100`);
    if (!news[0]) return;
    after = news[0].seq;
    announce(news.toReversed());
  }

  async function poll() {
    // A hidden tab catches up when it is shown, so no toast comes and goes unseen. So does a failed read.
    if (!document.hidden || after === undefined) await look().catch(() => {});
    if (!abort.signal.aborted) timer = setTimeout(poll, POLL_MS);
  }

  void poll();
  return () => {
    abort.abort();
    clearTimeout(timer);
  };
}
