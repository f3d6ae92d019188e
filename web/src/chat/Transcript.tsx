import { useMutation } from "@tanstack/react-query";
import { ArrowDown } from "lucide-react";
import { Fragment, useEffect, useLayoutEffect, useRef } from "react";
import { Button, IconButton } from "@/ui/Button";
import { Failure } from "@/ui/Notice";
import { Notices, type OrderNotice } from "./Notices";
import type { Turn } from "./turn";
import { TurnView } from "./TurnView";
import { useStickToBottom } from "./useStickToBottom";

interface Props {
  turns: Turn[];
  notices: Record<string, OrderNotice[]>;
  loadOlder?: () => Promise<void>;
}

export function Transcript({ turns, notices, loadOlder }: Props) {
  const { viewportRef, contentRef, away, toBottom } = useStickToBottom();
  const oldest = turns[0]?.runId;
  const newest = turns.at(-1)?.runId;

  useEffect(() => {
    if (newest) toBottom();
  }, [newest, toBottom]);

  // Browsers do not hold the reader's place when content arrives above a view that is scrolled to its very top.
  const fromEnd = useRef<number>(null);
  const older = useMutation({
    async mutationFn() {
      fromEnd.current = viewportRef.current!.scrollHeight - viewportRef.current!.scrollTop;
      await loadOlder?.();
    },
  });
  useLayoutEffect(() => {
    const viewport = viewportRef.current!;
    if (oldest && fromEnd.current !== null) viewport.scrollTo({ top: viewport.scrollHeight - fromEnd.current });
  }, [oldest, viewportRef]);

  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={viewportRef}
        aria-label="Conversation"
        className="relative h-full overflow-y-auto mask-b-from-[calc(100%-1rem)]"
      >
        <div ref={contentRef} aria-live="polite" className="mx-auto max-w-3xl space-y-4 px-3 py-4 @lg:px-5">
          {loadOlder && (
            <div className="text-center">
              <Button size="sm" busy={older.isPending} onClick={() => older.mutate()}>
                Show earlier messages
              </Button>
            </div>
          )}
          <Failure error={older.error} />
          {turns.map((turn) => (
            <Fragment key={turn.runId}>
              <TurnView turn={turn} />
              <Notices notices={notices[turn.runId]} />
            </Fragment>
          ))}
        </div>
      </section>
      {away && (
        <IconButton
          icon={ArrowDown}
          label="Jump to the latest"
          variant="secondary"
          onClick={toBottom}
          className="absolute bottom-3 left-1/2 z-10 -translate-x-1/2 shadow-lg"
        />
      )}
    </div>
  );
}
