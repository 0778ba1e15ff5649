import { Link } from "wouter";
import { useMay } from "../../api/queries";
import { Card } from "../../components/Page";
import type { ReportPanelProps } from "../../report/ReportView";

export default function ReportPanel({ investigation: { id, incident, project } }: ReportPanelProps) {
  const mayRespond = useMay("responder", project);
  if (!incident.is_over && !mayRespond) return null;
  const [text, action, href] = incident.is_over
    ? ["This investigation was run blind, to check an account.", "Read the postmortem", `/postmortems/${id}`]
    : ["Once it is over, say in one line what fixed it.", "Write a postmortem", `/postmortems/new?investigation=${id}`];
  return (
    <Card title="Postmortem">
      <p className="muted small">{text}</p>
      <div className="row">
        <Link className="button" href={href}>
          {action}
        </Link>
      </div>
    </Card>
  );
}
