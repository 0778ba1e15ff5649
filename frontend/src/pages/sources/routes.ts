import { Plug } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../../routes";

export default [
  { path: "/sources", component: lazy(() => import("./Sources")), nav: { label: "Sources", icon: Plug, order: 70 } },
] satisfies PageRoute[];
