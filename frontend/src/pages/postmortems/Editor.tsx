import { useState } from "react";
import { api, ofInvestigation, unwrap, type Schemas } from "../../api/client";
import { Problem, Spinner } from "../../components/States";
import { usePostmortemChange } from "./queries";

export function Editor({ postmortem, onClose }: { postmortem: Schemas["Postmortem"]; onClose: () => void }) {
  // The revision stays the one that was opened, so that a colleague's edit is never overwritten unseen.
  const [edit, setEdit] = useState({ revision: postmortem.revision, title: postmortem.title, body: postmortem.body });
  const save = usePostmortemChange(postmortem.id, () =>
    unwrap(api.PUT("/api/postmortems/{investigation_id}", { params: ofInvestigation(postmortem.id), body: edit })),
  );
  return (
    <form
      className="card stack editor"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(undefined, { onSuccess: onClose });
      }}
    >
      <label className="field">
        Title
        <input required value={edit.title} onChange={({ target }) => setEdit({ ...edit, title: target.value })} />
      </label>
      <label className="field">
        Text, in Markdown
        <textarea required value={edit.body} onChange={({ target }) => setEdit({ ...edit, body: target.value })} />
      </label>
      <Problem error={save.error} />
      <div className="row">
        <button className="button primary" disabled={save.isPending}>
          {save.isPending && <Spinner />}Save and publish
        </button>
        <button type="button" className="button" onClick={onClose}>
          Discard changes
        </button>
      </div>
    </form>
  );
}
