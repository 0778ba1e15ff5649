import type { Schemas } from "../api/client";
import { LineChart, type Marker } from "../components/LineChart";
import { Card } from "../components/Page";
import { clock, moment, sentenceCase, shortSha } from "../lib/format";

const TWO_DAYS = 48 * 3600 * 1000;

export function Timeline({ report: { chart, timeline, window, root_cause: cause } }: { report: Schemas["Report"] }) {
  const points = (chart?.points ?? []).map(([time, value]): [number, number] => [Date.parse(time), value]);
  const changes = timeline.filter((change) => change.kind !== "commit" || change.commit === cause?.commit);
  if (points.length < 2 && !changes.length) return null;
  const markers = changes
    .filter(({ kind }) => kind !== "commit")
    .map(({ time, kind }): Marker => ({ x: Date.parse(time), label: kind, tone: "accent" }));
  const rows = changes.map(({ time, summary, commit }) => ({
    time,
    text: commit ? `${shortSha(commit)} ${summary}` : summary,
  }));
  if (window.since) {
    markers.push({ x: Date.parse(window.since), label: "onset", tone: "bad" });
    rows.push({
      time: window.since,
      text: window.basis === "data" ? "The trouble begins, as the data show" : "The trouble begins, as reported",
    });
  }
  const span = (points.at(-1)?.[0] ?? 0) - (points[0]?.[0] ?? 0);
  return (
    <Card title={chart ? sentenceCase(chart.name) : "Timeline"} aside={chart?.unit}>
      {chart && points.length > 1 && (
        <LineChart
          label={`${chart.name} over time`}
          points={points}
          markers={markers}
          formatX={span > TWO_DAYS ? moment : clock}
        />
      )}
      <ol className="timeline">
        {rows
          .sort((a, b) => Date.parse(a.time) - Date.parse(b.time))
          .map(({ time, text }, index) => (
            <li key={index}>
              <time className="muted">{moment(time)}</time>
              <span>{text}</span>
            </li>
          ))}
      </ol>
    </Card>
  );
}
