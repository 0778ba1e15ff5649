import { Component, type ReactNode } from "react";
import { Problem } from "./States";

/** A page's script is fetched when it is first opened, which fails once the server is down or upgraded. */
export class PageBoundary extends Component<{ children: ReactNode }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError = () => ({ hasFailed: true });

  override render() {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <div className="state">
        <Problem
          error="This page could not be shown. The server may be down, or was upgraded since you opened Inquest."
          retry={() => location.reload()}
        />
      </div>
    );
  }
}
