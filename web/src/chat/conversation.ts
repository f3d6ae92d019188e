import { api, request, url } from "@/api/client";
import { refresh } from "@/api/queryClient";
import { newId } from "@/lib/newId";
import type { RunEvent } from "./events";
import { follow } from "./follow";
import { newTurn, reduce, type Turn } from "./turn";

const PAGE = 20;

interface StoredTurn {
  run_id: string;
  number: number;
  question: string;
  state: Turn["state"];
  events: RunEvent[];
  last_event_id: number | string | null;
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
  #unsent?: { text: string; runId: string };

  constructor(id: string, exists: boolean) {
    this.id = id;
    this.#snapshot = { loading: exists, error: null, turns: [] };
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
    return () => abort.abort();
  }

  load = async () => {
    const { signal } = this.#abort;
    this.#set({ loading: true, error: null });
    try {
      const page = await api.get<Page>(url`/api/conversations/${this.id}?limit=${PAGE}`, signal);
      const turns = page.turns.map(restore);
      this.#set({ loading: false, title: page.title, turns, before: olderThan(page) });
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
    this.#set({ turns: [...page.turns.map(restore), ...this.#snapshot.turns], before: olderThan(page) });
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
