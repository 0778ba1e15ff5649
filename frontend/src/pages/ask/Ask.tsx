import { useMutation, useQuery } from "@tanstack/react-query";
import { Paperclip } from "lucide-react";
import { useState } from "react";
import { api, unwrap, upload, type Schemas } from "../../api/client";
import { Composer } from "../../components/Composer";
import { Page } from "../../components/Page";
import { Empty, Loaded, Problem, Spinner } from "../../components/States";
import { TurnView } from "./TurnView";
import "./ask.css";

const REMEMBERED_TURNS = 8;

export default function Ask() {
  const offers = useQuery({ queryKey: ["ask"], queryFn: () => unwrap(api.GET("/api/ask")) });
  const [chosen, setChosen] = useState<string>();
  const [conversation, setConversation] = useState(0);
  const offer =
    offers.data?.find(({ project, files }) => (chosen ? project === chosen : files.length)) ?? offers.data?.[0];
  return (
    <Page
      title="Ask"
      lead="Questions about operational data. Each figure comes with its SQL."
      narrow
      actions={
        <>
          {offers.data && offers.data.length > 1 && (
            <select aria-label="Project" value={offer?.project} onChange={({ target }) => setChosen(target.value)}>
              {offers.data.map(({ project }) => (
                <option key={project}>{project}</option>
              ))}
            </select>
          )}
          <button type="button" className="button" onClick={() => setConversation(conversation + 1)}>
            Start over
          </button>
        </>
      }
    >
      <Loaded query={offers}>
        {() =>
          offer ? (
            <Conversation key={`${offer.project} ${conversation}`} offer={offer} />
          ) : (
            <Empty title="You cannot ask here">Questions need the responder role in a project.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Conversation({ offer: { project, files, examples } }: { offer: Schemas["DataOnOffer"] }) {
  const [turns, setTurns] = useState<Schemas["Turn"][]>([]);
  const [uploads, setUploads] = useState<Schemas["Upload"][]>([]);
  const attach = useMutation({
    mutationFn: (chosen: File[]) => Promise.all(chosen.map((file) => upload(file, "data"))),
    onSuccess: (added) =>
      setUploads((held) => [...held.filter((old) => added.every(({ name }) => name !== old.name)), ...added]),
  });
  const ask = useMutation({
    mutationFn: (question: string) => {
      const earlier = turns
        .slice(-REMEMBERED_TURNS)
        .map(({ question, answer, focus }) => ({ question, answer, focus }));
      return unwrap(
        api.POST("/api/ask", { body: { question, project, earlier, uploads: uploads.map(({ id }) => id) } }),
      );
    },
    onSuccess: (turn) => setTurns((held) => [...held, turn]),
  });
  const hasOwnTable = uploads.some(({ name }) => !/\.(md|markdown)$/i.test(name));
  const names = [...(hasOwnTable ? [] : files), ...uploads.map(({ name }) => name)];

  return (
    <>
      <label className="drop-zone muted">
        {attach.isPending ? <Spinner /> : <Paperclip size={15} aria-hidden />}
        {names.length
          ? `Asking about ${names.join(", ")}. Drop another table or a playbook here.`
          : "Drop a CSV, Parquet or xlsx file here, with a Markdown playbook if you have one"}
        <input
          type="file"
          multiple
          onChange={({ target }) => {
            attach.mutate([...(target.files ?? [])]);
            target.value = "";
          }}
        />
      </label>
      <Problem error={attach.error} />
      <div className="stack" role="log" aria-label="Conversation">
        {turns.map((turn, index) => (
          <TurnView key={index} turn={turn} />
        ))}
      </div>
      {!turns.length && !hasOwnTable && (
        <div className="row">
          {examples.map((example) => (
            <button
              key={example}
              type="button"
              className="button"
              disabled={ask.isPending}
              onClick={() => ask.mutate(example)}
            >
              {example}
            </button>
          ))}
        </div>
      )}
      <div className="ask-box">
        <Composer label="Question" placeholder="What data do you have?" action="Ask" sender={ask} />
      </div>
    </>
  );
}
