"""One module per group of routes, each with a `router` that is served under /api."""
