import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, ofInvestigation, unwrap, type Schemas } from "../../api/client";

const isUnderWay = ({ status, location, publish_error }: Schemas["Postmortem"]) =>
  status === "investigating" || (status === "pending_review" && !location && !publish_error);

export const usePostmortem = (id: string) =>
  useQuery({
    queryKey: ["postmortem", id],
    queryFn: () => unwrap(api.GET("/api/postmortems/{investigation_id}", { params: ofInvestigation(id) })),
    refetchInterval: ({ state }) => (state.data && isUnderWay(state.data) ? 1000 : false),
  });

/** A request that changes a postmortem. It is read again even after a refusal, which means our copy was stale. */
export function usePostmortemChange(id: string, send: () => Promise<unknown>) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: send,
    onSettled: () => queries.invalidateQueries({ queryKey: ["postmortem", id] }),
  });
}
