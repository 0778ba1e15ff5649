import { SquarePen } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../../routes";

export default [
  {
    path: "/",
    component: lazy(() => import("./NewInvestigation")),
    nav: { label: "New investigation", icon: SquarePen, order: 10 },
  },
] satisfies PageRoute[];
