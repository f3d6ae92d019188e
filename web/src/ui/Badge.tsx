import clsx from "clsx";
import type { ComponentProps } from "react";

const TONES = {
  neutral: "bg-raised text-muted",
  accent: "bg-accent/12 text-accent",
  good: "bg-up/10 text-up",
  warn: "bg-warn/12 text-warn",
  bad: "bg-down/10 text-down",
  alarm: "bg-down text-page",
};

export type Tone = keyof typeof TONES;

export function Badge({ tone = "neutral", className, ...props }: ComponentProps<"span"> & { tone?: Tone }) {
  return (
    <span
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 rounded px-1.5 text-2xs font-semibold whitespace-nowrap",
        TONES[tone],
        className,
      )}
      {...props}
    />
  );
}
