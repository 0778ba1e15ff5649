import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "../../api/client";
import { Card } from "../../components/Page";
import type { ReportPanelProps } from "../../report/ReportView";
import { Review, ReviewBadge } from "./Review";

export default function ReportPanel({ investigation }: ReportPanelProps) {
  const { id, version, incident, report } = investigation;
  const { data: entry } = useQuery({
    queryKey: ["knowledge", "incident", id, version],
    queryFn: () => unwrap(api.GET("/api/knowledge/incidents/{entry_id}", { params: { path: { entry_id: id } } })),
    enabled: incident.use_memory,
  });
  if (!entry) return null;
  const differs = entry.cause && entry.cause !== report?.root_cause?.summary;
  return (
    <Card title="Memory" aside={<ReviewBadge entry={entry} />}>
      {differs && <p className="wrap">Remembered as: {entry.cause}</p>}
      <p className="muted small">Once a person confirms the cause, it is checked first if this happens again.</p>
      <Review entry={entry} />
    </Card>
  );
}
