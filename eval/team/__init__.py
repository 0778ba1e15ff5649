"""The experiments of the `team` and `install` suites."""
