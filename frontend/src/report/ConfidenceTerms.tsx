import type { Schemas } from "../api/client";
import { Card } from "../components/Page";
import { percent } from "../lib/format";

export function ConfidenceTerms({ confidence: { score, terms, notes } }: { confidence: Schemas["Confidence"] }) {
  return (
    <Card title="Confidence" aside={<strong className="score">{percent(score)}</strong>}>
      <ul className="terms">
        {notes.map(({ term, name, weight, why, applies }) => {
          const value = terms[term as keyof typeof terms];
          const points = `${Math.round(value * weight * 100) || 0} of ${Math.round(weight * 100)}`.replaceAll("-", "−");
          return (
            <li key={term}>
              <div className="card-head">
                <span>{name}</span>
                <span className="muted numeric">{applies ? points : "cannot apply"}</span>
              </div>
              {applies && (
                <span className={weight < 0 ? "meter bad" : "meter"}>
                  <span style={{ width: percent(value) }} />
                </span>
              )}
              <p className="muted small">{why}</p>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
