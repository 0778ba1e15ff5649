import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "../../api/client";
import { day, dollars, duration, percent } from "../../lib/format";

const DAYS = 30;

export function Dashboard({ project }: { project?: string }) {
  const { data } = useQuery({
    queryKey: ["dashboard", project],
    queryFn: () => unwrap(api.GET("/api/dashboard", { params: { query: { days: DAYS, project } } })),
  });
  if (!data?.investigations) return null;
  const busiest = Math.max(...data.days.map(({ investigations }) => investigations));
  const figures = [
    [
      "Proven",
      data.reported ? percent(data.proven / data.reported) : "none",
      `${data.proven} of ${data.reported} reports; ${data.fixes} with a fix`,
    ],
    [
      "Median time",
      data.median_seconds === null ? "none" : duration(data.median_seconds),
      "from the description to the report",
    ],
    [
      "Model cost",
      dollars(data.cost),
      data.unpriced ? `and ${data.unpriced} at an unknown price` : "of all investigations",
    ],
  ];
  return (
    <div className="figures">
      <div className="card">
        <p className="eyebrow">Last {DAYS} days</p>
        <strong>{data.investigations.toLocaleString("en")}</strong>
        <div className="days" role="img" aria-label="Investigations by day">
          {data.days.map((one) => (
            <span
              key={one.day}
              title={`${day(one.day)}: ${one.investigations}`}
              style={{ height: percent(one.investigations / busiest) }}
            />
          ))}
        </div>
      </div>
      {figures.map(([name, value, note]) => (
        <div key={name} className="card">
          <p className="eyebrow">{name}</p>
          <strong>{value}</strong>
          <p className="muted small">{note}</p>
        </div>
      ))}
    </div>
  );
}
