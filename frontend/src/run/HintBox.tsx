import { api, ofInvestigation, unwrap, type Schemas } from "../api/client";
import { useInvestigationChange, useMay } from "../api/queries";
import { Composer } from "../components/Composer";
import { Card } from "../components/Page";

export function HintBox({ investigation: { id, project, report } }: { investigation: Schemas["Investigation"] }) {
  const hint = useInvestigationChange(id, (text: string) =>
    unwrap(api.POST("/api/investigations/{investigation_id}/hints", { params: ofInvestigation(id), body: { text } })),
  );
  if (!useMay("responder", project)) return null;
  return (
    <Card title="Know something?">
      <Composer label="Hint" placeholder="The DBA changed an index" action="Test it" sender={hint} />
      <p className="muted">
        A hint becomes a hypothesis, and is tested.
        {report && " It makes a new version of the report, and voids a pending approval."}
      </p>
    </Card>
  );
}
