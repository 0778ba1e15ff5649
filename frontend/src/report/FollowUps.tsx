import { useMutation, useQuery } from "@tanstack/react-query";
import { api, ofInvestigation, unwrap, type Schemas } from "../api/client";
import { useMay } from "../api/queries";
import { Composer } from "../components/Composer";
import { Card } from "../components/Page";
import { Sentences } from "./Citations";

const ROUTE = "/api/investigations/{investigation_id}/questions";

export function FollowUps({ investigation: { id, project } }: { investigation: Schemas["Investigation"] }) {
  const params = ofInvestigation(id);
  const asked = useQuery({ queryKey: ["questions", id], queryFn: () => unwrap(api.GET(ROUTE, { params })) });
  const ask = useMutation({
    mutationFn: (text: string) => unwrap(api.POST(ROUTE, { params, body: { text } })),
    onSuccess: () => asked.refetch(),
  });
  const mayAsk = useMay("responder", project);
  if (!mayAsk && !asked.data?.items.length) return null;
  return (
    <Card title="Follow-up questions">
      {asked.data?.items.map(({ number, question, answered, sentences, evidence, receipts, gaps }) => (
        <div key={number} className="stack">
          <strong>{question}</strong>
          {answered ? (
            <Sentences sentences={sentences} evidence={evidence} known={receipts} />
          ) : (
            <p className="muted">The evidence does not answer that. {gaps.map(({ why }) => why).join(" ")}</p>
          )}
        </div>
      ))}
      {mayAsk && (
        <Composer label="Question" placeholder="When did it start? Who else is affected?" action="Ask" sender={ask} />
      )}
    </Card>
  );
}
