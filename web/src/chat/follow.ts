import { isTransient, request, url } from "@/api/client";
import { readMessages } from "./sse";
import { isUnfinished, reduce, type Turn } from "./turn";

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 8_000;

interface Options {
  /** The stream that started the run, if this page started it. */
  response?: Response;
  lastEventId?: string;
  signal: AbortSignal;
  onChange: (turn: Turn) => void;
}

/** Keeps a turn up to date until it ends, through waits on cards and through cut connections. */
export async function follow(turn: Turn, { response, lastEventId, signal, onChange }: Options) {
  let delay = 0;
  const update = (next: Turn) => onChange((turn = next));

  while (isUnfinished(turn)) {
    let progressed = false;
    try {
      response ??= await request("GET", url`/api/runs/${turn.runId}/events?follow=true`, {
        headers: lastEventId ? { "Last-Event-ID": lastEventId } : {},
        signal,
      });
      if (turn.reconnecting) update({ ...turn, reconnecting: false });
      for await (const messages of readMessages(response)) {
        if (messages.length === 0) continue;
        update(messages.reduce((next, { data }) => reduce(next, JSON.parse(data)), turn));
        lastEventId = messages.findLast(({ id }) => id)?.id ?? lastEventId;
        progressed = true;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!isTransient(error)) {
        return update({ ...turn, state: "failed", reconnecting: false, error: (error as Error).message });
      }
    }
    response = undefined;
    delay = progressed ? 0 : Math.min(delay * 2 || FIRST_DELAY_MS, LONGEST_DELAY_MS);
    if (delay) {
      update({ ...turn, reconnecting: true });
      // Jitter, so that a restarted server is not met by every page at once.
      await new Promise((resolve) => setTimeout(resolve, delay * (0.5 + Math.random() / 2)));
    }
  }
}
