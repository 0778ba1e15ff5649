import { useState } from "react";
import { Problem, Spinner } from "./States";

interface Props {
  label: string;
  placeholder: string;
  action: string;
  sender: {
    mutate: (text: string, options: { onSuccess: () => void }) => void;
    isPending: boolean;
    error: Error | null;
  };
}

/** One line of text and a button. The text stays until the server has taken it. */
export function Composer({ label, placeholder, action, sender }: Props) {
  const [text, setText] = useState("");
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        sender.mutate(text, { onSuccess: () => setText("") });
      }}
    >
      <div className="composer">
        <input
          aria-label={label}
          placeholder={placeholder}
          required
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <button className="button" disabled={sender.isPending}>
          {sender.isPending && <Spinner />}
          {action}
        </button>
      </div>
      <Problem error={sender.error} />
    </form>
  );
}
