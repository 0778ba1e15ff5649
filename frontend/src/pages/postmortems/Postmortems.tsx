import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, unwrap, type Schemas } from "../../api/client";
import { DataTable, type Column } from "../../components/DataTable";
import { Page } from "../../components/Page";
import { Empty, Loaded } from "../../components/States";
import { moment } from "../../lib/format";
import { LevelBadge, ReviewBadge } from "./Badges";
import "./postmortems.css";

const PAGE_SIZE = 50;

const COLUMNS: Column<Schemas["PostmortemSummary"]>[] = [
  {
    title: "Postmortem",
    cell: ({ id, name, title }) => (
      <Link className="postmortem-link quiet-link wrap" href={`/postmortems/${id}`}>
        {name ? `${name}: ${title}` : title}
      </Link>
    ),
  },
  { title: "Status", cell: ({ status }) => <ReviewBadge status={status} /> },
  { title: "Confidence", cell: ({ level }) => <LevelBadge level={level} /> },
  { title: "Project", secondary: true, cell: ({ project }) => project },
  { title: "Asked for", secondary: true, cell: (row) => `${moment(row.created_at)}, by ${row.started_by}` },
];

export default function Postmortems() {
  const list = useInfiniteQuery({
    queryKey: ["postmortems"],
    queryFn: ({ pageParam: offset }) =>
      unwrap(api.GET("/api/postmortems", { params: { query: { offset, limit: PAGE_SIZE } } })),
    initialPageParam: 0,
    getNextPageParam: ({ items }, _, offset) => (items.length === PAGE_SIZE ? offset + PAGE_SIZE : null),
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    refetchInterval: 5000,
  });
  return (
    <Page
      title="Postmortems"
      lead="Each one holds an engineer's account against the data."
      actions={
        <Link className="button primary" href="/postmortems/new">
          Write a postmortem
        </Link>
      }
    >
      <Loaded query={list}>
        {(rows) =>
          rows.length ? (
            <DataTable label="Postmortems" columns={COLUMNS} rows={rows} />
          ) : (
            <Empty title="No postmortems yet.">One line about what failed and what fixed it is enough to start.</Empty>
          )
        }
      </Loaded>
      {list.hasNextPage && (
        <button className="button" onClick={() => list.fetchNextPage()}>
          Show older ones
        </button>
      )}
    </Page>
  );
}
