import type { Schemas } from "../api/client";

type Stored = Schemas["StoredEvent"];
type RunEvent = Stored["event"];

export interface Step {
  id: number;
  time: string;
  state: "busy" | "ok" | "empty" | "error" | "note" | "hint";
  title: string;
  detail?: string;
  receipt?: string;
}

/** All that the live view shows, folded from the event stream. */
export interface RunState {
  lastId: number;
  phases: Schemas["PhaseStarted"]["phase"][];
  steps: Step[];
  stepOfReceipt: Map<string, number>;
  hypotheses: Map<string, Schemas["Hypothesis"]>;
  evidence: Schemas["Evidence"][];
  trials: Schemas["LabProgress"][];
  provisional?: Schemas["ProvisionalDiagnosis"];
}

export const emptyRun = (): RunState => ({
  lastId: 0,
  phases: [],
  steps: [],
  stepOfReceipt: new Map(),
  hypotheses: new Map(),
  evidence: [],
  trials: [],
});

/** Copies the state once for a whole batch. Events that were seen before are skipped, so reconnecting doubles nothing. */
export function withEvents(before: RunState, batch: Stored[]): RunState {
  const state = {
    ...before,
    phases: [...before.phases],
    steps: [...before.steps],
    stepOfReceipt: new Map(before.stepOfReceipt),
    hypotheses: new Map(before.hypotheses),
    evidence: [...before.evidence],
    trials: [...before.trials],
  };
  for (const { id, time, event } of batch) {
    if (id <= state.lastId) continue;
    state.lastId = id;
    apply(state, event);
    const step = stepOf(event);
    if (step) state.steps.push({ id, time, ...step });
  }
  return state;
}

function apply(state: RunState, event: RunEvent) {
  switch (event.type) {
    case "phase":
      return void state.phases.push(event.phase);
    case "hypothesis":
      return void state.hypotheses.set(event.hypothesis.id, event.hypothesis);
    case "evidence":
      return void state.evidence.push(event.evidence);
    case "provisional":
      return void (state.provisional = event);
    case "lab":
      return void (event.stage === "bisect" && state.trials.push(event));
    case "tool_call":
      return void state.stepOfReceipt.set(event.receipt, state.steps.length);
    case "tool_result": {
      const at = state.stepOfReceipt.get(event.receipt) ?? -1;
      const call = state.steps[at];
      if (call) state.steps[at] = { ...call, state: event.status, detail: event.summary, receipt: event.receipt };
    }
  }
}

function stepOf(event: RunEvent): Omit<Step, "id" | "time"> | null {
  switch (event.type) {
    case "tool_call":
      return { state: "busy", title: event.reason };
    case "plan":
      return { state: "note", title: "Plan", detail: event.steps.join(" · ") };
    case "lab":
      return { state: "note", title: event.message };
    case "note":
      return { state: "note", title: event.text };
    case "gap":
      return { state: "error", title: event.gap.what, detail: event.gap.why };
    case "hint":
      return { state: "hint", title: `Hint${event.by && ` from ${event.by}`}`, detail: event.text };
    case "model":
      return {
        state: "note",
        title: `Asked ${event.model}: ${event.step}`,
        detail: `${event.prompt_tokens + event.completion_tokens} tokens`,
      };
    case "report":
      return { state: "ok", title: `Wrote version ${event.version} of the report`, detail: event.headline };
    case "decision":
      return { state: "hint", title: `${event.decision.approved ? "Approved" : "Rejected"} by ${event.decision.by}` };
    case "action":
      return { state: event.result.succeeded ? "ok" : "error", title: event.result.summary };
    case "status":
      return event.detail ? { state: "note", title: event.detail } : null;
    // Listed one by one, so that a new kind of event fails the type check until it is drawn.
    case "phase":
    case "hypothesis":
    case "evidence":
    case "provisional":
    case "tool_result":
      return null;
  }
}
