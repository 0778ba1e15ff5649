"""Real regressions of published Python packages. Only the specs are kept here; the packages' code is downloaded."""
