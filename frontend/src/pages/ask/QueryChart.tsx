import { Fragment } from "react";
import type { Schemas } from "../../api/client";
import { LineChart } from "../../components/LineChart";

const BARS_SHOWN = 12;

export const showCell = (cell: unknown) =>
  typeof cell === "number" ? cell.toLocaleString("en", { maximumFractionDigits: 4 }) : String(cell ?? "–");

export function QueryChart({ query: { title, rows }, chart }: { query: Schemas["Query"]; chart: Schemas["Chart"] }) {
  const points = rows.flatMap((row) => {
    const [at, value] = [row[chart.x], row[chart.y]];
    const label = chart.x === "hour" && typeof at === "number" ? `${String(at).padStart(2, "0")}:00` : String(at);
    return typeof value === "number" ? [{ label, value: value * (chart.percent_factor ?? 1) }] : [];
  });
  if (points.length < 2) return null;
  const largest = Math.max(...points.map(({ value }) => Math.abs(value))) || 1;
  return (
    <figure className="stack">
      <figcaption className="eyebrow">{chart.percent_factor ? `${title}, in %` : title}</figcaption>
      {chart.kind === "line" ? (
        <LineChart
          label={title}
          points={points.map(({ value }, index) => [index, value])}
          formatX={(index) => (Number.isInteger(index) ? (points[index]?.label ?? "") : "")}
        />
      ) : (
        <div className="ask-bars small">
          {points.slice(0, BARS_SHOWN).map(({ label, value }, index) => (
            <Fragment key={index}>
              <span>{label}</span>
              <span
                className={value < 0 ? "bar against" : "bar"}
                style={{ width: `${(100 * Math.abs(value)) / largest}%` }}
              />
              <span className="numeric">{showCell(Math.abs(value) < 1 ? value : Number(value.toFixed(2)))}</span>
            </Fragment>
          ))}
        </div>
      )}
    </figure>
  );
}
