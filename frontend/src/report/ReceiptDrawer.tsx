import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "../api/client";
import { Command } from "../components/Command";
import { Drawer } from "../components/Drawer";
import { Loaded } from "../components/States";
import type { Opened } from "./openReceipt";

const reveal = (mark: HTMLElement | null) =>
  void requestAnimationFrame(() => mark?.scrollIntoView({ block: "center" }));

export function ReceiptDrawer({
  investigation,
  opened,
  onClose,
}: {
  investigation: string;
  opened: Opened;
  onClose: () => void;
}) {
  const { evidence } = opened;
  const path = { investigation_id: investigation, receipt_id: opened.receipt };
  // Each follow-up numbers its receipts on from the report's, so an id alone does not name one.
  const known = opened.known?.find(({ id }) => id === opened.receipt);
  const query = useQuery({
    queryKey: ["receipt", path, known],
    queryFn: () =>
      known ?? unwrap(api.GET("/api/investigations/{investigation_id}/receipts/{receipt_id}", { params: { path } })),
  });
  return (
    <Drawer title={evidence ? `Evidence ${evidence.id}` : `Receipt ${opened.receipt}`} onClose={onClose}>
      <Loaded query={query}>
        {({ output, summary, tool, how_to_see: howToSee, id }) => {
          const at = evidence ? output.indexOf(evidence.quote) : -1;
          return (
            <>
              <p>{evidence?.claim ?? summary}</p>
              {howToSee && (
                <>
                  <h3 className="eyebrow">How to see it</h3>
                  <Command text={howToSee} />
                </>
              )}
              <h3 className="eyebrow">
                Receipt {id}, from {tool}
              </h3>
              <pre className="output receipt" tabIndex={0}>
                {evidence && at >= 0 ? (
                  <>
                    {output.slice(0, at)}
                    <mark ref={reveal}>{evidence.quote}</mark>
                    {output.slice(at + evidence.quote.length)}
                  </>
                ) : (
                  output
                )}
              </pre>
            </>
          );
        }}
      </Loaded>
    </Drawer>
  );
}
