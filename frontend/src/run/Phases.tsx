import { Check } from "lucide-react";
import { Spinner } from "../components/States";
import type { RunState } from "./runState";

const STAGES: [string, RunState["phases"]][] = [
  ["Survey", ["triage", "survey"]],
  ["Explore", ["plan", "explore"]],
  ["Test hypotheses", ["hypothesize", "verify"]],
  ["Reproduce", ["lab"]],
  ["Prove a fix", ["fix"]],
  ["Report", ["report"]],
];

export function Phases({ phases, active }: { phases: RunState["phases"]; active: boolean }) {
  const current = active ? phases.findLast((phase) => phase !== "score") : undefined;
  return (
    <ol className="phases" aria-label="Phases">
      {STAGES.map(([label, members]) => {
        const isCurrent = current !== undefined && members.includes(current);
        const isDone = !isCurrent && members.some((phase) => phases.includes(phase));
        return (
          <li key={label} aria-current={isCurrent ? "step" : undefined} className={isDone ? "done" : undefined}>
            {isCurrent && <Spinner />}
            {isDone && <Check size={14} aria-label="Done:" />}
            {label}
          </li>
        );
      })}
    </ol>
  );
}
