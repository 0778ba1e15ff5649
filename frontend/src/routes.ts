import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";

export interface PageRoute {
  path: string;
  component: ComponentType;
  nav?: { label: string; icon: LucideIcon; order: number; href?: string };
}

/** Each folder in `pages` declares its own routes. */
export const routes = Object.values(
  import.meta.glob<PageRoute[]>("./pages/*/routes.ts", { eager: true, import: "default" }),
).flat();
