import { QueryClient } from "@tanstack/react-query";
import { isTransient } from "./client";

export const queryClient = new QueryClient({
  // "always": a server on this machine is within reach even when the browser thinks that it is offline.
  // It also means that an approval fails at once, instead of being queued and sent at some later time.
  defaultOptions: {
    queries: {
      networkMode: "always",
      staleTime: 2_000,
      retry: (failures, error) => failures < 1 && isTransient(error),
      retryDelay: 400,
    },
    mutations: { networkMode: "always" },
  },
});

export const refresh = (...keys: string[]) =>
  Promise.all(keys.map((key) => queryClient.invalidateQueries({ queryKey: [key] })));
