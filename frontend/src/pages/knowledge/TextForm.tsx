import type { UseMutationResult } from "@tanstack/react-query";
import { Problem, Spinner } from "../../components/States";

interface Props<Name extends string> {
  fields: { name: Name; label: string; value?: string | null; optional?: boolean; short?: boolean }[];
  action: string;
  sender: UseMutationResult<unknown, Error, Record<Name, string>>;
  close: () => void;
}

/** A few labelled texts. They stay until the server has taken them. */
export function TextForm<Name extends string>({ fields, action, sender, close }: Props<Name>) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const values = Object.fromEntries(new FormData(event.currentTarget)) as Record<Name, string>;
        sender.mutate(values, { onSuccess: close });
      }}
    >
      {fields.map(({ name, label, value, optional, short }, index) => (
        <label key={name} className="field">
          {optional ? `${label} (optional)` : label}
          <textarea
            name={name}
            rows={short ? 1 : 3}
            defaultValue={value ?? ""}
            required={!optional}
            autoFocus={index === 0}
          />
        </label>
      ))}
      <div className="row">
        <button className="button" disabled={sender.isPending}>
          {sender.isPending && <Spinner />}
          {action}
        </button>
        <button type="button" className="button" onClick={close}>
          Cancel
        </button>
      </div>
      <Problem error={sender.error} />
    </form>
  );
}
