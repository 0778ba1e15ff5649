import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { Card } from "../components/Page";
import { dollars, duration, moment, plural, shortSha } from "../lib/format";

function Notes({ title, notes }: { title: string; notes: [ReactNode, string][] }) {
  if (!notes.length) return null;
  return (
    <Card title={title}>
      <ul className="plain-list">
        {notes.map(([what, why], index) => (
          <li key={index}>
            {what}
            <p className="muted small">{why}</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** What the report does not know, and what it rests on. */
export function Caveats({ report }: { report: Schemas["Report"] }) {
  const { root_cause: cause, usage } = report;
  const suspects = cause?.commit
    ? []
    : report.suspects.filter((suspect) => suspect.commit || suspect.service !== cause?.service).slice(0, 5);
  const spent = usage.model_calls
    ? `, ${plural(usage.prompt_tokens + usage.completion_tokens, "token")}, cost ${dollars(usage.cost)}`
    : "";
  return (
    <>
      <Notes title="Gaps" notes={report.gaps.map(({ what, why }) => [what, why])} />
      <Notes
        title="Suspects, unproven"
        notes={suspects.map(({ commit, subject, service, reasons }) => [
          commit ? `${shortSha(commit)} ${subject}` : service,
          reasons.join("; "),
        ])}
      />
      <Notes title="Dropped by the checks" notes={report.dropped.map(({ text, why }) => [text, why])} />
      <Notes
        title="Related incidents"
        notes={report.related.map(({ title, cause, confirmed }) => [
          `${title}${confirmed ? "" : " (unconfirmed)"}`,
          cause,
        ])}
      />
      <Notes
        title="Basis"
        notes={[
          ...report.coverage
            .slice(0, 8)
            .map(({ source, records, start, end }): [string, string] => [
              source.startsWith("/") ? source.slice(source.lastIndexOf("/") + 1) : source,
              `${plural(records, "record")}${start && end ? `, ${moment(start)} to ${moment(end)}` : ""}`,
            ]),
          [report.revision ? `Revision ${shortSha(report.revision)}` : "No repository", report.assumptions.join(" ")],
          [
            `Reasoner: ${report.reasoner}`,
            `${plural(usage.tool_calls, "tool call")} in ${duration(usage.seconds)}${spent}`,
          ],
        ]}
      />
    </>
  );
}
