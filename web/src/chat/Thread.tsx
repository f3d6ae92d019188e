import { useMutation } from "@tanstack/react-query";
import { useEffect, useState, useSyncExternalStore, type ReactNode } from "react";
import { Link } from "wouter";
import { ApiError } from "@/api/client";
import { refresh } from "@/api/queryClient";
import { Composer } from "@/composer/Composer";
import { clearDraft } from "@/composer/drafts";
import { useModels } from "@/config/models/api";
import { Failure, Notice } from "@/ui/Notice";
import { Loading } from "@/ui/Spinner";
import { Conversation } from "./conversation";
import { Transcript } from "./Transcript";
import { isUnfinished } from "./turn";

interface Props {
  /** Give the component a `key` of this id too: it serves one conversation for life. */
  id: string;
  /** The server has not heard of this id yet. */
  isNew: boolean;
  onStarted: () => void;
  header?: (title: string | undefined) => ReactNode;
  /** What to show before the first message. */
  empty: (send: (text: string) => void) => ReactNode;
}

/** A conversation and its composer. It knows no routes and sizes itself to its container, so it docks anywhere. */
export function Thread({ id, isNew, onStarted, header, empty }: Props) {
  const [conversation] = useState(() => new Conversation(id, !isNew));
  useEffect(() => conversation.open(), [conversation]);
  const { loading, error, title, turns, notices, before } = useSyncExternalStore(
    conversation.subscribe,
    conversation.snapshot,
  );
  const draftKey = isNew ? "new" : id;
  const models = useModels().data;

  const send = useMutation({
    mutationFn: conversation.send,
    onSuccess(_, text) {
      clearDraft(draftKey, text, id);
      if (isNew) onStarted();
    },
    onError: (failure) => void (needsModel(failure) && refresh("models")),
  });
  const stop = useMutation({ mutationFn: conversation.stop, onSuccess: () => void refresh("cards") });
  const last = turns.at(-1);

  return (
    <div className="@container flex min-h-0 min-w-0 flex-1 flex-col">
      {header?.(title ?? turns[0]?.question)}
      {turns.length > 0 ? (
        <Transcript
          turns={turns}
          notices={notices}
          loadOlder={before === undefined ? undefined : conversation.loadOlder}
        />
      ) : (
        <div className="flex min-h-0 flex-1 overflow-y-auto p-4">
          <div className="m-auto w-full max-w-2xl">
            {loading && <Loading what="the conversation" />}
            <Failure title="Could not open this conversation" error={error} onRetry={conversation.load} />
            {!loading && !error && empty((text) => !send.isPending && send.mutate(text))}
          </div>
        </div>
      )}
      <div className="mx-auto w-full max-w-3xl space-y-2 px-3 pb-2 @lg:px-5">
        {needsModel(send.error) ? <NeedsModel /> : <Failure title="Not sent" error={send.error} />}
        {last && isUnfinished(last) && <Failure title="Not stopped" error={stop.error} />}
        <Composer
          draftKey={draftKey}
          placeholder={models?.configured ? "Ask, or type / for commands" : "Type / for commands"}
          note={last?.state === "waiting" ? "A new message withdraws what is waiting for your approval." : undefined}
          disabled={loading || error !== null}
          sending={send.isPending}
          onSend={send.mutate}
          onStop={last?.state === "running" ? () => stop.mutate(last.runId) : undefined}
        />
      </div>
    </div>
  );
}

const needsModel = (error: unknown) => error instanceof ApiError && error.code === "no_model";

function NeedsModel() {
  return (
    <Notice tone="warn">
      Questions in plain words need a model.{" "}
      <Link href="/agent/config" className="link">
        Connect one
      </Link>
      , or type a command such as <code>/quote AAPL</code>.
    </Notice>
  );
}
