import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { refresh } from "@/api/queryClient";
import { withFields } from "@/lib/form";
import { Button } from "@/ui/Button";
import { Code } from "@/ui/Code";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Failure, Notice } from "@/ui/Notice";

const SCOPES: Record<string, string> = {
  read: "Read market data, accounts, conversations and the audit trail",
  chat: "Hold conversations, which may spend money on a model",
  propose: "Ask for tickets, and reject cards",
  approve: "Approve cards, except live tickets",
  approve_live: "Approve live tickets too, with real money",
  configure: "Change models and tool permissions",
  control: "Change the trading switch, the kill switch and limits",
};

/** `held` lists the user's own scopes, which a token cannot exceed. */
export function NewToken({ held, onClose }: { held: string[]; onClose: () => void }) {
  const [scopes, setScopes] = useState(["read"]);
  const create = useMutation({
    mutationFn: (name?: string) => api.post<{ token: string }>("/api/tokens", { name, scopes }),
    onSuccess: () => refresh("tokens"),
    gcTime: 0,
  });
  const toggle = (scope: string) =>
    setScopes(scopes.includes(scope) ? scopes.filter((other) => other !== scope) : [...scopes, scope]);

  return (
    <Dialog title="New API token" onClose={onClose}>
      {create.data ? (
        <div className="space-y-4">
          <Notice tone="warn">Copy it now. It is shown only this once.</Notice>
          <Code label="Token">{create.data.token}</Code>
          <Button onClick={onClose}>Done</Button>
        </div>
      ) : (
        <form className="space-y-4" onSubmit={withFields(({ name }) => create.mutate(name))}>
          <Field label="Name" name="name" placeholder="What will use it" autoComplete="off" required autoFocus />
          <fieldset className="space-y-2">
            <legend className="text-xs font-medium">Scopes</legend>
            {Object.entries(SCOPES)
              .filter(([scope]) => held.includes(scope))
              .map(([scope, meaning]) => (
                <label key={scope} className="flex items-start gap-2.5 text-xs/4">
                  <input
                    type="checkbox"
                    checked={scopes.includes(scope)}
                    onChange={() => toggle(scope)}
                    className="size-4 shrink-0 accent-action"
                  />
                  <code className="w-24 shrink-0">{scope}</code> <span className="text-muted">{meaning}</span>
                </label>
              ))}
          </fieldset>
          <Failure error={create.error} />
          <Button type="submit" variant="primary" busy={create.isPending} disabled={scopes.length === 0}>
            Create token
          </Button>
        </form>
      )}
    </Dialog>
  );
}
