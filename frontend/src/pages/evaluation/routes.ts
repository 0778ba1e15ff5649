import { FlaskConical } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../../routes";

export default [
  {
    path: "/evaluation",
    component: lazy(() => import("./Evaluation")),
    nav: { label: "Evaluation", icon: FlaskConical, order: 80 },
  },
] satisfies PageRoute[];
