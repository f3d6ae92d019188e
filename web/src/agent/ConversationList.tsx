import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, url } from "@/api/client";
import { refresh } from "@/api/queryClient";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Failure } from "@/ui/Notice";

const PAGE = 30;

interface Summary {
  id: string;
  title: string;
  updated_at: string;
}

const addressOf = ({ id }: Summary) => `/agent/c/${id}`;

export function ConversationList({ onNavigate }: { onNavigate?: () => void }) {
  const [location] = useLocation();
  const [doomed, setDoomed] = useState<Summary>();
  const list = useInfiniteQuery({
    queryKey: ["conversations"],
    queryFn: ({ pageParam }) =>
      api.get<{ conversations: Summary[]; more: boolean }>(
        url`/api/conversations?limit=${PAGE}` + (pageParam && url`&before=${pageParam}`),
      ),
    initialPageParam: "",
    getNextPageParam: (page) => (page.more ? page.conversations.at(-1)?.updated_at : undefined),
  });
  const conversations = list.data?.pages.flatMap((page) => page.conversations);

  return (
    <section aria-label="Conversations" className="min-h-0 flex-1 overflow-y-auto p-2">
      <h2 className="px-2.5 pb-1.5 eyebrow">Conversations</h2>
      {conversations?.length === 0 && !list.error && <p className="px-2.5 text-xs text-muted">None yet.</p>}
      <ul className="space-y-0.5">
        {conversations?.map((conversation) => {
          const current = location === addressOf(conversation);
          return (
            <li
              key={conversation.id}
              className={clsx("group flex items-center rounded-lg hover:bg-raised", current && "bg-raised")}
            >
              <Link
                href={addressOf(conversation)}
                onClick={onNavigate}
                title={conversation.title}
                aria-current={current ? "page" : undefined}
                className={clsx("min-w-0 flex-1 truncate rounded-lg py-1.5 pl-2.5", !current && "text-muted")}
              >
                {conversation.title}
              </Link>
              <IconButton
                icon={Trash2}
                label={`Delete ${conversation.title}`}
                onClick={() => setDoomed(conversation)}
                className="group-focus-within:opacity-100 group-hover:opacity-100 pointer-fine:opacity-0"
              />
            </li>
          );
        })}
      </ul>
      {list.hasNextPage && (
        <Button
          variant="ghost"
          size="sm"
          busy={list.isFetchingNextPage}
          onClick={() => list.fetchNextPage()}
          className="mt-1 w-full"
        >
          Show older
        </Button>
      )}
      <Failure error={list.error} onRetry={list.refetch} className="mt-1 text-xs" />
      {doomed && <ConfirmDelete conversation={doomed} onClose={() => setDoomed(undefined)} />}
    </section>
  );
}

function ConfirmDelete({ conversation, onClose }: { conversation: Summary; onClose: () => void }) {
  const [location, navigate] = useLocation();
  const remove = useMutation({
    mutationFn: () => api.delete(url`/api/conversations/${conversation.id}`),
    async onSuccess() {
      if (location === addressOf(conversation)) navigate("/agent", { replace: true });
      await refresh("conversations", "cards");
      onClose();
    },
  });
  return (
    <Confirm title="Delete this conversation?" verb="Delete" action={remove} onClose={onClose}>
      “{conversation.title}” will be gone for good. Orders that you approved in it are not affected.
    </Confirm>
  );
}
