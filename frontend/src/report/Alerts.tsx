import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, ofInvestigation, unwrap } from "../api/client";
import { Badge } from "../components/Badge";
import { Card } from "../components/Page";
import { moment, plural } from "../lib/format";

const SHOWN = 5;

/** The alerts that were folded into this incident, and other incidents with its cause. */
export function Alerts({ investigation }: { investigation: string }) {
  const { data } = useQuery({
    queryKey: ["investigation", investigation, "alerts"],
    queryFn: () =>
      unwrap(api.GET("/api/investigations/{investigation_id}/alerts", { params: ofInvestigation(investigation) })),
  });
  if (!data?.total) return null;
  return (
    <Card title="Alerts" aside={plural(data.total, "alert")}>
      <ul className="plain-list">
        {data.alerts.slice(0, SHOWN).map(({ key, name, source, service, started_at, is_resolved }) => (
          <li key={key}>
            {name} {is_resolved && <Badge tone="good">Resolved</Badge>}
            <p className="muted small">
              {[source, service, started_at && moment(started_at)].filter(Boolean).join(" · ")}
            </p>
          </li>
        ))}
        {data.linked.map((other) => (
          <li key={other}>
            <Link href={`/investigations/${other}`}>Incident {other}</Link>
            <p className="muted small">At the same time, with the same cause</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
