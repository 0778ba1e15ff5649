import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, ofInvestigation, unwrap, type Schemas } from "./client";

const ROLES = ["viewer", "responder", "approver"] as const;

export const useSession = () => useQuery({ queryKey: ["session"], queryFn: () => unwrap(api.GET("/api/session")) });

export const useProjects = () => useQuery({ queryKey: ["projects"], queryFn: () => unwrap(api.GET("/api/projects")) });

export const useInvestigation = (id: string) =>
  useQuery({
    queryKey: ["investigation", id],
    // The client widens tuples to arrays; the schema has them right.
    queryFn: () =>
      unwrap(api.GET("/api/investigations/{investigation_id}", { params: ofInvestigation(id) })) as Promise<
        Schemas["Investigation"]
      >,
  });

/** A request that changes an investigation. It is read again even after a refusal, which means our copy was stale. */
export function useInvestigationChange<Input = void>(id: string, send: (input: Input) => Promise<unknown>) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: send,
    onSettled: () => queries.invalidateQueries({ queryKey: ["investigation", id] }),
  });
}

/** Only hides controls that would be refused; the server decides. */
export function useMay(role: (typeof ROLES)[number], project: string): boolean {
  const roles = useSession().data?.user?.roles ?? {};
  return [roles[project], roles["*"]].some((held) => held && ROLES.indexOf(held) >= ROLES.indexOf(role));
}

export const isActive = (status: Schemas["Investigation"]["status"]) => status === "queued" || status === "running";
