import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { Spinner } from "./States";

export type Tone = "good" | "bad" | "warn" | "accent" | "plain";

export const Badge = ({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) => (
  <span className={`badge ${tone}`}>{children}</span>
);

export function StatusBadge({ of }: { of: Schemas["InvestigationSummary"] }) {
  switch (of.status) {
    case "queued":
      return <Badge>Queued</Badge>;
    case "running":
      return (
        <Badge tone="accent">
          <Spinner /> Running
        </Badge>
      );
    case "awaiting_approval":
      return <Badge tone="accent">Awaiting approval</Badge>;
    case "failed":
      return <Badge tone="bad">Failed</Badge>;
    case "cancelled":
      return <Badge>Cancelled</Badge>;
    case "done":
      return <Badge>Done</Badge>;
  }
}

export function OutcomeBadge({ outcome, standing }: Pick<Schemas["InvestigationSummary"], "outcome" | "standing">) {
  if (outcome === "no_fault") return <Badge tone="good">No fault</Badge>;
  if (outcome === "inconclusive") return <Badge tone="warn">Inconclusive</Badge>;
  if (standing === "reproduced") return <Badge tone="good">Reproduced</Badge>;
  return standing && <Badge tone="accent">Corroborated</Badge>;
}
