import { useVirtualizer } from "@tanstack/react-virtual";
import { Check, CircleAlert, Dot, Minus, UserRound } from "lucide-react";
import { useEffect, useRef } from "react";
import { Spinner } from "../components/States";
import { useOpenReceipt } from "../report/openReceipt";
import type { Step } from "./runState";

const ICONS = { ok: Check, empty: Minus, error: CircleAlert, note: Dot, hint: UserRound };

/** Only the rows in view are drawn. It follows the newest until the reader scrolls away. */
export function Activity({ steps, active }: { steps: Step[]; active: boolean }) {
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(active);
  const rows = useVirtualizer({
    count: steps.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 48,
    overscan: 12,
  });
  const height = rows.getTotalSize();
  useEffect(() => {
    if (follows.current) scroller.current?.scrollTo({ top: height });
  }, [height]);
  const start = Date.parse(steps[0]?.time ?? "");

  return (
    <div
      ref={scroller}
      className="activity"
      tabIndex={0}
      role="group"
      aria-label="Steps"
      onScroll={({ currentTarget: box }) =>
        (follows.current = active && box.scrollHeight - box.scrollTop - box.clientHeight < 120)
      }
    >
      <ol style={{ height }}>
        {rows.getVirtualItems().map(({ index, start: top }) => {
          const step = steps[index];
          return (
            step && (
              <li
                key={step.id}
                data-index={index}
                ref={rows.measureElement}
                className={step.state}
                style={{ transform: `translateY(${top}px)` }}
              >
                <StepRow step={step} seconds={Math.round((Date.parse(step.time) - start) / 1000)} active={active} />
              </li>
            )
          );
        })}
      </ol>
    </div>
  );
}

function StepRow({ step, seconds, active }: { step: Step; seconds: number; active: boolean }) {
  const open = useOpenReceipt();
  const { receipt } = step;
  const Icon = ICONS[step.state === "busy" ? "empty" : step.state];
  return (
    <>
      {step.state === "busy" && active ? <Spinner /> : <Icon size={14} aria-hidden />}
      <div>
        {receipt ? (
          <button className="quiet-link" onClick={() => open({ receipt })}>
            {step.title}
          </button>
        ) : (
          step.title
        )}
        {step.detail && <p className="muted">{step.detail}</p>}
      </div>
      <span className="muted numeric">
        {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}
      </span>
    </>
  );
}
