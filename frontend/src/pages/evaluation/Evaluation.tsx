import { useQuery } from "@tanstack/react-query";
import { api, unwrap, type Schemas } from "../../api/client";
import { Badge } from "../../components/Badge";
import { Command } from "../../components/Command";
import { DataTable, type Column } from "../../components/DataTable";
import { Card, Page } from "../../components/Page";
import { Prose } from "../../components/Prose";
import { Empty, Loaded } from "../../components/States";
import { day, plural, sentenceCase } from "../../lib/format";

const FIGURES: Column<Schemas["Figure"]>[] = [
  {
    title: "Figure",
    cell: ({ name, method }) => (
      <>
        {name}
        <p className="muted small">
          <Prose text={method} />
        </p>
      </>
    ),
  },
  { title: "Measured", numeric: true, cell: (figure) => <strong>{figure.value_text}</strong> },
  {
    title: "Target",
    numeric: true,
    cell: ({ met, target_text: target }) =>
      met !== null && (
        <Badge tone={met ? "good" : "bad"}>
          {met ? "Met" : "Missed"}: {target}
        </Badge>
      ),
  },
];

export default function Evaluation() {
  const results = useQuery({ queryKey: ["evaluation"], queryFn: () => unwrap(api.GET("/api/evaluation")) });
  return (
    <Page title="Evaluation" lead="What this release scored on its benchmarks, failures included.">
      <Loaded query={results}>
        {(suites) =>
          suites.length ? (
            suites.map((suite) => <Suite key={suite.suite} suite={suite} />)
          ) : (
            <Empty title="No results are stored.">
              Run <code>python eval/evaluate.py --write</code> to measure them.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Suite({ suite }: { suite: Schemas["SuiteResult"] }) {
  const names = [...new Set(suite.cases.flatMap(({ values }) => Object.keys(values)))];
  const columns: Column<Schemas["CaseRow"]>[] = [
    {
      title: "Case",
      cell: ({ id, failures }) => (
        <span className="row tight">
          {id}
          {failures.length > 0 && <Badge tone="bad">Failed</Badge>}
        </span>
      ),
    },
    ...names.map((name) => ({
      title: sentenceCase(name),
      cell: ({ values }: Schemas["CaseRow"]) => cellText(values[name]),
    })),
  ];
  return (
    <Card title={suite.title} aside={`${day(suite.measured_at)} · ${suite.reasoner}`}>
      <p className="muted">
        <Prose text={suite.description} />
      </p>
      <DataTable label={`Figures of ${suite.title}`} columns={FIGURES} rows={suite.figures} />
      {suite.failures.length > 0 && (
        <div className="notice warn">
          <ul className="plain-list" aria-label="Failures">
            {suite.failures.map((failure, index) => (
              <li key={index}>{failure}</li>
            ))}
          </ul>
        </div>
      )}
      {suite.notes.map((note) => (
        <p key={note} className="muted small">
          <Prose text={note} />
        </p>
      ))}
      {suite.cases.length > 0 && (
        <details>
          <summary>{plural(suite.cases.length, "case")}</summary>
          <DataTable label={`Cases of ${suite.title}`} columns={columns} rows={suite.cases} />
        </details>
      )}
      <Command text={suite.command} />
    </Card>
  );
}

const cellText = (value: unknown) => (typeof value === "boolean" ? (value ? "yes" : "no") : String(value ?? ""));
