import type { ComponentType, ReactNode } from "react";
import type { Schemas } from "../api/client";
import { Card } from "../components/Page";
import { HypothesisTree } from "../run/HypothesisTree";
import { Alerts } from "./Alerts";
import { Approval } from "./Approval";
import { Caveats } from "./Caveats";
import { Sentences } from "./Citations";
import { ConfidenceTerms } from "./ConfidenceTerms";
import { FollowUps } from "./FollowUps";
import { PatchProof } from "./PatchProof";
import "./report.css";
import { ServiceMap } from "./ServiceMap";
import { Timeline } from "./Timeline";
import { Verdict } from "./Verdict";

export interface ReportPanelProps {
  investigation: Schemas["Investigation"];
}

/** A page's folder may add a card beside every report, such as the one that starts a postmortem. */
const panels = Object.entries(
  import.meta.glob<ComponentType<ReportPanelProps>>("../pages/*/ReportPanel.tsx", { eager: true, import: "default" }),
);

export function ReportView({
  investigation,
  report,
  hintBox,
}: ReportPanelProps & { report: Schemas["Report"]; hintBox: ReactNode }) {
  const patch = report.fix ?? report.rollback ?? report.partly_verified;
  return (
    <>
      <Verdict report={report} />
      <div className="report">
        <div className="stack">
          {report.narrative.length > 0 && (
            <Card title="What happened">
              <Sentences sentences={report.narrative} evidence={report.evidence} />
            </Card>
          )}
          <Timeline report={report} />
          {report.service_map && <ServiceMap map={report.service_map} />}
          {patch && <PatchProof patch={patch} />}
          {!patch && report.reproduction && (
            <Card title="Failing test" aside={report.reproduction.filename}>
              <pre className="output" tabIndex={0}>
                {report.reproduction.source}
              </pre>
            </Card>
          )}
          {report.hypotheses.length > 0 && (
            <Card title="Supported, ruled out and left unknown">
              <HypothesisTree hypotheses={report.hypotheses} evidence={report.evidence} />
            </Card>
          )}
          <FollowUps investigation={investigation} />
        </div>
        <div className="stack">
          {report.offer && <Approval investigation={investigation} offer={report.offer} />}
          {report.confidence && <ConfidenceTerms confidence={report.confidence} />}
          {hintBox}
          <Alerts investigation={investigation.id} />
          {panels.map(([path, Panel]) => (
            <Panel key={path} investigation={investigation} />
          ))}
          <Caveats report={report} />
        </div>
      </div>
    </>
  );
}
