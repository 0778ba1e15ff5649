import { FileCheck } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../../routes";

export default [
  {
    path: "/postmortems",
    component: lazy(() => import("./Postmortems")),
    nav: { label: "Postmortems", icon: FileCheck, order: 30 },
  },
  { path: "/postmortems/new", component: lazy(() => import("./NewPostmortem")) },
  { path: "/postmortems/:id", component: lazy(() => import("./PostmortemPage")) },
] satisfies PageRoute[];
