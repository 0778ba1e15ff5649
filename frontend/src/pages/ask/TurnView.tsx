import { useEffect, useRef } from "react";
import type { Schemas } from "../../api/client";
import { Command } from "../../components/Command";
import { DataTable } from "../../components/DataTable";
import { Card } from "../../components/Page";
import { QueryChart, showCell } from "./QueryChart";

const ROWS_SHOWN = 50;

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
        <div>
          {queries.map((query, index) => (
            <QueryView key={index} query={query} />
          ))}
        </div>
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
            <li key={at}>{item.slice(2)}</li>
          ))}
      </ul>
    ) : (
      <p key={index}>{part}</p>
    ),
  );
}

function QueryView({ query: { title, sql, columns, rows } }: { query: Schemas["Query"] }) {
  return (
    <details>
      <summary className="muted small">
        SQL: {title} · {rows.length} {rows.length === 1 ? "row" : "rows"}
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
            cell: (row) => showCell(row[name]),
          }))}
        />
      </div>
    </details>
  );
}
