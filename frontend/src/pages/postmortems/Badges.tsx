import type { Schemas } from "../../api/client";
import { Badge } from "../../components/Badge";
import { Spinner } from "../../components/States";

type Summary = Schemas["PostmortemSummary"];

export const LEVEL_TONES = { High: "good", Medium: "warn", Low: "bad" } as const;

export const LevelBadge = ({ level }: Pick<Summary, "level">) =>
  level && <Badge tone={LEVEL_TONES[level]}>{level}</Badge>;

export function ReviewBadge({ status }: Pick<Summary, "status">) {
  switch (status) {
    case "investigating":
      return (
        <Badge tone="accent">
          <Spinner /> Investigating
        </Badge>
      );
    case "cancelled":
      return <Badge>Cancelled</Badge>;
    case "pending_review":
      return <Badge tone="accent">Pending review</Badge>;
    case "signed_off":
      return <Badge tone="good">Signed off</Badge>;
  }
}
