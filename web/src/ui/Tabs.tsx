import clsx from "clsx";
import { Link } from "wouter";

interface Props {
  label: string;
  tabs: { href: string; label: string; current: boolean }[];
}

/** The parts of a page, each at its own address. */
export function Tabs({ label, tabs }: Props) {
  return (
    <nav aria-label={label} className="flex gap-6 border-b">
      {tabs.map((tab) => (
        <Link
          key={tab.href}
          href={tab.href}
          aria-current={tab.current ? "page" : undefined}
          className={clsx(
            "-mb-px border-b-2 px-0.5 py-2 font-medium",
            tab.current ? "border-accent" : "border-transparent text-muted hover:text-ink",
          )}
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
