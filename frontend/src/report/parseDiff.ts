export interface DiffLine {
  kind: "added" | "removed" | "same" | "hunk";
  text: string;
  number?: number;
}
export interface DiffFile {
  path: string;
  lines: DiffLine[];
}

export function parseDiff(patch: string): DiffFile[] {
  return patch
    .split(/^diff --git /m)
    .slice(1)
    .map((section) => {
      const [header = "", ...rest] = section.replace(/\n$/, "").split("\n");
      const body = rest.slice(
        Math.max(
          0,
          rest.findIndex((line) => line.startsWith("@@")),
        ),
      );
      let number = 0;
      const lines = body.map((text): DiffLine => {
        const hunk = /^@@ \S+ \+(\d+)/.exec(text);
        if (hunk) number = Number(hunk[1]);
        if (text.startsWith("-")) return { kind: "removed", text };
        if (text.startsWith("+") || text.startsWith(" "))
          return { kind: text.startsWith("+") ? "added" : "same", text, number: number++ };
        return { kind: "hunk", text };
      });
      return { path: header.slice(header.lastIndexOf(" b/") + 3), lines };
    });
}
