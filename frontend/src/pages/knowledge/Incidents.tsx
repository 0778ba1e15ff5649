import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { api, unwrap, type Schemas } from "../../api/client";
import { useMay } from "../../api/queries";
import { Card } from "../../components/Page";
import { Empty, Loaded } from "../../components/States";
import { moment } from "../../lib/format";
import { useKnowledgeChange } from "./queries";
import { Review, ReviewBadge } from "./Review";
import { TextForm } from "./TextForm";

const PAGE = 25;

export function Incidents({ project }: { project: string }) {
  const [limit, setLimit] = useState(PAGE);
  const entries = useQuery({
    queryKey: ["knowledge", "incidents", project, limit],
    queryFn: () => unwrap(api.GET("/api/knowledge/incidents", { params: { query: { project, limit } } })),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      {useMay("responder", project) && <Import project={project} />}
      <Loaded query={entries}>
        {({ items, total }) => (
          <>
            {total === 0 && <Empty title="No incidents yet">Each finished investigation is remembered here.</Empty>}
            {items.map((entry) => (
              <Incident key={entry.id} entry={entry} />
            ))}
            {total > items.length && (
              <button className="button" onClick={() => setLimit(limit + PAGE)}>
                Show older ones
              </button>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

function Incident({ entry }: { entry: Schemas["MemoryEntry"] }) {
  return (
    <Card title={entry.title} aside={<ReviewBadge entry={entry} />}>
      <p className="wrap">{entry.cause || "No cause was found."}</p>
      {entry.fix && <p className="wrap muted">Fix: {entry.fix}</p>}
      <div className="row muted small">
        {[moment(entry.occurred_at), entry.service, entry.alert].filter(Boolean).join(" · ")}
        {entry.origin === "investigation" && <Link href={`/investigations/${entry.id}`}>Open the report</Link>}
      </div>
      <Review entry={entry} />
    </Card>
  );
}

function Import({ project }: { project: string }) {
  const [isOpen, setOpen] = useState(false);
  const add = useKnowledgeChange((fields: Record<"title" | "symptom" | "cause" | "fix" | "service", string>) =>
    unwrap(api.POST("/api/knowledge/incidents", { body: { ...fields, project } })),
  );
  return isOpen ? (
    <TextForm
      fields={[
        { name: "title", label: "Title", short: true },
        { name: "symptom", label: "What was seen, with the error if there was one" },
        { name: "cause", label: "Cause" },
        { name: "fix", label: "What cured it", optional: true },
        { name: "service", label: "Service", optional: true, short: true },
      ]}
      action="Import"
      sender={add}
      close={() => setOpen(false)}
    />
  ) : (
    <div className="row">
      <button className="button" onClick={() => setOpen(true)}>
        Import a postmortem
      </button>
    </div>
  );
}
