import { lazy } from "react";
import type { PageRoute } from "../../routes";

export default [
  { path: "/investigations/:id", component: lazy(() => import("./InvestigationPage")) },
] satisfies PageRoute[];
