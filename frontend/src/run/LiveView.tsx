import { Card } from "../components/Page";
import { plural } from "../lib/format";
import type { ReactNode } from "react";
import { Activity } from "./Activity";
import { Bisection } from "./Bisection";
import { HypothesisTree } from "./HypothesisTree";
import { Phases } from "./Phases";
import "./run.css";
import type { RunState } from "./runState";

export function LiveView({ run, active, hintBox }: { run: RunState; active: boolean; hintBox: ReactNode }) {
  return (
    <>
      <Phases phases={run.phases} active={active} />
      {active && run.provisional && (
        <section className="card verdict" aria-label="Provisional diagnosis" aria-live="polite">
          <p className="eyebrow">Provisional diagnosis</p>
          <p className="headline">{run.provisional.summary}</p>
          {run.provisional.mitigation && <p className="muted">{run.provisional.mitigation}</p>}
        </section>
      )}
      <div className="halves">
        <Card title="Activity" aside={plural(run.steps.length, "step")}>
          {run.steps.length ? (
            <Activity steps={run.steps} active={active} />
          ) : (
            <p className="muted">Waiting for a worker to take it up.</p>
          )}
        </Card>
        <div className="stack">
          {hintBox}
          <Card title="Hypotheses">
            {run.hypotheses.size ? (
              <HypothesisTree hypotheses={[...run.hypotheses.values()]} evidence={run.evidence} />
            ) : (
              <p className="muted">They appear once the sources are surveyed.</p>
            )}
          </Card>
          {run.trials.some((trial) => trial.outcome) && <Bisection trials={run.trials} />}
        </div>
      </div>
    </>
  );
}
