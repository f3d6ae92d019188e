import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Failure } from "./Notice";
import { Loading } from "./Spinner";

interface Props<T> {
  query: UseQueryResult<T>;
  what: string;
  children: (data: T) => ReactNode;
}

/** Draws a query's data. A failed read shows as a failure, never as an empty list or as yesterday's figures. */
export function Loaded<T>({ query, what, children }: Props<T>) {
  if (query.isError) return <Failure title={`Could not read ${what}`} error={query.error} onRetry={query.refetch} />;
  if (query.isPending) return <Loading what={what} />;
  return children(query.data);
}
