import type { ReactNode } from "react";

interface Props {
  title: string;
  empty?: string;
  /** Acts on the whole list, and so is left out when that is empty. */
  action?: ReactNode;
  children: ReactNode[];
}

/** A titled list in the panel. */
export function Group({ title, empty, action, children }: Props) {
  return (
    <section aria-label={title}>
      <div className="mb-1.5 flex h-4 items-center justify-between">
        <h3 className="eyebrow">{title}</h3>
        {children.length > 0 && action}
      </div>
      {children.length === 0 ? (
        <p className="rounded-xl border border-dashed px-3 py-2.5 text-xs text-muted">{empty}</p>
      ) : (
        <ul className="divide-y rounded-xl border bg-surface *:px-3 *:py-2">{children}</ul>
      )}
    </section>
  );
}
