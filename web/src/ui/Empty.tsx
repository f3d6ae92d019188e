import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

/** Stands where a list would be, and says how things get into it. */
export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="rounded-xl border border-dashed px-6 py-12 text-center">
      <Icon className="mx-auto mb-3 size-6 text-muted" />
      <h2 className="font-semibold">{title}</h2>
      <p className="mx-auto mt-1 max-w-md text-muted">{children}</p>
    </div>
  );
}
