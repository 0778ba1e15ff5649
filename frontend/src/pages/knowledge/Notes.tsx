import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap, type Schemas } from "../../api/client";
import { useMay } from "../../api/queries";
import { Composer } from "../../components/Composer";
import { Empty, Loaded, Problem } from "../../components/States";
import { moment } from "../../lib/format";
import { useKnowledgeChange } from "./queries";
import { TextForm } from "./TextForm";

export function Notes({ project }: { project: string }) {
  const params = { query: { project } };
  const notes = useQuery({
    queryKey: ["knowledge", "notes", project],
    queryFn: () => unwrap(api.GET("/api/knowledge/notes", { params })),
  });
  const add = useKnowledgeChange((text: string) =>
    unwrap(api.POST("/api/knowledge/notes", { params, body: { text } })),
  );
  const mayEdit = useMay("responder", project);
  return (
    <>
      {mayEdit && (
        <Composer
          label="New note"
          placeholder="CPU is high at 21:00 because of the campaign"
          action="Add note"
          sender={add}
        />
      )}
      <Loaded query={notes}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No notes yet">An investigation cites a note when its subject and its hour fit.</Empty>
          ) : (
            items.map((note) => <Note key={note.id} note={note} mayEdit={mayEdit} />)
          )
        }
      </Loaded>
    </>
  );
}

function Note({ note, mayEdit }: { note: Schemas["Note"]; mayEdit: boolean }) {
  const [isEditing, setEditing] = useState(false);
  const params = { path: { note_id: note.id } };
  const edit = useKnowledgeChange((body: Record<"text" | "service", string>) =>
    unwrap(api.PUT("/api/knowledge/notes/{note_id}", { params, body })),
  );
  const remove = useKnowledgeChange(() => unwrap(api.DELETE("/api/knowledge/notes/{note_id}", { params })));
  return (
    <article className="card stack">
      {isEditing ? (
        <TextForm
          fields={[
            { name: "text", label: "Note", value: note.text },
            { name: "service", label: "Only for the service", value: note.service, optional: true, short: true },
          ]}
          action="Save"
          sender={edit}
          close={() => setEditing(false)}
        />
      ) : (
        <>
          <p className="wrap">{note.text}</p>
          <p className="muted small">
            {[note.author, moment(note.updated_at), note.service].filter(Boolean).join(" · ")}
          </p>
          {mayEdit && (
            <div className="row">
              <button className="button" onClick={() => setEditing(true)}>
                Edit
              </button>
              <button
                className="button"
                disabled={remove.isPending}
                onClick={() => window.confirm("Remove this note?") && remove.mutate()}
              >
                Remove
              </button>
            </div>
          )}
          <Problem error={remove.error} />
        </>
      )}
    </article>
  );
}
