import { useState } from "react";
import { api, ofInvestigation, unwrap, type Schemas } from "../../api/client";
import { useMay } from "../../api/queries";
import { Command } from "../../components/Command";
import { Card } from "../../components/Page";
import { Problem, Spinner } from "../../components/States";
import { moment } from "../../lib/format";
import { usePostmortemChange } from "./queries";

interface Props {
  postmortem: Schemas["Postmortem"];
}

export function Review({ postmortem, onEdit }: Props & { onEdit: () => void }) {
  const { id, project, revision, signed_by, signed_at } = postmortem;
  const [mayEdit, maySign] = [useMay("responder", project), useMay("approver", project)];
  const [signing, setSigning] = useState<number>();
  const signOff = usePostmortemChange(id, () =>
    unwrap(
      api.POST("/api/postmortems/{investigation_id}/sign-off", { params: ofInvestigation(id), body: { revision } }),
    ),
  );
  return (
    <Card title="Review">
      {signed_at ? (
        <p>
          Signed off by {signed_by} on {moment(signed_at)}.
        </p>
      ) : signing === revision ? (
        <>
          <p>Sign this text? It can no longer be edited, and later investigations will rely on its cause.</p>
          <div className="row">
            <button className="button primary" disabled={signOff.isPending} onClick={() => signOff.mutate()}>
              {signOff.isPending && <Spinner />}Yes, sign it
            </button>
            <button className="button" autoFocus onClick={() => setSigning(undefined)}>
              Not yet
            </button>
          </div>
        </>
      ) : (
        <>
          <p className="muted small">
            Correct what is wrong, and give the action items owners. An approver then signs.
          </p>
          <div className="row">
            {maySign && (
              <button className="button primary" onClick={() => setSigning(revision)}>
                Sign off
              </button>
            )}
            {mayEdit && (
              <button className="button" onClick={onEdit}>
                Edit
              </button>
            )}
          </div>
        </>
      )}
      <Problem error={signOff.error} />
    </Card>
  );
}

export function Publication({ postmortem: { id, project, location, publish_error } }: Props) {
  const mayRetry = useMay("responder", project);
  const publish = usePostmortemChange(id, () =>
    unwrap(api.POST("/api/postmortems/{investigation_id}/publish", { params: ofInvestigation(id) })),
  );
  return (
    <Card title={location ? "Published" : "Not published yet"}>
      {location &&
        (/^https?:\/\//.test(location) ? (
          <a className="wrap" href={location} rel="noreferrer">
            {location}
          </a>
        ) : (
          <Command text={location} />
        ))}
      <Problem error={publish.error ?? publish_error} retry={mayRetry ? () => publish.mutate() : undefined} />
    </Card>
  );
}
