import { LoaderCircle } from "lucide-react";

export const Spinner = () => <LoaderCircle className="size-3.5 shrink-0 animate-spin" />;

export function Loading({ what }: { what: string }) {
  return (
    <output className="flex items-center justify-center gap-2 p-6 text-xs text-muted">
      <Spinner /> Loading {what}…
    </output>
  );
}
