import { useEffect, useRef } from "react";
import type { Schemas } from "../../api/client";
import { Command } from "../../components/Command";
import { DataTable } from "../../components/DataTable";
import { Card } from "../../components/Page";
import { QueryChart, showCell } from "./QueryChart";

const ROWS_SHOWN = 50;
const QUERIES_LISTED = 3;

export function TurnView({
  turn: { question, answer, answered, notes, queries, reasoner },
}: {
  turn: Schemas["Turn"];
}) {
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => {
    top.current?.scrollIntoView({ block: "start" });
  }, []);
  return (
    <div ref={top} className="turn">
      <Card title={question} aside={answered ? `by ${reasoner}` : "not answered"}>
        <Answer text={answer} />
        {queries.map((query, index) => query.chart && <QueryChart key={index} query={query} chart={query.chart} />)}
        {notes.map((note, index) => (
          <p key={index} className="muted small">
            {note}
          </p>
        ))}
        {queries.length > 0 && (
          <details className="queries" open={queries.length <= QUERIES_LISTED}>
            <summary className="muted small">
              {queries.length} {queries.length === 1 ? "query" : "queries"}
            </summary>
            {queries.map((query, index) => (
              <QueryView key={index} query={query} />
            ))}
          </details>
        )}
      </Card>
    </div>
  );
}

/** Plain text, in which lines that begin with a dash make a list. */
function Answer({ text }: { text: string }) {
  return (text.match(/(?:^- .*\n?)+|.+/gm) ?? []).map((part, index) =>
    part.startsWith("- ") ? (
      <ul key={index}>
        {part
          .trim()
          .split("\n")
          .map((item, at) => (
            <li key={at}>
              <Line text={item.slice(2)} />
            </li>
          ))}
      </ul>
    ) : (
      <p key={index}>
        <Line text={part} />
      </p>
    ),
  );
}

/** What comes before a colon says which rows or which check the line is about. */
function Line({ text }: { text: string }) {
  const lead = /^(?:[^.]|\.\S){1,90}?:(?= |$)/.exec(text)?.[0] ?? "";
  return (
    <>
      <strong>{lead}</strong>
      {text.slice(lead.length)}
    </>
  );
}

function QueryView({ query: { title, sql, columns, rows } }: { query: Schemas["Query"] }) {
  return (
    <details>
      <summary className="muted small">
        {title} · {rows.length} {rows.length === 1 ? "row" : "rows"}
        {rows.length > ROWS_SHOWN && `, the first ${ROWS_SHOWN} shown`}
      </summary>
      <div className="stack">
        <Command text={sql} />
        <DataTable
          label={title}
          rows={rows.slice(0, ROWS_SHOWN)}
          columns={columns.map((name) => ({
            title: name,
            numeric: typeof rows[0]?.[name] === "number",
            cell: (row: (typeof rows)[number]) => showCell(row[name]),
          }))}
        />
      </div>
    </details>
  );
}
