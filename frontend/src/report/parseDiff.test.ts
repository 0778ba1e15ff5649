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

test("nothing that the patch does is left out", () => {
  const header = 'diff --git "a/\\"a" "b/\\"b"\nold mode 100644\nnew mode 100755\nindex 1..2\n--- a\n+++ b\n';
  const added = "+one\rdiff --git a/x b/x";
  const files = parseDiff(`${header}@@ -0,0 +1 @@\n${added}\n`);
  expect(files.map(({ path, lines }) => [path, lines.map(({ text }) => text)])).toEqual([
    ['\\"b', ["old mode 100644", "new mode 100755", "@@ -0,0 +1 @@", added]],
  ]);
});
