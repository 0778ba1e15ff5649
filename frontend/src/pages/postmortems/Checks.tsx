import { CircleCheck, CircleHelp, CircleX } from "lucide-react";
import type { Schemas } from "../../api/client";
import { LEVEL_TONES } from "./Badges";

type Check = Schemas["CheckResult"];

const TITLES: Record<Check["name"], string> = {
  same_cause: "Same cause found blind",
  evidence_supports: "Evidence supports it",
  fix_worked: "The fix worked",
  times_match: "The times match",
  no_contradiction: "Nothing contradicts it",
};

function lookOf({ passed, made }: Check) {
  if (passed) return { tone: "good", result: "Passed:", Icon: CircleCheck };
  if (made) return { tone: "bad", result: "Failed:", Icon: CircleX };
  return { tone: "warn", result: "Could not be made:", Icon: CircleHelp };
}

/** The verdict at a glance. The document gives every reason with its evidence. */
export function Checks({ postmortem: { level, checks } }: { postmortem: Schemas["Postmortem"] }) {
  const doubts = checks.filter(({ passed }) => !passed);
  return (
    <section className={`card verdict checks ${LEVEL_TONES[level ?? "Low"]}`} aria-label="Checks">
      <p className="eyebrow">Confidence in the account</p>
      <p className="headline">
        {level}: {checks.length - doubts.length} of {checks.length} checks passed
      </p>
      <ul className="row">
        {checks.map((check) => {
          const { tone, result, Icon } = lookOf(check);
          return (
            <li key={check.name} className={`badge ${tone}`}>
              <Icon size={14} role="img" aria-label={result} />
              {TITLES[check.name]}
            </li>
          );
        })}
      </ul>
      {[...new Set(doubts.map(({ reason }) => reason))].map((reason) => (
        <p key={reason} className="muted">
          {reason}
        </p>
      ))}
    </section>
  );
}
