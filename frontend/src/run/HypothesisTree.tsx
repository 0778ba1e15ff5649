import { CircleCheck, CircleDashed, CircleHelp, CircleX } from "lucide-react";
import type { Schemas } from "../api/client";
import { sentenceCase } from "../lib/format";
import { Citations } from "../report/Citations";

const ICONS = { open: CircleDashed, supported: CircleCheck, refuted: CircleX, unknown: CircleHelp };
const ORDER = ["supported", "open", "unknown", "refuted"];

interface Props {
  hypotheses: Schemas["Hypothesis"][];
  evidence: Schemas["Evidence"][];
  parent?: string | null;
}

export function HypothesisTree({ hypotheses, evidence, parent = null }: Props) {
  const children = hypotheses
    .filter((hypothesis) => hypothesis.parent === parent)
    .sort((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict));
  if (!children.length) return null;
  return (
    <ul className="tree">
      {children.map(({ id, verdict, claim, reason, prediction, evidence: cited }) => {
        const Icon = ICONS[verdict];
        return (
          <li key={id} className={verdict}>
            <Icon size={15} aria-hidden />
            <div>
              <p className="claim">{claim}</p>
              <p className="muted">
                {verdict === "open"
                  ? `Testing. ${prediction}`
                  : `${sentenceCase(verdict)}. ${verdict === "supported" ? "" : reason}`}
                <Citations ids={cited} evidence={evidence} />
              </p>
              <HypothesisTree hypotheses={hypotheses} evidence={evidence} parent={id} />
            </div>
          </li>
        );
      })}
    </ul>
  );
}
