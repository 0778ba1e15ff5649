import { useMutation, useQueryClient } from "@tanstack/react-query";

/** A request that changes what is known. Lists and search results are then read again. */
export function useKnowledgeChange<Input = void>(send: (input: Input) => Promise<unknown>) {
  const queries = useQueryClient();
  return useMutation({ mutationFn: send, onSuccess: () => queries.invalidateQueries({ queryKey: ["knowledge"] }) });
}
