import { useState } from "react";
import { useProjects } from "../../api/queries";
import { Page } from "../../components/Page";
import { Loaded } from "../../components/States";
import { Incidents } from "./Incidents";
import { Notes } from "./Notes";
import { Search } from "./Search";

const VIEWS = { Incidents, Notes };

export default function Knowledge() {
  const projects = useProjects();
  const [chosen, choose] = useState<string>();
  const [view, setView] = useState<keyof typeof VIEWS>("Incidents");
  const names = projects.data?.map(({ name }) => name) ?? [];
  const project = chosen ?? names[0] ?? "";
  const View = VIEWS[view];
  const picker = names.length > 1 && (
    <select aria-label="Project" value={project} onChange={(event) => choose(event.target.value)}>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Page title="Knowledge" lead="Docs, code, issues, past incidents and notes." actions={picker} narrow>
      <Loaded query={projects}>
        {() => (
          <div className="stack" key={project}>
            <Search project={project} />
            <div className="tabs">
              {(["Incidents", "Notes"] as const).map((name) => (
                <button key={name} aria-pressed={name === view} onClick={() => setView(name)}>
                  {name}
                </button>
              ))}
            </div>
            <View project={project} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
