import { Download } from "lucide-react";
import { useState } from "react";
import { useParams } from "wouter";
import { api, ofInvestigation, unwrap, type Schemas } from "../../api/client";
import { isActive, useInvestigation, useInvestigationChange, useMay } from "../../api/queries";
import { StatusBadge } from "../../components/Badge";
import { Page } from "../../components/Page";
import { Loaded, Problem } from "../../components/States";
import { moment } from "../../lib/format";
import { OpenReceipt, type Opened } from "../../report/openReceipt";
import { ReceiptDrawer } from "../../report/ReceiptDrawer";
import { ReportView } from "../../report/ReportView";
import { HintBox } from "../../run/HintBox";
import { LiveView } from "../../run/LiveView";
import { useRun } from "../../run/useRun";

export default function InvestigationPage() {
  const { id } = useParams<{ id: string }>();
  return (
    <Loaded query={useInvestigation(id)}>
      {(investigation) => <Investigation key={id} investigation={investigation} />}
    </Loaded>
  );
}

function Investigation({ investigation }: { investigation: Schemas["Investigation"] }) {
  const { id, status, report, project, version, decision } = investigation;
  const { run, isCut } = useRun(investigation);
  const [opened, setOpened] = useState<Opened>();
  const [wantsTrace, setWantsTrace] = useState(false);
  const control = useInvestigationChange(id, (verb: "cancel" | "retry") =>
    unwrap(api.POST(`/api/investigations/{investigation_id}/${verb}`, { params: ofInvestigation(id) })),
  );
  const mayRespond = useMay("responder", project);
  const isThinking = isActive(status) && !decision;
  const finished = isThinking ? null : report;
  const hintBox = status !== "cancelled" && <HintBox investigation={investigation} />;

  return (
    <OpenReceipt value={setOpened}>
      <Page
        title={investigation.description}
        lead={
          <>
            <StatusBadge of={investigation} />
            <span>
              {project} · {moment(investigation.created_at)} · {investigation.started_by}
              {version > 1 && ` · version ${version}`}
            </span>
          </>
        }
        actions={
          <>
            {isThinking && mayRespond && (
              <button className="button" onClick={() => control.mutate("cancel")}>
                Cancel
              </button>
            )}
            {finished && (
              <a className="button" download href={`/api/investigations/${id}/report.md`}>
                <Download size={14} aria-label="Download" />
                Markdown
              </a>
            )}
            {finished && investigation.patch_kind && (
              <a className="button" download href={`/api/investigations/${id}/patch`}>
                <Download size={14} aria-label="Download" />
                Patch
              </a>
            )}
          </>
        }
      >
        <Problem error={control.error} />
        {status === "failed" && (
          <Problem
            error={investigation.error ?? "The investigation failed."}
            retry={mayRespond ? () => control.mutate("retry") : undefined}
          />
        )}
        {status === "cancelled" && (
          <p className="notice">It was cancelled. What it had found stays below; start a new one to go on.</p>
        )}
        {isCut && (
          <p className="notice warn" role="status">
            The connection dropped. Reconnecting; no step will be lost.
          </p>
        )}
        {finished && (
          <div className="tabs">
            <button aria-pressed={!wantsTrace} onClick={() => setWantsTrace(false)}>
              Report
            </button>
            <button aria-pressed={wantsTrace} onClick={() => setWantsTrace(true)}>
              How it got there
            </button>
          </div>
        )}
        {finished && !wantsTrace ? (
          <ReportView investigation={investigation} report={finished} hintBox={hintBox} />
        ) : (
          <LiveView run={run} active={isThinking} hintBox={hintBox} />
        )}
        {opened && <ReceiptDrawer investigation={id} opened={opened} onClose={() => setOpened(undefined)} />}
      </Page>
    </OpenReceipt>
  );
}
