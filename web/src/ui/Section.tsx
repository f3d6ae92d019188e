import type { ReactNode } from "react";

interface Props {
  title: string;
  lead: ReactNode;
  /** A control set beside the title. */
  aside?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, lead, aside, children }: Props) {
  return (
    <section aria-label={title} className="space-y-4 rounded-xl border bg-surface p-4 sm:p-5">
      <div className="flex items-start justify-between gap-4">
        <div className="min-w-0">
          <h2 className="text-[0.9375rem] font-semibold">{title}</h2>
          <p className="mt-0.5 wrap-anywhere text-muted">{lead}</p>
        </div>
        {aside}
      </div>
      {children}
    </section>
  );
}
