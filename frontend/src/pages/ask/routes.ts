import { MessagesSquare } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../../routes";

export default [
  { path: "/ask", component: lazy(() => import("./Ask")), nav: { label: "Ask", icon: MessagesSquare, order: 30 } },
] satisfies PageRoute[];
