import { words } from "@/lib/format";
import { Disclosure } from "@/ui/Disclosure";
import { Notice } from "@/ui/Notice";
import { isIncomplete, tally, toneOf } from "./progress";
import type { Card } from "./types";

const MOST_LINES = 8;

export function Outcome({ card }: { card: Card }) {
  const lines = (card.outcome || words(card.state)).split("\n");
  const tone = toneOf(card);
  // What went wrong is never folded away.
  const folds = card.kind === "ticket" && lines.length > MOST_LINES && tone !== "warn" && tone !== "bad";
  const incomplete = card.kind === "ticket" && isIncomplete(card);
  const title = card.state === "sending" ? "Approved, and being sent" : incomplete ? "Incomplete" : undefined;
  return (
    <Notice tone={tone} title={title} className={lines.length === 1 ? "font-medium" : "text-[0.8125rem]/5"}>
      {folds ? (
        <>
          <p className="text-sm font-medium">{tally(card)}</p>
          <Disclosure summary="Each order">
            <Lines lines={lines} />
          </Disclosure>
        </>
      ) : (
        <Lines lines={lines} />
      )}
    </Notice>
  );
}

const Lines = ({ lines }: { lines: string[] }) => (
  <div className="space-y-1">
    {lines.map((line, index) => (
      <p key={index}>{line}</p>
    ))}
  </div>
);
