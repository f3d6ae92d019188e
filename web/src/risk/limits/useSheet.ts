import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { refresh } from "@/api/queryClient";
import { keyOf, textOf, toPatch, type Draft, type Slot, type Values } from "./values";

/** An account's limits or the workspace's ceilings, with the edits that are not saved yet. */
export function useSheet(path: string) {
  const query = useQuery({ queryKey: ["limits", path], queryFn: () => api.get<Values>(path) });
  const [draft, setDraft] = useState<Draft>({});
  const values = query.data ?? {};

  const drop = (dropped: (slot: Slot) => boolean) =>
    setDraft((all) => Object.fromEntries(Object.entries(all).filter(([, { slot }]) => !dropped(slot))));

  async function send(patch: Record<string, unknown>) {
    if (Object.keys(patch).length === 0) return;
    await api.patch(path, patch);
    await refresh("limits");
    void refresh("portfolio");
    drop(({ limit }) => limit.name in patch);
  }

  return {
    query,
    values,
    edits: Object.keys(draft).length,
    isEdited: (slot: Slot) => keyOf(slot) in draft,
    text: (slot: Slot) => draft[keyOf(slot)]?.text ?? textOf(values, slot),
    edit(slot: Slot, text: string) {
      if (text === textOf(values, slot)) drop((other) => keyOf(other) === keyOf(slot));
      else setDraft((all) => ({ ...all, [keyOf(slot)]: { slot, text } }));
    },
    discard: () => setDraft({}),
    save: () => send(toPatch(draft)),
    reset: (name: string) => send({ [name]: null }),
  };
}

export type Sheet = ReturnType<typeof useSheet>;
