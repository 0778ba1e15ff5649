"""General kinds of failure. Each module has `leads(case, parent)`: first causes, or answers to a parent's "why?"."""
