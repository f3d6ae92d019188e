import type { ReactNode } from "react";
import { Redirect, useLocation } from "wouter";
import { Failure } from "@/ui/Notice";
import { AuthLayout } from "./AuthLayout";
import { useMe } from "./session";

export function SignedIn({ children }: { children: ReactNode }) {
  const me = useMe();
  const [location] = useLocation();
  if (me.data) return children;
  if (me.data === null) return <Redirect to="/login" state={{ from: location }} replace />;
  if (me.isPending) return null;
  return (
    <AuthLayout title="Sayso is not answering">
      <Failure error={me.error} onRetry={me.refetch} />
    </AuthLayout>
  );
}
