import { useId, type ReactNode } from "react";

interface Props {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  narrow?: boolean;
  children: ReactNode;
}

export function Page({ title, lead, actions, narrow, children }: Props) {
  return (
    <div className={narrow ? "page narrow" : "page"}>
      <title>{`${title.slice(0, 60)} · Inquest`}</title>
      <div className="page-head">
        <div>
          <h1>{title}</h1>
          {lead && <div className="row muted">{lead}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <section className="card stack" aria-labelledby={id}>
      <div className="card-head">
        <h2 id={id}>{title}</h2>
        {aside && <div className="row muted">{aside}</div>}
      </div>
      {children}
    </section>
  );
}
