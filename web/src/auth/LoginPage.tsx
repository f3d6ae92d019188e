import { useMutation } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { api } from "@/api/client";
import { withFields, type Fields } from "@/lib/form";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Failure } from "@/ui/Notice";
import { AuthLayout } from "./AuthLayout";
import { changeUser, type Me } from "./session";

export function LoginPage() {
  const [, navigate] = useLocation();
  const login = useMutation({
    mutationFn: (fields: Fields) => api.post<Me>("/api/auth/login", fields),
    onSuccess(me) {
      changeUser(me);
      navigate(history.state?.from ?? "/agent", { replace: true });
    },
  });
  return (
    <AuthLayout title="Sign in">
      <form className="space-y-4" onSubmit={withFields((fields) => login.mutate(fields))}>
        <Field label="E-mail" name="email" type="email" autoComplete="username" required autoFocus />
        <Field label="Password" name="password" type="password" autoComplete="current-password" required />
        <Failure error={login.error} />
        <Button type="submit" variant="primary" busy={login.isPending} className="w-full">
          Sign in
        </Button>
      </form>
      <p className="mt-5 text-xs/5 text-muted">
        First time here, or lost your password? Open the link that <code className="text-ink">sayso up</code> prints
        when it starts.
      </p>
    </AuthLayout>
  );
}
