import { useMutation, useMutationState, useQuery } from "@tanstack/react-query";
import { api, url } from "@/api/client";
import { refresh } from "@/api/queryClient";

export interface Provider {
  id: string;
  name: string;
  needs_key: boolean;
  needs_base_url: boolean;
  default_base_url: string | null;
  example: string;
}

export interface Model {
  id: string;
  model: string;
  base_url: string | null;
  key_fingerprint: string | null;
  enabled: boolean;
  is_default: boolean;
  test_status: "untested" | "passed" | "failed";
  test_detail: string | null;
  tested_at: string | null;
}

export const useProviders = () =>
  useQuery({
    queryKey: ["providers"],
    queryFn: async () => (await api.get<{ providers: Provider[] }>("/api/providers")).providers,
    staleTime: Infinity,
  });

export const useModels = () =>
  useQuery({
    queryKey: ["models"],
    queryFn: () => api.get<{ models: Model[]; configured: boolean }>("/api/models"),
  });

export const useChangeModel = ({ id }: Model) =>
  useMutation({
    mutationFn: (change: { enabled?: boolean; is_default?: boolean; api_key?: string }) =>
      api.patch(url`/api/models/${id}`, change),
    onSuccess: () => refresh("models"),
  });

/** `startedAt` is set while a test runs. A slow one goes on, and still shows, after a visit to another page. */
export function useTestModel({ id }: Model) {
  const mutationKey = ["test", id];
  const { mutate, error } = useMutation({
    mutationKey,
    mutationFn: () => api.post(url`/api/models/${id}/test`),
    onSettled: () => refresh("models"),
  });
  const [startedAt] = useMutationState({
    filters: { mutationKey, status: "pending" },
    select: ({ state }) => state.submittedAt,
  });
  return { start: () => mutate(), error, startedAt };
}
