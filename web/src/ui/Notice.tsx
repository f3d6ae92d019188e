import clsx from "clsx";
import { CircleCheck, Clock, Info, OctagonX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";

const TONES = {
  neutral: { icon: Info, box: "bg-raised/50", mark: "text-muted" },
  pending: { icon: Clock, box: "border-accent/30 bg-accent/8", mark: "text-accent" },
  good: { icon: CircleCheck, box: "border-up/30 bg-up/8", mark: "text-up" },
  warn: { icon: TriangleAlert, box: "border-warn/30 bg-warn/8", mark: "text-warn" },
  bad: { icon: OctagonX, box: "border-down/35 bg-down/8", mark: "text-down" },
};

export type NoticeTone = keyof typeof TONES;

interface Props {
  tone?: NoticeTone;
  title?: string;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, action, className, children }: Props) {
  const { icon: Icon, box, mark } = TONES[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx("flex items-start gap-2.5 rounded-lg border px-3 py-2.5 text-left", box, className)}
    >
      <Icon className={clsx("mt-0.5 size-4 shrink-0", mark)} />
      <div className="flex min-w-0 flex-1 flex-wrap items-center justify-between gap-x-3 gap-y-2">
        <div className="min-w-0 flex-1 basis-52 wrap-anywhere">
          {title && <p className={clsx("font-semibold", mark)}>{title}</p>}
          <div className="whitespace-pre-line">{children}</div>
        </div>
        {action}
      </div>
    </div>
  );
}

interface FailureProps {
  error: Error | null;
  title?: string;
  onRetry?: () => unknown;
  className?: string;
}

/** Shows the error, if there is one. */
export function Failure({ error, onRetry, ...props }: FailureProps) {
  if (!error) return null;
  const retry = onRetry && (
    <Button size="sm" onClick={() => onRetry()}>
      Try again
    </Button>
  );
  return (
    <Notice tone="bad" action={retry} {...props}>
      {error.message}
    </Notice>
  );
}
