import { parseDiff } from "./parseDiff";

/** The change itself comes before the test that comes with it. */
export function Diff({ patch, testPath }: { patch: string; testPath?: string }) {
  const files = parseDiff(patch).sort((a, b) => Number(a.path === testPath) - Number(b.path === testPath));
  return files.map(({ path, lines }) => (
    <details key={path} className="diff" open>
      <summary>
        <code>{path}</code>
        {path === testPath && <span className="muted"> · the new test</span>}
      </summary>
      <pre tabIndex={0}>
        {lines.map(({ kind, text, number }, index) => (
          <span key={index} className={kind} data-number={number}>
            {text}
            {"\n"}
          </span>
        ))}
      </pre>
    </details>
  ));
}
