import type { Schemas } from "../api/client";
import { Badge } from "../components/Badge";
import { Card } from "../components/Page";
import { duration, plural, shortSha } from "../lib/format";

const TONES = { passed: "good", failed: "bad", untestable: "plain" } as const;

export function Bisection({ trials }: { trials: Schemas["LabProgress"][] }) {
  const most = Math.max(1, ...trials.map((trial) => trial.remaining ?? 0));
  const estimate = trials.at(-1)?.estimate_seconds;
  return (
    <Card title="Bisection" aside={estimate ? `about ${duration(estimate)} left` : undefined}>
      <ol className="bisection">
        {trials.map(
          ({ commit, outcome, remaining }, index) =>
            commit &&
            outcome && (
              <li key={index}>
                <code>{shortSha(commit)}</code>
                <Badge tone={TONES[outcome]}>{outcome}</Badge>
                {remaining === null ? (
                  <span className="muted">{outcome === "passed" ? "Free of the fault" : "Tried as a suspect"}</span>
                ) : (
                  <span className="meter">
                    <span style={{ width: `${(remaining / most) * 100}%` }} />
                  </span>
                )}
                <span className="muted numeric">{remaining !== null && `${plural(remaining, "commit")} left`}</span>
              </li>
            ),
        )}
      </ol>
    </Card>
  );
}
