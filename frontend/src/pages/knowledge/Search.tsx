import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap, type Schemas } from "../../api/client";
import { Badge } from "../../components/Badge";
import { Empty, Loaded } from "../../components/States";
import { sentenceCase, shortSha } from "../../lib/format";

export function Search({ project }: { project: string }) {
  const [q, setQuery] = useState("");
  const result = useQuery({
    queryKey: ["knowledge", "search", project, q],
    queryFn: () => unwrap(api.GET("/api/knowledge/search", { params: { query: { project, q } } })),
    enabled: q !== "",
    refetchOnWindowFocus: false,
  });
  return (
    <>
      <form
        role="search"
        className="composer"
        onSubmit={(event) => {
          event.preventDefault();
          const asked = (new FormData(event.currentTarget).get("q") as string).trim();
          if (asked && asked === q) void result.refetch();
          setQuery(asked);
        }}
      >
        <input
          name="q"
          type="search"
          aria-label="Search"
          onChange={({ target }) => target.value || setQuery("")}
          placeholder="A question, an error, or a name such as DB_POOL_SIZE"
        />
        <button className="button">Search</button>
      </form>
      {q && (
        <Loaded query={result} what="Searching">
          {({ passages, gaps }) => (
            <>
              {gaps.map(({ what, why }) => (
                <p key={why} className="muted small wrap" role="status">
                  {what}. {why}
                </p>
              ))}
              {passages.length === 0 && <Empty title="No passage matches">Try other words.</Empty>}
              {passages.map((passage, index) => (
                <Passage key={index} passage={passage} />
              ))}
            </>
          )}
        </Loaded>
      )}
    </>
  );
}

function Passage({ passage }: { passage: Schemas["Passage"] }) {
  const { kind, title, path, first_line, last_line, commit, text } = passage;
  return (
    <article className="card stack">
      <div className="row">
        <Badge>{sentenceCase(kind)}</Badge>
        <strong className="wrap">{title}</strong>
      </div>
      <pre className="output" tabIndex={0}>
        {kind === "code" ? text : text.replace(/^#+ .*\n+/, "")}
      </pre>
      {kind !== "note" && kind !== "incident" && (
        <p className="muted small wrap">
          {path}:{first_line}-{last_line} {commit && `at ${shortSha(commit)}`}
        </p>
      )}
    </article>
  );
}
