import { useState } from "react";
import type { Schemas } from "../../api/client";
import { isActive, useInvestigation } from "../../api/queries";
import { Loaded } from "../../components/States";
import { OpenReceipt, type Opened } from "../../report/openReceipt";
import { ReceiptDrawer } from "../../report/ReceiptDrawer";
import { LiveView } from "../../run/LiveView";
import { useRun } from "../../run/useRun";

/** The investigation behind a postmortem. It has no hint box, since a hint would give the story away. */
export function BlindRun({ id }: { id: string }) {
  return <Loaded query={useInvestigation(id)}>{(investigation) => <Run investigation={investigation} />}</Loaded>;
}

function Run({ investigation }: { investigation: Schemas["Investigation"] }) {
  const { run } = useRun(investigation);
  const [opened, setOpened] = useState<Opened>();
  return (
    <OpenReceipt value={setOpened}>
      <p className="muted">The investigator was told only this: “{investigation.description}”</p>
      <LiveView run={run} active={isActive(investigation.status)} hintBox={null} />
      {opened && (
        <ReceiptDrawer investigation={investigation.id} opened={opened} onClose={() => setOpened(undefined)} />
      )}
    </OpenReceipt>
  );
}
