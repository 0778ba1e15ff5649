import type { Schemas } from "../api/client";
import { Card } from "../components/Page";
import { plural, shortSha } from "../lib/format";
import { Diff } from "./Diff";

const TITLES = { fix: "Proven fix", rollback: "Rollback", partly_verified: "Partly verified patch" };

export function PatchProof({ patch }: { patch: Schemas["Patch"] }) {
  const { red, green, suite, base, test_path: testPath } = patch.proof;
  const tally = (runs: Schemas["TestRun"][], outcome: string) =>
    `${runs.filter((run) => run.outcome === outcome).length} of ${runs.length}`;
  const suiteResult = !suite?.complete
    ? "Did not finish"
    : patch.breaks.length
      ? `Breaks ${plural(patch.breaks.length, "test")}`
      : `${plural(suite.passed_before, "test")} still ${suite.passed_before === 1 ? "passes" : "pass"}`;
  return (
    <Card
      title={TITLES[patch.kind]}
      aside={
        <span>
          on <code>{shortSha(base)}</code>
        </span>
      }
    >
      <div className="runs">
        <Run
          tone="bad"
          title="Before the patch"
          result={`Fails ${tally(red, "failed")}`}
          output={red[0] && `${red[0].output.trim()}\n\n${red[0].reason}`}
        />
        <Run
          tone="good"
          title="After the patch"
          result={`Passes ${tally(green, "passed")}`}
          output={green[0]?.output}
        />
        <Run
          tone={patch.kind === "fix" ? "good" : "warn"}
          title="The existing suite"
          result={suiteResult}
          output={suite?.output}
        />
      </div>
      {patch.breaks.length > 0 && (
        <ul className="plain-list" aria-label="Tests that it breaks">
          {patch.breaks.map((test) => (
            <li key={test}>
              Breaks <code>{test}</code>
            </li>
          ))}
        </ul>
      )}
      {patch.warnings.map((warning) => (
        <p key={warning} className="notice warn">
          {warning}
        </p>
      ))}
      <Diff patch={patch.patch} testPath={testPath} />
    </Card>
  );
}

// A test run ends with its result, and a red one with its reason.
const showEnd = (output: HTMLElement | null) => output?.scrollTo({ top: output.scrollHeight });

function Run({ tone, title, result, output }: { tone: string; title: string; result: string; output?: string }) {
  return (
    <div className={`run ${tone}`}>
      <h3 className="eyebrow">{title}</h3>
      <strong>{result}</strong>
      <pre ref={showEnd} className="output" tabIndex={0}>
        {output?.trim() || "No output"}
      </pre>
    </div>
  );
}
