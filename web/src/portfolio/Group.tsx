import type { ReactNode } from "react";

/** A titled list in the panel. */
export function Group({ title, empty, children }: { title: string; empty?: string; children: ReactNode[] }) {
  return (
    <section aria-label={title}>
      <h3 className="mb-1.5 eyebrow">{title}</h3>
      {children.length === 0 ? (
        <p className="rounded-xl border border-dashed px-3 py-2.5 text-xs text-muted">{empty}</p>
      ) : (
        <ul className="divide-y rounded-xl border bg-surface *:px-3 *:py-2">{children}</ul>
      )}
    </section>
  );
}
