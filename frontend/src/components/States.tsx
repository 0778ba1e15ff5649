import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

export const Spinner = () => <LoaderCircle className="spinner" size={14} aria-hidden />;

export const Loading = ({ what = "Loading" }: { what?: string }) => (
  <p className="state muted" role="status">
    <Spinner /> {what}…
  </p>
);

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="state">
      <strong>{title}</strong>
      <div className="muted">{children}</div>
    </div>
  );
}

export function Problem({ error, retry }: { error: Error | string | null; retry?: () => void }) {
  if (!error) return null;
  return (
    <div className="notice bad" role="alert">
      <CircleAlert size={16} aria-hidden />
      <span>{typeof error === "string" ? error : error.message}</span>
      {retry && (
        <button type="button" className="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** Draws a query's data, or else that it is on its way, or why it failed. */
export function Loaded<Data>({
  query,
  what,
  children,
}: {
  query: UseQueryResult<Data>;
  what?: string;
  children: (data: Data) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? (
    <div className="state">
      <Problem error={query.error} retry={() => query.refetch()} />
    </div>
  ) : (
    <Loading what={what} />
  );
}
