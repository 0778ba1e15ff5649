import { expect, test } from "vitest";
import type { Schemas } from "../api/client";
import { emptyRun, withEvents } from "./runState";

const time = "2026-03-02T14:00:00Z";
const call: Schemas["StoredEvent"] = {
  id: 1,
  time,
  event: { type: "tool_call", receipt: "R1", tool: "blame", arguments: {}, reason: "Blame the line" },
};
const answer: Schemas["StoredEvent"] = {
  id: 2,
  time,
  event: { type: "tool_result", receipt: "R1", status: "ok", summary: "2 commits" },
};

test("an answer joins its call, and leaves the earlier state alone", () => {
  const waiting = withEvents(emptyRun(), [call]);
  expect(withEvents(waiting, [answer]).steps).toMatchObject([
    { title: "Blame the line", detail: "2 commits", state: "ok" },
  ]);
  expect(waiting.steps).toMatchObject([{ state: "busy" }]);
});

test("events that come again after a reconnection are not doubled", () => {
  const once = withEvents(emptyRun(), [call, answer]);
  expect(withEvents(once, [call, answer])).toEqual(once);
});
