export interface DiffLine {
  kind: "added" | "removed" | "same" | "hunk";
  text: string;
  number?: number;
}
export interface DiffFile {
  path: string;
  lines: DiffLine[];
}

const SAYS_NOTHING_NEW = /^(index |--- |\+\+\+ |new file mode 100644$)/;

/** People approve what this shows, so a rename, a deletion or a change of mode stays in view. */
export function parseDiff(patch: string): DiffFile[] {
  // To a multiline pattern, a carriage return inside a changed line would also begin a line.
  return `\n${patch.replace(/\n$/, "")}`
    .split("\ndiff --git ")
    .slice(1)
    .map((section) => {
      const [header = "", ...rest] = section.split("\n");
      const firstHunk = rest.findIndex((line) => line.startsWith("@@"));
      const body = rest.filter((line, at) => at >= firstHunk || !SAYS_NOTHING_NEW.test(line));
      let number = 0;
      const lines = body.map((text): DiffLine => {
        const hunk = /^@@ \S+ \+(\d+)/.exec(text);
        if (hunk) number = Number(hunk[1]);
        if (text.startsWith("-")) return { kind: "removed", text };
        if (text.startsWith("+") || text.startsWith(" "))
          return { kind: text.startsWith("+") ? "added" : "same", text, number: number++ };
        return { kind: "hunk", text };
      });
      return { path: /^.* "?b\/(.*?)"?$/.exec(header)?.[1] ?? header, lines };
    });
}
