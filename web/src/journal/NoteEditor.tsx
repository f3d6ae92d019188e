import { useMutation } from "@tanstack/react-query";
import { api, url } from "@/api/client";
import { refresh } from "@/api/queryClient";
import { withFields } from "@/lib/form";
import { Button } from "@/ui/Button";
import { CONTROL } from "@/ui/Field";
import { Failure } from "@/ui/Notice";
import type { Trade } from "./api";

export function NoteEditor({ trade, onClose }: { trade: Trade; onClose: () => void }) {
  const save = useMutation({
    mutationFn: (note?: string) => api.patch(url`/api/trades/${trade.id}`, { note: note?.trim() }),
    onSuccess: () => refresh("journal").then(onClose),
  });
  return (
    <form className="col-span-full space-y-2" onSubmit={withFields(({ note }) => save.mutate(note))}>
      <textarea
        name="note"
        aria-label="Note"
        placeholder="Why you took it, and what you would do again"
        defaultValue={trade.note ?? ""}
        maxLength={2000}
        autoFocus
        className={`${CONTROL} block min-h-20 py-2`}
      />
      <Failure title="Not saved" error={save.error} />
      <div className="flex justify-end gap-2">
        <Button size="sm" onClick={onClose}>
          Cancel
        </Button>
        <Button size="sm" type="submit" variant="primary" busy={save.isPending}>
          Save note
        </Button>
      </div>
    </form>
  );
}
