import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { api, ApiError } from "@/api/client";
import { withFields, type Fields } from "@/lib/form";
import { Button, buttonClass } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Failure } from "@/ui/Notice";
import { Loading } from "@/ui/Spinner";
import { AuthLayout } from "./AuthLayout";
import { changeUser, MIN_PASSWORD, type Me } from "./session";

const isSpent = (error: unknown) => error instanceof ApiError && error.status === 410;

export function WelcomePage() {
  // A new link pasted over an old one changes only the fragment, which does not reload the page.
  const code = useLocationProperty(() => location.hash.slice(1));
  return code ? <Welcome key={code} code={code} /> : <SpentLink />;
}

function Welcome({ code }: { code: string }) {
  const [, navigate] = useLocation();
  const link = useQuery({
    queryKey: ["link", code],
    queryFn: () => api.post<{ new_owner: boolean }>("/api/auth/link/check", { code }),
    staleTime: Infinity,
    refetchOnWindowFocus: false,
  });
  const { mutate, error, isPending } = useMutation({
    mutationFn: (fields: Fields) => api.post<Me>("/api/auth/link", { ...fields, code }),
    onSuccess(me) {
      navigate("/agent", { replace: true });
      changeUser(me);
    },
  });

  const returning = link.data?.new_owner === false;
  const tried = useRef(false);
  useEffect(() => {
    if (!returning || tried.current) return;
    tried.current = true;
    mutate({});
  }, [returning, mutate]);

  if (isSpent(link.error) || isSpent(error)) return <SpentLink />;
  if (!link.data?.new_owner) {
    const failure = link.error ?? error;
    return (
      <AuthLayout title="Signing you in">
        {failure ? <Failure error={failure} onRetry={() => location.reload()} /> : <Loading what="your link" />}
      </AuthLayout>
    );
  }
  return (
    <AuthLayout title="Welcome to Sayso" lead="Create the owner's account. A paper account is ready for you.">
      <form className="space-y-4" onSubmit={withFields((fields) => mutate(fields))}>
        <Field label="Name" name="name" autoComplete="name" required autoFocus />
        <Field label="E-mail" name="email" type="email" autoComplete="username" required />
        <Field
          label="Password"
          name="password"
          type="password"
          autoComplete="new-password"
          minLength={MIN_PASSWORD}
          hint={`${MIN_PASSWORD} characters or more.`}
          required
        />
        <Failure error={error} />
        <Button type="submit" variant="primary" busy={isPending} className="w-full">
          Create account
        </Button>
      </form>
    </AuthLayout>
  );
}

function SpentLink() {
  return (
    <AuthLayout title="This link no longer works" lead="A sign-in link works once, for 24 hours.">
      <p className="mb-5">
        Restart <code>sayso up</code> for a new one, or sign in with your password.
      </p>
      <Link href="/login" className={`${buttonClass({ variant: "primary" })} w-full`}>
        Sign in with a password
      </Link>
    </AuthLayout>
  );
}
