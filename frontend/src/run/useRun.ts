import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useReducer, useRef, useState } from "react";
import type { Schemas } from "../api/client";
import { isActive } from "../api/queries";
import { emptyRun, withEvents } from "./runState";

const BATCH_MS = 60;
const RECONNECT_MS = 1000;

/** Follows an investigation's events from the first. Mount it with the id as its key. */
export function useRun({ id, status, last_event: lastStored }: Schemas["Investigation"]) {
  const queries = useQueryClient();
  const [run, addEvents] = useReducer(withEvents, undefined, emptyRun);
  const [isCut, setCut] = useState(false);
  const lastSeen = useRef(0);
  const active = isActive(status);

  useEffect(() => {
    let source: EventSource | undefined;
    let reconnection: number | undefined;
    let batch: Schemas["StoredEvent"][] = [];
    const refresh = () => queries.invalidateQueries({ queryKey: ["investigation", id] });
    const flush = () => {
      if (batch.length) addEvents(batch);
      batch = [];
    };
    const connect = () => {
      setCut(false);
      if (!active && lastSeen.current >= lastStored) return;
      source = new EventSource(`/api/investigations/${encodeURIComponent(id)}/events?after=${lastSeen.current}`);
      source.onmessage = ({ data }) => {
        const stored: Schemas["StoredEvent"] = JSON.parse(data);
        lastSeen.current = stored.id;
        if (batch.push(stored) === 1) setTimeout(flush, BATCH_MS);
        if (stored.event.type === "status" && stored.id > lastStored) void refresh();
      };
      // The browser gives up for good on a proxy's 502, so we reconnect ourselves.
      source.onerror = () => {
        source?.close();
        reconnection = window.setTimeout(() => {
          void refresh();
          connect();
          setCut(active);
        }, RECONNECT_MS);
      };
      source.onopen = () => setCut(false);
    };
    connect();
    return () => {
      source?.close();
      clearTimeout(reconnection);
      flush();
    };
  }, [id, active, lastStored, queries]);

  return { run, isCut };
}
