import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { api, unwrap, upload, type Schemas } from "../../api/client";
import { useProjects } from "../../api/queries";
import { Page } from "../../components/Page";
import { Loaded, Problem, Spinner } from "../../components/States";
import { Attachments, type Attachment } from "../new/Attachments";
import "../new/new.css";

export default function NewPostmortem() {
  return (
    <Page
      title="What happened?"
      lead="Say what failed and from when, why, and what fixed it. Inquest investigates without your cause or fix, then compares the two stories."
      narrow
    >
      <Loaded query={useProjects()}>
        {(projects) => <Form projects={projects.filter(({ role }) => role !== "viewer")} />}
      </Loaded>
    </Page>
  );
}

function Form({ projects }: { projects: Schemas["ProjectSummary"][] }) {
  const [, navigate] = useLocation();
  const investigation = useSearchParams()[0].get("investigation");
  const [account, setAccount] = useState("");
  const [project, setProject] = useState(projects[0]?.name);
  const [attachments, setAttachments] = useState<Attachment[]>([]);
  const start = useMutation({
    mutationFn: async () => {
      const uploads = await Promise.all(attachments.map(({ file, kind }) => upload(file, kind)));
      const body = { account, project, investigation, uploads: uploads.map(({ id }) => id) };
      return unwrap(api.POST("/api/postmortems", { body }));
    },
    onSuccess: ({ id }) => navigate(`/postmortems/${id}`),
  });
  return (
    <form
      className="card stack"
      onSubmit={(event) => {
        event.preventDefault();
        start.mutate();
      }}
    >
      <textarea
        id="description"
        aria-label="Your account"
        placeholder="Checkout threw 502s from 14:05 UTC on 3 March; we rolled back 2.8.1 at 14:50 and it recovered"
        rows={4}
        required
        autoFocus
        value={account}
        onChange={(event) => setAccount(event.target.value)}
        onKeyDown={(event) =>
          event.key === "Enter" && (event.metaKey || event.ctrlKey) && event.currentTarget.form?.requestSubmit()
        }
      />
      {investigation ? (
        <p className="muted">
          The sources of <Link href={`/investigations/${encodeURIComponent(investigation)}`}>your investigation</Link>{" "}
          are used, but not its findings. If its logs end before the recovery, add later ones.
        </p>
      ) : (
        <label className="field">
          Project
          <select value={project} onChange={(event) => setProject(event.target.value)}>
            {projects.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      )}
      <Attachments attachments={attachments} onChange={setAttachments} />
      <Problem error={start.error} />
      <div className="card-head">
        <span className="muted small">Ctrl or ⌘ + Enter</span>
        <button className="button primary" disabled={start.isPending}>
          {start.isPending && <Spinner />}Check and write
        </button>
      </div>
    </form>
  );
}
