import { expect, test } from "vitest";
import { roundLimit } from "./axis";

test.each([
  [7.29, 8],
  [100, 100],
  [812, 1000],
  [0.013, 0.02],
  [-35, -40],
  [0, 0],
])("an axis that reaches %d ends at %d", (value, limit) => {
  expect(roundLimit(value)).toBeCloseTo(limit);
});
