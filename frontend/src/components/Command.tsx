import { Check, Copy } from "lucide-react";
import { useState } from "react";

/** A command or query, with a button that copies it. */
export function Command({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <div className="command">
      <code>{text}</code>
      {/* Browsers offer no clipboard over plain HTTP; a click on the text selects all of it. */}
      {navigator.clipboard && (
        <button type="button" className="icon-button" aria-label={copied ? "Copied" : "Copy"} onClick={copy}>
          {copied ? <Check size={14} aria-hidden /> : <Copy size={14} aria-hidden />}
        </button>
      )}
    </div>
  );
}
