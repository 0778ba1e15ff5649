import { createContext, use } from "react";
import type { Schemas } from "../api/client";

export interface Opened {
  receipt: string;
  evidence?: Schemas["Evidence"];
  /** Receipts that the investigation itself does not hold, such as those of a follow-up question. */
  known?: Schemas["Receipt"][];
}

export const OpenReceipt = createContext<(opened: Opened) => void>(() => undefined);
export const useOpenReceipt = () => use(OpenReceipt);
