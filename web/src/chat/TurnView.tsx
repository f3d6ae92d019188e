import clsx from "clsx";
import { lazy, memo, Suspense, type ComponentType } from "react";
import { ErrorBoundary } from "@/ui/ErrorBoundary";
import { Notice } from "@/ui/Notice";
import { Spinner } from "@/ui/Spinner";
import { CallOutput } from "./CallOutput";
import { Timeline } from "./Timeline";
import { callsOf, isCommand, type Call, type Turn } from "./turn";

const PlainText = ({ text }: { text: string }) => <p className="markdown whitespace-pre-wrap">{text}</p>;

// An answer stays readable if this script cannot be fetched, as when the server restarts or is upgraded.
const Markdown = lazy<ComponentType<{ text: string; streaming: boolean }>>(() =>
  import("./Markdown").catch(() => ({ default: PlainText })),
);

/** Memoised: while one turn streams, the others keep their identity and are not drawn again. */
export const TurnView = memo(function TurnView({ turn }: { turn: Turn }) {
  const command = isCommand(turn.question);
  const running = turn.state === "running";
  return (
    <article aria-busy={running} data-state={turn.state} className="space-y-2.5">
      <h2
        className={clsx(
          "ml-auto w-fit max-w-[85%] rounded-2xl rounded-br-md bg-raised px-3.5 py-1.5 leading-6 wrap-anywhere whitespace-pre-wrap",
          command && "font-mono text-[0.8125rem]",
        )}
      >
        {turn.question}
      </h2>
      {turn.parts.map((part, index) => (
        // Parts are only ever appended, and a model may repeat an id.
        <ErrorBoundary key={index} what="This part of the answer">
          {part.kind === "call" ? (
            <CallOutput call={part} command={command} failureStands={failureStands(turn, part)} />
          ) : (
            <Suspense fallback={<PlainText text={part.text} />}>
              <Markdown text={part.text} streaming={running && index === turn.parts.length - 1} />
            </Suspense>
          )}
        </ErrorBoundary>
      ))}
      {turn.state === "failed" && (
        <Notice tone="bad" title={command ? "The command failed" : "The answer failed"}>
          {turn.error}
        </Notice>
      )}
      <Progress turn={turn} />
      <Timeline turn={turn} />
    </article>
  );
});

/** A model often mends a failed call and tries again. A failure that it left standing is the reader's business. */
function failureStands(turn: Turn, call: Call) {
  if (turn.state === "running" || turn.state === "stopped") return false;
  return callsOf(turn).findLast(({ name }) => name === call.name) === call;
}

function Progress({ turn }: { turn: Turn }) {
  if (turn.state === "stopped") return <p className="text-xs font-medium text-muted">Stopped.</p>;
  if (turn.state !== "running" && !turn.reconnecting) return null;
  const busy = callsOf(turn).find((call) => !call.status);
  return (
    <output className="flex items-center gap-2 text-xs text-muted">
      <Spinner />
      {turn.reconnecting ? "Connection lost. Reconnecting…" : busy ? `Running ${busy.name}…` : "Working…"}
    </output>
  );
}
