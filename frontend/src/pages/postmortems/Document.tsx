import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Square, SquareCheck } from "lucide-react";
import { createElement, Fragment, type ReactNode } from "react";
import { api, ofInvestigation, unwrap, type Schemas } from "../../api/client";
import { Loaded } from "../../components/States";

const TAGS = new Set("h2 h3 h4 h5 h6 p ul ol li blockquote em strong table thead tbody tr th td".split(" "));
const CITATIONS = / \[(E\d+(?:, E\d+)*)\]/;
const TASK = /^\[([ x])\] /;

export function Document({ postmortem: { id, revision } }: { postmortem: Schemas["Postmortem"] }) {
  const parsed = useQuery({
    queryKey: ["postmortem-document", id, revision],
    queryFn: () => unwrap(api.GET("/api/postmortems/{investigation_id}/document", { params: ofInvestigation(id) })),
    placeholderData: keepPreviousData,
  });
  return <Loaded query={parsed}>{({ blocks }) => <article className="card document">{draw(blocks)}</article>}</Loaded>;
}

const draw = (blocks: Schemas["Block"][]) => blocks.map((block, at) => <Fragment key={at}>{drawOne(block)}</Fragment>);

/** Only elements of our own choosing are made; whatever else an edit holds is shown as its text. */
function drawOne({ tag, text, href, children }: Schemas["Block"]): ReactNode {
  const inside = draw(children);
  const first = children[0]?.text ?? "";
  switch (tag) {
    case "":
      return drawText(text);
    case "code":
      return <code>{text}</code>;
    case "pre":
      return (
        <pre className="output" tabIndex={0}>
          {text}
        </pre>
      );
    case "a":
      return href ? (
        <a href={href} rel="noreferrer">
          {inside}
        </a>
      ) : (
        inside
      );
    case "table":
      return (
        <div className="table">
          <table>{inside}</table>
        </div>
      );
    case "strong":
      return <strong id={/^E\d+$/.test(first) ? first : undefined}>{inside}</strong>;
    case "li":
      return <li className={TASK.test(first) ? "task" : undefined}>{inside}</li>;
    case "br":
    case "hr":
      return createElement(tag);
    default:
      return createElement(tag === "h1" ? "h2" : TAGS.has(tag) ? tag : "span", null, inside);
  }
}

function drawText(text: string): ReactNode {
  const task = TASK.exec(text);
  const [Box, state] = task?.[1] === "x" ? [SquareCheck, "Done:"] : [Square, "To do:"];
  const parts = text.replace(TASK, "").split(CITATIONS);
  return (
    <>
      {task && <Box size={14} role="img" aria-label={state} />}
      {parts.map((part, at) =>
        at % 2
          ? part.split(", ").map((name) => (
              <a key={`${at} ${name}`} className="citation" href={`#${name}`} aria-label={`Evidence ${name}`}>
                {name}
              </a>
            ))
          : part,
      )}
    </>
  );
}
