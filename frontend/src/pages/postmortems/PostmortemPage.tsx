import { Download } from "lucide-react";
import { useState } from "react";
import { useParams } from "wouter";
import { api, ofInvestigation, unwrap, type Schemas } from "../../api/client";
import { useMay } from "../../api/queries";
import { Page } from "../../components/Page";
import { Loaded, Problem } from "../../components/States";
import { moment } from "../../lib/format";
import "../../report/report.css";
import { ReviewBadge } from "./Badges";
import { BlindRun } from "./BlindRun";
import { Checks } from "./Checks";
import { Document } from "./Document";
import { Editor } from "./Editor";
import "./postmortems.css";
import { usePostmortem, usePostmortemChange } from "./queries";
import { Publication, Review } from "./Review";

interface Props {
  postmortem: Schemas["Postmortem"];
}

export default function PostmortemPage() {
  const { id } = useParams<{ id: string }>();
  return <Loaded query={usePostmortem(id)}>{(postmortem) => <Postmortem key={id} postmortem={postmortem} />}</Loaded>;
}

function Postmortem({ postmortem }: Props) {
  const { id, name, title, status, project, markdown } = postmortem;
  const mayCancel = useMay("responder", project) && status === "investigating";
  const cancel = usePostmortemChange(id, () =>
    unwrap(api.POST("/api/investigations/{investigation_id}/cancel", { params: ofInvestigation(id) })),
  );
  return (
    <Page
      title={name ? `${name}: ${title}` : title}
      lead={
        <>
          <ReviewBadge status={status} />
          <span>
            {project} · {moment(postmortem.created_at)} · {postmortem.started_by}
          </span>
        </>
      }
      actions={
        <>
          {mayCancel && (
            <button className="button" onClick={() => cancel.mutate()}>
              Cancel
            </button>
          )}
          {markdown && (
            <a
              className="button"
              download={`${name ?? id}.md`}
              href={`data:text/markdown;charset=utf-8,${encodeURIComponent(markdown)}`}
            >
              <Download size={14} aria-label="Download" />
              Markdown
            </a>
          )}
        </>
      }
    >
      <Problem error={cancel.error} />
      {markdown ? <Written postmortem={postmortem} /> : <BlindRun id={id} />}
    </Page>
  );
}

function Written({ postmortem }: Props) {
  const [view, setView] = useState<"document" | "editor" | "trace">("document");
  if (view === "editor") return <Editor postmortem={postmortem} onClose={() => setView("document")} />;
  return (
    <>
      <div className="tabs">
        <button aria-pressed={view === "document"} onClick={() => setView("document")}>
          Postmortem
        </button>
        <button aria-pressed={view === "trace"} onClick={() => setView("trace")}>
          The blind investigation
        </button>
      </div>
      {view === "trace" ? (
        <BlindRun id={postmortem.id} />
      ) : (
        <>
          <Checks postmortem={postmortem} />
          <div className="report postmortem">
            <Document postmortem={postmortem} />
            <div className="stack">
              <Review postmortem={postmortem} onEdit={() => setView("editor")} />
              <Publication postmortem={postmortem} />
            </div>
          </div>
        </>
      )}
    </>
  );
}
