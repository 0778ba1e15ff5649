import { useState } from "react";
import { api, ofInvestigation, unwrap, type Schemas } from "../api/client";
import { useInvestigationChange, useMay } from "../api/queries";
import { Command } from "../components/Command";
import { Drawer } from "../components/Drawer";
import { Card } from "../components/Page";
import { Problem } from "../components/States";
import { moment, shortSha } from "../lib/format";
import { Diff } from "./Diff";

const WORDS = {
  pull_request: { title: "Draft pull request", approve: "Approve and open the draft" },
  branch: { title: "Local branch", approve: "Approve and create the branch" },
  command: { title: "Remediation", approve: "Approve and run it once" },
};

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

export function Approval({
  investigation,
  offer,
}: {
  investigation: Schemas["Investigation"];
  offer: Schemas["Offer"];
}) {
  const { id, status, decision, action, project } = investigation;
  // What is reviewed stays as it was opened, so an approval can never slide onto a newer offer.
  const [reviewed, setReviewed] = useState<Schemas["Offer"]>();
  const mayApprove = useMay("approver", project);
  const isOpen = status === "awaiting_approval" && offer.executable;
  return (
    <Card title={WORDS[offer.kind].title}>
      <p>{offer.title}</p>
      {offer.kind === "command" && <Command text={offer.command.map(quoted).join(" ")} />}
      {!offer.executable && <p className="muted">Execution is off, so run it yourself if you agree.</p>}
      {decision && (
        <p className="muted">
          {decision.approved ? "Approved" : "Rejected"} by {decision.by}, {moment(decision.at)}.
        </p>
      )}
      {action && (
        <div className={action.succeeded ? "notice good" : "notice bad"} role="status">
          <span>
            {action.summary}{" "}
            {action.url?.startsWith("http") && (
              <a href={action.url} rel="noreferrer">
                Open it
              </a>
            )}
          </span>
        </div>
      )}
      {action?.output && (
        <pre className="output" tabIndex={0}>
          {action.output}
        </pre>
      )}
      {isOpen &&
        (mayApprove ? (
          <button className="button primary" onClick={() => setReviewed(offer)}>
            Review and approve
          </button>
        ) : (
          <p className="muted">An approver of {project} can approve it.</p>
        ))}
      {reviewed && <Review id={id} offer={reviewed} onClose={() => setReviewed(undefined)} />}
    </Card>
  );
}

function Review({ id, offer, onClose }: { id: string; offer: Schemas["Offer"]; onClose: () => void }) {
  const decide = useInvestigationChange(id, (verb: "approve" | "reject") =>
    unwrap(
      api.POST(`/api/investigations/{investigation_id}/${verb}`, {
        params: ofInvestigation(id),
        body: { digest: offer.digest },
      }),
    ).then(onClose),
  );
  return (
    <Drawer title={WORDS[offer.kind].title} onClose={onClose}>
      <p className="headline">{offer.title}</p>
      <p className="muted">
        You approve exactly this: digest <code>{offer.digest.slice(0, 12)}</code>
        {offer.base && (
          <>
            , proven on <code>{shortSha(offer.base)}</code>
          </>
        )}
        .
      </p>
      {offer.kind === "command" && <Command text={offer.command.map(quoted).join(" ")} />}
      {offer.repository && (
        <p className="muted">
          To <code>{offer.repository}</code>, against <code>{offer.base_branch}</code>.
        </p>
      )}
      {offer.body && (
        <pre className="output" tabIndex={0}>
          {offer.body}
        </pre>
      )}
      <Diff patch={offer.patch} />
      <div className="drawer-foot stack">
        <Problem error={decide.error} />
        <div className="row">
          <button className="button primary" disabled={decide.isPending} onClick={() => decide.mutate("approve")}>
            {WORDS[offer.kind].approve}
          </button>
          <button className="button" disabled={decide.isPending} onClick={() => decide.mutate("reject")}>
            Reject
          </button>
        </div>
      </div>
    </Drawer>
  );
}
