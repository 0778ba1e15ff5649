import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, unwrap, upload, type Schemas } from "../../api/client";
import { useProjects } from "../../api/queries";
import { Page } from "../../components/Page";
import { Empty, Loaded, Problem, Spinner } from "../../components/States";
import { Attachments, type Attachment } from "./Attachments";
import "./new.css";

export default function NewInvestigation() {
  return (
    <Page
      title="What is going wrong?"
      lead="Say it as you would to a colleague. Inquest only reads until you approve something."
      narrow
    >
      <Loaded query={useProjects()}>
        {(visible) => {
          const projects = visible.filter(({ role }) => role !== "viewer");
          return projects.length > 0 ? (
            <Form projects={projects} />
          ) : (
            <Empty title="Starting an investigation needs the responder role.">
              Ask whoever runs this server for it. You can <Link href="/history">read and watch investigations</Link>.
            </Empty>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Form({ projects }: { projects: Schemas["ProjectSummary"][] }) {
  const [, navigate] = useLocation();
  const [description, setDescription] = useState("");
  const [project, setProject] = useState(projects[0]?.name);
  const [since, setSince] = useState("");
  const [attachments, setAttachments] = useState<Attachment[]>([]);
  const start = useMutation({
    mutationFn: async () => {
      const uploads = await Promise.all(attachments.map(({ file, kind }) => upload(file, kind)));
      const body = { description, project, since: since ? `${since}:00Z` : null, uploads: uploads.map(({ id }) => id) };
      return unwrap(api.POST("/api/investigations", { body }));
    },
    onSuccess: ({ id }) => navigate(`/investigations/${id}`),
  });
  const examples = projects.flatMap(({ name, examples }) => examples.map((example) => ({ ...example, name })));

  return (
    <>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          // The shortcut submits even while the button is disabled.
          if (!start.isPending) start.mutate();
        }}
      >
        <textarea
          id="description"
          aria-label="Description"
          placeholder="Checkout has returned 502s since about 14:05 UTC"
          rows={4}
          required
          autoFocus
          value={description}
          onChange={(event) => setDescription(event.target.value)}
          onKeyDown={(event) =>
            event.key === "Enter" && (event.metaKey || event.ctrlKey) && event.currentTarget.form?.requestSubmit()
          }
        />
        <div className="halves">
          <label className="field">
            Project
            <select value={project} onChange={(event) => setProject(event.target.value)}>
              {projects.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
          <label className="field">
            Began at, in UTC (optional)
            <input type="datetime-local" value={since} onChange={(event) => setSince(event.target.value)} />
          </label>
        </div>
        <Attachments attachments={attachments} onChange={setAttachments} />
        <Problem error={start.error} />
        <div className="card-head">
          <span className="muted small">Ctrl or ⌘ + Enter</span>
          <button className="button primary" disabled={start.isPending}>
            {start.isPending && <Spinner />}Investigate
          </button>
        </div>
      </form>
      {examples.length > 0 && (
        <section className="stack">
          <h2 className="eyebrow">Or try an example</h2>
          <div className="examples">
            {examples.map((example, index) => (
              <button
                key={index}
                className="card"
                onClick={() => {
                  setDescription(example.description);
                  setProject(example.name);
                  document.getElementById("description")?.focus();
                }}
              >
                <strong>{example.title}</strong>
                <span className="muted small">{example.description}</span>
              </button>
            ))}
          </div>
        </section>
      )}
    </>
  );
}
