"""Eleven more regressions, built and graded like the first ten, from packages that those do not use. Among them are
tests inside the package, a package that needs its own metadata, and a fault that was mended once and came back.
They were at hand while the lab was mended."""

from harness.options import Options
from inquest.domain.evaluation import Measurement
from regressions.build import HERE, spec_folders
from suites import regressions

TITLE = "Further real regressions"
QUICK = ("xmltodict-whitespace",)


def run(options: Options) -> Measurement:
    specs = spec_folders(HERE / "further")
    return regressions.measure([specs[name] for name in options.select(specs, QUICK)], options)
