import { GitCommitHorizontal } from "lucide-react";
import type { Schemas } from "../api/client";
import { Badge, OutcomeBadge } from "../components/Badge";
import { percent, sentenceCase, shortSha } from "../lib/format";

const TITLES = { root_cause: "Root cause", no_fault: "Result", inconclusive: "Result" };

export function Verdict({ report }: { report: Schemas["Report"] }) {
  const cause = report.root_cause;
  // Sentences end at a full stop outside quotation marks.
  const [headline, ...detail] = (cause?.summary ?? report.headline).split(/(?<=\.) (?=[A-Z])(?![^“]*”)/);
  return (
    <section className="card verdict" aria-label="Verdict">
      <h2 className="eyebrow">{TITLES[report.outcome]}</h2>
      <p className="headline">{headline}</p>
      {detail.length > 0 && <p className="wrap">{detail.join(" ")}</p>}
      <div className="row">
        <OutcomeBadge outcome={report.outcome} standing={cause?.standing ?? null} />
        {cause && (
          <Badge tone={["high", "critical"].includes(cause.severity) ? "bad" : "plain"}>
            {sentenceCase(cause.severity)} severity
          </Badge>
        )}
        {report.confidence && <Badge>{percent(report.confidence.score)} confidence</Badge>}
        {cause?.service && <Badge>{cause.service}</Badge>}
        {cause?.commit && (
          <code className="row tight">
            <GitCommitHorizontal size={14} aria-label="Commit" />
            {shortSha(cause.commit)}
          </code>
        )}
        {cause?.files.map((file) => (
          <code key={file}>{file}</code>
        ))}
      </div>
      {report.next_steps.length > 0 && (
        <ul className="next-steps" aria-label="What to do">
          {report.next_steps.map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ul>
      )}
    </section>
  );
}
