import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link, useSearchParams } from "wouter";
import { api, unwrap, type Schemas } from "../../api/client";
import { isActive, useProjects } from "../../api/queries";
import { OutcomeBadge, StatusBadge } from "../../components/Badge";
import { DataTable, type Column } from "../../components/DataTable";
import { Page } from "../../components/Page";
import { Empty, Loaded } from "../../components/States";
import { duration, moment, percent, sentenceCase } from "../../lib/format";
import { Dashboard } from "./Dashboard";
import "./history.css";

type Summary = Schemas["InvestigationSummary"];

const PAGE_SIZE = 25;
const STATUSES: Summary["status"][] = ["queued", "running", "awaiting_approval", "done", "failed", "cancelled"];
const OUTCOMES: NonNullable<Summary["outcome"]>[] = ["root_cause", "no_fault", "inconclusive"];

const COLUMNS: Column<Summary>[] = [
  {
    title: "Incident",
    cell: ({ id, description, headline }) => (
      <div className="incident">
        <Link href={`/investigations/${id}`}>{description}</Link>
        <p className="muted small">{headline}</p>
      </div>
    ),
  },
  {
    title: "Result",
    cell: (row) => (
      <div className="row tight">
        <OutcomeBadge {...row} />
        {row.status !== "done" && <StatusBadge of={row} />}
      </div>
    ),
  },
  { title: "Project", secondary: true, cell: (row) => <span className="project-name">{row.project}</span> },
  {
    title: "Confidence",
    numeric: true,
    secondary: true,
    cell: ({ confidence }) => (confidence === null ? "" : percent(confidence)),
  },
  { title: "Took", numeric: true, secondary: true, cell: ({ seconds }) => (seconds === null ? "" : duration(seconds)) },
  { title: "Started", numeric: true, secondary: true, cell: (row) => moment(row.created_at) },
];

export default function History() {
  // Filters live in the address, so that a list can be shared and survives going back.
  const [filters, setFilters] = useSearchParams();
  const offset = Math.max(0, Number(filters.get("offset")) || 0);
  const set = (name: string, value: string) =>
    setFilters(
      Object.entries({ ...Object.fromEntries(filters), offset: "", [name]: value }).filter(([, given]) => given),
      { replace: true },
    );
  const list = useQuery({
    queryKey: ["history", filters.toString()],
    queryFn: () =>
      unwrap(
        api.GET("/api/investigations", {
          params: { query: { ...Object.fromEntries(filters), offset, limit: PAGE_SIZE } },
        }),
      ),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.items.some(({ status }) => isActive(status)) ? 2000 : 15000),
  });
  const choices = { project: useProjects().data?.map(({ name }) => name) ?? [], status: STATUSES, outcome: OUTCOMES };

  return (
    <Page title="History">
      <Dashboard project={filters.get("project") ?? undefined} />
      <div className="filters">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search descriptions and causes"
          value={filters.get("q") ?? ""}
          onChange={({ target }) => set("q", target.value)}
        />
        {Object.entries(choices).map(([name, values]) => (
          <select
            key={name}
            aria-label={sentenceCase(name)}
            value={filters.get(name) ?? ""}
            onChange={({ target }) => set(name, target.value)}
          >
            <option value="">Any {name}</option>
            {values.map((value) => (
              <option key={value} value={value}>
                {name === "project" ? value : sentenceCase(value)}
              </option>
            ))}
          </select>
        ))}
      </div>
      <Loaded query={list}>
        {({ items, total }) =>
          items.length ? (
            <>
              <DataTable label="Investigations" columns={COLUMNS} rows={items} />
              <div className="card-head">
                <span className="muted">
                  {offset + 1} to {offset + items.length} of {total.toLocaleString("en")}
                </span>
                <div className="row">
                  <button
                    className="button"
                    disabled={!offset}
                    onClick={() => set("offset", String(Math.max(0, offset - PAGE_SIZE)))}
                  >
                    Newer
                  </button>
                  <button
                    className="button"
                    disabled={offset + PAGE_SIZE >= total}
                    onClick={() => set("offset", String(offset + PAGE_SIZE))}
                  >
                    Older
                  </button>
                </div>
              </div>
            </>
          ) : filters.size ? (
            <Empty title="Nothing matches.">Try fewer words, or loosen a filter.</Empty>
          ) : (
            <Empty title="No investigations yet.">
              <Link href="/">Describe an incident</Link> to start the first.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
