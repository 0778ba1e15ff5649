import { expect, test } from "vitest";
import { parseDiff } from "./parseDiff";

test("lines are numbered as in the new file, and a removed SQL comment is no header", () => {
  const patch = "diff --git a/a b.sql b/a b.sql\n--- a/a b.sql\n+++ b/a b.sql\n@@ -4,2 +4,2 @@\n keep\n--- old\n+new\n";
  const [file] = parseDiff(patch);
  expect(file?.path).toBe("a b.sql");
  expect(file?.lines.map(({ kind, number }) => [kind, number])).toEqual([
    ["hunk", undefined],
    ["same", 4],
    ["removed", undefined],
    ["added", 5],
  ]);
});
