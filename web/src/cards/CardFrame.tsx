import clsx from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { words } from "@/lib/format";
import { Button } from "@/ui/Button";
import { Failure, Notice, type NoticeTone } from "@/ui/Notice";
import { useDecision } from "./api";
import { Countdown } from "./Countdown";
import type { Card } from "./types";

interface Props {
  card: Card;
  label: string;
  marks?: ReactNode;
  /** Folded detail, set beside the buttons. */
  details?: ReactNode;
  children: ReactNode;
}

/** What every card has: its time left and two buttons, or else its outcome. */
export function CardFrame({ card, label, marks, details, children }: Props) {
  const waiting = card.state === "waiting";
  const live = card.kind === "ticket" && card.account.mode !== "paper";
  return (
    <section
      aria-label={label}
      data-state={card.state}
      className={clsx(
        "@container space-y-3 rounded-xl border bg-surface px-4 py-3",
        waiting && (live ? "border-down ring-3 ring-down/15" : "border-accent/60 ring-3 ring-accent/10"),
      )}
    >
      <div className="flex flex-wrap items-center gap-2">
        <span className="eyebrow">{label}</span>
        {marks}
        {waiting && <Countdown until={card.expires_at} />}
      </div>
      {children}
      {!waiting && <Outcome card={card} />}
      <div className="flex flex-col gap-x-4 gap-y-2 border-t pt-2.5 @lg:flex-row @lg:flex-wrap @lg:items-end @lg:justify-end">
        <div className="min-w-0 flex-1 @lg:has-aria-expanded:basis-full">{details}</div>
        {waiting && <Decision card={card} live={live} />}
      </div>
    </section>
  );
}

function Decision({ card, live }: { card: Card; live: boolean }) {
  const { mutate, isPending, variables, error } = useDecision(card);
  return (
    <div className="space-y-2 @lg:max-w-[55%]">
      <Failure error={error} />
      <div className="grid grid-cols-2 gap-2 @lg:ml-auto @lg:w-60">
        <Button disabled={isPending} busy={isPending && variables === "reject"} onClick={() => mutate("reject")}>
          Reject
        </Button>
        <Button variant={live ? "danger" : "primary"} disabled={isPending} onClick={() => mutate("approve")}>
          <Check className="size-4" /> {isPending && variables === "approve" ? "Sending…" : "Approve"}
        </Button>
      </div>
    </div>
  );
}

function Outcome({ card }: { card: Card }) {
  return (
    <Notice tone={toneOf(card)} className="font-medium">
      {card.outcome || words(card.state)}
    </Notice>
  );
}

/** Green is kept for what has really happened: an accepted order is not a filled one. */
function toneOf(card: Card): NoticeTone {
  if (card.state === "refused") return "bad";
  if (card.state !== "approved") return "neutral";
  if (card.kind !== "ticket") return "good";
  switch (card.order?.status) {
    case "filled":
      return card.action === "place" ? "good" : "warn";
    case "cancelled":
      return card.action === "cancel" ? "good" : "neutral";
    case "expired":
      return "neutral";
    case "rejected":
      return "bad";
    case "unknown":
      return "warn";
    default:
      return "pending";
  }
}
