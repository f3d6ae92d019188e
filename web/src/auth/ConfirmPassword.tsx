import { useMutation } from "@tanstack/react-query";
import { api } from "@/api/client";
import { withFields } from "@/lib/form";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Failure } from "@/ui/Notice";
import { answer, useIsAsking } from "./freshness";
import { renew, type Me } from "./session";

/** Opens whenever a call is answered with `fresh_sign_in`. The client then makes the call again. */
export const ConfirmPassword = () => useIsAsking() && <Question />;

function Question() {
  const confirm = useMutation({
    mutationFn: (password?: string) => api.post<Me>("/api/auth/confirm", { password }),
    onSuccess(me) {
      renew(me);
      answer(true);
    },
    gcTime: 0,
  });
  return (
    <Dialog title="Confirm that it is you" onClose={() => answer(false)}>
      <form className="space-y-4" onSubmit={withFields(({ password }) => confirm.mutate(password))}>
        <p className="text-muted">
          This change allows more risk, so it needs your password. You will not be asked again for 10 minutes.
        </p>
        <Field label="Password" name="password" type="password" autoComplete="current-password" required autoFocus />
        <Failure error={confirm.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={() => answer(false)}>Cancel</Button>
          <Button type="submit" variant="primary" busy={confirm.isPending}>
            Confirm
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
