"""One module a suite. Each has a docstring, a `TITLE` and `run(options: Options) -> Measurement`."""
