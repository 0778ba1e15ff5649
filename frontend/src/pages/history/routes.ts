import { History } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../../routes";

export default [
  { path: "/history", component: lazy(() => import("./History")), nav: { label: "History", icon: History, order: 20 } },
] satisfies PageRoute[];
