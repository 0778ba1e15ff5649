import type { Schemas } from "../api/client";
import { useOpenReceipt } from "./openReceipt";

interface Sources {
  evidence: Schemas["Evidence"][];
  known?: Schemas["Receipt"][];
}

export function Citations({ ids, evidence, known }: Sources & { ids: string[] }) {
  const open = useOpenReceipt();
  return evidence
    .filter(({ id }) => ids.includes(id))
    .map((item) => (
      <button
        key={item.id}
        className="citation"
        title={item.claim}
        aria-label={`Evidence ${item.id}`}
        onClick={() => open({ receipt: item.receipt, evidence: item, known })}
      >
        {item.id}
      </button>
    ));
}

export function Sentences({ sentences, ...sources }: Sources & { sentences: Schemas["Sentence"][] }) {
  return (
    <ul className="sentences">
      {sentences.map(({ kind, text, evidence: ids }, index) => (
        <li key={index} className={kind}>
          <span className="eyebrow">{kind === "fact" ? "Fact" : "Inferred"}</span>
          <p>
            {text} <Citations ids={ids} {...sources} />
          </p>
        </li>
      ))}
    </ul>
  );
}
