import { api, request, url } from "@/api/client";
import { refresh } from "@/api/queryClient";
import { newId } from "@/lib/newId";
import { onNews } from "@/news/watch";
import type { RunEvent } from "./events";
import { follow } from "./follow";
import type { OrderNotice } from "./Notices";
import { newTurn, reduce, type Turn } from "./turn";

const PAGE = 20;
// A notice reaches its conversation a little after the news itself, and later still on a busy server.
const NOTICE_DELAYS_MS = [500, 2_000, 6_000, 15_000];

interface StoredTurn {
  run_id: string;
  number: number;
  question: string;
  state: Turn["state"];
  events: RunEvent[];
  last_event_id: number | string | null;
  notices: OrderNotice[];
}

interface Page {
  title: string;
  turns: StoredTurn[];
  more: boolean;
}

interface Snapshot {
  loading: boolean;
  error: Error | null;
  title?: string;
  turns: Turn[];
  /** By run id. They are kept apart from the turns, which their streams overwrite. */
  notices: Record<string, OrderNotice[]>;
  /** The number of the oldest turn held, when there are older ones to load. */
  before?: number;
}

const restore = ({ run_id, question, events, state }: StoredTurn): Turn => ({
  ...events.reduce(reduce, newTurn(run_id, question)),
  state,
});

const olderThan = (page: Page) => (page.more ? page.turns[0]?.number : undefined);

/** One conversation's turns, kept in step with the server. React reads it as an external store. */
export class Conversation {
  readonly id: string;
  #snapshot: Snapshot;
  #listeners = new Set<() => void>();
  #frame = 0;
  #abort = new AbortController();
  #noticeTimers: number[] = [];
  #unsent?: { text: string; runId: string };

  constructor(id: string, exists: boolean) {
    this.id = id;
    this.#snapshot = { loading: exists, error: null, turns: [], notices: {} };
  }

  snapshot = () => this.#snapshot;

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Starts loading and following. The function it returns closes the streams, and leaves the runs going. */
  open() {
    const abort = (this.#abort = new AbortController());
    if (this.#snapshot.loading) void this.load();
    const stopListening = onNews(() => {
      this.#noticeTimers.forEach(clearTimeout);
      this.#noticeTimers = NOTICE_DELAYS_MS.map((delay) => setTimeout(this.#readNotices, delay));
    });
    return () => {
      abort.abort();
      stopListening();
      this.#noticeTimers.forEach(clearTimeout);
    };
  }

  load = async () => {
    const { signal } = this.#abort;
    this.#set({ loading: true, error: null });
    try {
      const page = await api.get<Page>(url`/api/conversations/${this.id}?limit=${PAGE}`, signal);
      const turns = page.turns.map(restore);
      this.#set({
        loading: false,
        title: page.title,
        turns,
        notices: this.#noticesWith(page),
        before: olderThan(page),
      });
      turns.forEach((turn, index) => {
        const lastEventId = page.turns[index]?.last_event_id?.toString();
        void follow(turn, { lastEventId, signal, onChange: this.#replace });
      });
    } catch (error) {
      if (!signal.aborted) this.#set({ loading: false, error: error as Error });
    }
  };

  loadOlder = async () => {
    const { before } = this.#snapshot;
    if (before === undefined) return;
    const page = await api.get<Page>(url`/api/conversations/${this.id}?limit=${PAGE}&before=${before}`);
    this.#set({
      turns: [...page.turns.map(restore), ...this.#snapshot.turns],
      notices: this.#noticesWith(page),
      before: olderThan(page),
    });
  };

  /** Resolves once the server has taken the message. The answer then streams into the turn. */
  send = async (text: string) => {
    // A send that seemed to fail may have arrived. Under the same run id, a second try cannot run it twice.
    if (this.#unsent?.text !== text) this.#unsent = { text, runId: newId() };
    const { runId } = this.#unsent;
    const { signal } = this.#abort;
    const messages = [{ id: runId, role: "user", content: text }];
    const response = await request("POST", "/api/runs", {
      body: { threadId: this.id, runId, messages, state: {}, tools: [], context: [], forwardedProps: {} },
      headers: { Accept: "text/event-stream" },
      signal,
    });
    this.#unsent = undefined;
    const turn = newTurn(runId, text);
    this.#set({ turns: [...this.#snapshot.turns, turn] });
    void follow(turn, { response, signal, onChange: this.#replace });
    void refresh("conversations");
  };

  stop = (runId: string) => api.post(url`/api/runs/${runId}/stop`);

  #readNotices = async () => {
    if (this.#snapshot.turns.length === 0) return;
    // A notice joins the turn that was the last when it came, and the person may have written since.
    const path = url`/api/conversations/${this.id}?limit=3`;
    const page = await api.get<Page>(path, this.#abort.signal).catch(() => null);
    if (page) this.#set({ notices: this.#noticesWith(page) });
  };

  #noticesWith(page: Page) {
    return { ...this.#snapshot.notices, ...Object.fromEntries(page.turns.map((turn) => [turn.run_id, turn.notices])) };
  }

  #replace = (turn: Turn) => {
    const { turns } = this.#snapshot;
    const index = turns.findLastIndex(({ runId }) => runId === turn.runId);
    if (turns[index]?.state !== turn.state) void refresh("cards");
    this.#set({ turns: turns.with(index, turn) });
  };

  #set(change: Partial<Snapshot>) {
    this.#snapshot = { ...this.#snapshot, ...change };
    // However fast events come, React hears of them once a frame.
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0;
      this.#listeners.forEach((listener) => listener());
    });
  }
}
