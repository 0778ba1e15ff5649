import { BookOpen } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../../routes";

export default [
  {
    path: "/knowledge",
    component: lazy(() => import("./Knowledge")),
    nav: { label: "Knowledge", icon: BookOpen, order: 50 },
  },
] satisfies PageRoute[];
