import { Paperclip, X } from "lucide-react";

const KINDS = { logs: "Logs", metrics: "Metrics", traces: "Traces", repro: "Repro script" };

export interface Attachment {
  file: File;
  kind: keyof typeof KINDS;
}

function guessKind(name: string): Attachment["kind"] {
  if (/\.(py|sh|[cm]?js)$/i.test(name)) return "repro";
  if (/\.log\b|stack.?trace/i.test(name)) return "logs";
  if (/metric|\.parquet$/i.test(name)) return "metrics";
  return /traces?\b|span/i.test(name) ? "traces" : "logs";
}

export function Attachments({
  attachments,
  onChange,
}: {
  attachments: Attachment[];
  onChange: (attachments: Attachment[]) => void;
}) {
  return (
    <>
      {/* The input covers the whole zone, so the browser itself takes both a click and a drop. */}
      <label className="drop-zone muted">
        <Paperclip size={15} aria-hidden /> Drop log files or a repro script here, or choose them
        <input
          type="file"
          multiple
          onChange={({ target }) => {
            onChange([
              ...attachments,
              ...[...(target.files ?? [])].map((file) => ({ file, kind: guessKind(file.name) })),
            ]);
            target.value = "";
          }}
        />
      </label>
      {attachments.map(({ file, kind }, index) => (
        <div key={index} className="attachment">
          <code>{file.name}</code>
          <select
            aria-label={`What ${file.name} holds`}
            value={kind}
            onChange={({ target }) =>
              onChange(attachments.with(index, { file, kind: target.value as Attachment["kind"] }))
            }
          >
            {Object.entries(KINDS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
          <button
            type="button"
            className="icon-button"
            aria-label={`Remove ${file.name}`}
            onClick={() => onChange(attachments.toSpliced(index, 1))}
          >
            <X size={14} aria-hidden />
          </button>
        </div>
      ))}
    </>
  );
}
