import { useQuery } from "@tanstack/react-query";
import { api, unwrap, type Schemas } from "../../api/client";
import { Badge, type Tone } from "../../components/Badge";
import { DataTable, type Column } from "../../components/DataTable";
import { Page } from "../../components/Page";
import { Prose } from "../../components/Prose";
import { Loaded, Spinner } from "../../components/States";

import "./sources.css";

type Finding = Schemas["Finding"];

const STATES: Record<Finding["status"], [Tone, string]> = {
  failed: ["bad", "Failing"],
  warning: ["warn", "Warning"],
  ok: ["good", "Works"],
  off: ["plain", "Not set up"],
};
const urgency = ({ status }: Finding) => Object.keys(STATES).indexOf(status);

const COLUMNS: Column<Finding>[] = [
  { title: "Source", cell: ({ name }) => <strong>{name}</strong> },
  { title: "State", cell: ({ status }) => <Badge tone={STATES[status][0]}>{STATES[status][1]}</Badge> },
  {
    title: "Detail",
    cell: ({ detail, remedy }) => (
      <div className="wrap">
        {detail}
        <p className="muted small">
          <Prose text={remedy} />
        </p>
      </div>
    ),
  },
];

export default function Sources() {
  const findings = useQuery({
    queryKey: ["sources"],
    queryFn: () => unwrap(api.GET("/api/sources")),
    refetchOnWindowFocus: false,
  });
  const checkAgain = (
    <button className="button" disabled={findings.isFetching} onClick={() => findings.refetch()}>
      {findings.isFetching && <Spinner />}Check again
    </button>
  );
  return (
    <Page title="Sources" lead="What Inquest can read, and how to mend what it cannot." actions={checkAgain}>
      <Loaded query={findings} what="Checking each source">
        {(all) =>
          [...new Set(all.map(({ project }) => project))].map((project) => (
            <section key={project} className="stack sources">
              <h2>{project ?? "This server"}</h2>
              <DataTable
                label={project ?? "This server"}
                columns={COLUMNS}
                rows={all.filter((finding) => finding.project === project).sort((a, b) => urgency(a) - urgency(b))}
              />
            </section>
          ))
        }
      </Loaded>
    </Page>
  );
}
