import { useState } from "react";
import { api, unwrap, type Schemas } from "../../api/client";
import { useMay } from "../../api/queries";
import { Badge } from "../../components/Badge";
import { Problem } from "../../components/States";
import { useKnowledgeChange } from "./queries";
import { TextForm } from "./TextForm";

type Entry = Schemas["MemoryEntry"];

export function ReviewBadge({ entry }: { entry: Entry }) {
  if (entry.review === "unconfirmed") return <Badge>Unconfirmed</Badge>;
  if (entry.review === "rejected") return <Badge tone="bad">Rejected by {entry.reviewed_by}</Badge>;
  return <Badge tone="good">Confirmed by {entry.reviewed_by}</Badge>;
}

/** Confirms, corrects or rejects a remembered cause. */
export function Review({ entry }: { entry: Entry }) {
  const [isCorrecting, setCorrecting] = useState(false);
  const params = { path: { entry_id: entry.id } };
  const confirm = useKnowledgeChange((body: Schemas["Confirmation"]) =>
    unwrap(api.POST("/api/knowledge/incidents/{entry_id}/confirm", { params, body })),
  );
  const correct = useKnowledgeChange((body: Record<"cause" | "fix", string>) => confirm.mutateAsync(body));
  const reject = useKnowledgeChange(() => unwrap(api.POST("/api/knowledge/incidents/{entry_id}/dismiss", { params })));
  if (!useMay("responder", entry.project)) return null;
  if (isCorrecting)
    return (
      <TextForm
        fields={[
          { name: "cause", label: "The true cause", value: entry.cause },
          { name: "fix", label: "What cured it", value: entry.fix, optional: true },
        ]}
        action="Save and confirm"
        sender={correct}
        close={() => setCorrecting(false)}
      />
    );
  return (
    <>
      <div className="row">
        {entry.cause && entry.review !== "confirmed" && (
          <button className="button" disabled={confirm.isPending} onClick={() => confirm.mutate({})}>
            Confirm cause
          </button>
        )}
        <button className="button" onClick={() => setCorrecting(true)}>
          {entry.cause ? "Correct" : "Name the cause"}
        </button>
        {entry.cause && entry.review !== "rejected" && (
          <button className="button" disabled={reject.isPending} onClick={() => reject.mutate()}>
            Mark as wrong
          </button>
        )}
      </div>
      <Problem error={confirm.error ?? reject.error} />
    </>
  );
}
