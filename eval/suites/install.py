"""Inquest is installed from its wheel, from a git URL and as an image, and must then prove a fix."""

import tempfile
from pathlib import Path

from harness.options import Options, progress
from inquest.domain.evaluation import CaseRow, Figure, Measurement
from team import image, installing

TITLE = "Installing"

_WAYS = {
    "wheel": installing.from_wheel,
    "git-url": installing.from_git_url,
    "image": image.build_and_investigate,
    "compose": image.validate_compose,
}


def run(options: Options) -> Measurement:
    rows = []
    for name in options.select(_WAYS, quick=["wheel", "compose"]):
        progress(f"Trying {name}")
        with tempfile.TemporaryDirectory() as folder:
            rows.append(_WAYS[name](Path(folder)))
    working = Figure(
        name="Ways of installing that work",
        value=sum(not row.failures for row in rows),
        out_of=len(rows),
        target=len(rows),
        method="In a clean environment outside the checkout, on a three-commit project with a reproduction script.",
    )
    notes = [
        "The image is built on a Debian 12 base made with debootstrap, not on the public images that it names.",
        "The compose file is validated by `docker compose config`; it is not started.",
    ]
    footprint = [figure for row in rows if row.id == "wheel" for figure in _footprint(row)]
    return Measurement(figures=[working, *footprint], cases=rows, notes=notes)


def _footprint(wheel: CaseRow) -> list[Figure]:
    method = "The wheel without extras in a new environment, before any bytecode. The target is HolmesGPT's footprint."
    size, packages, seconds = (float(wheel.values[column] or 0) for column in ("MiB", "packages", "help seconds"))
    timing = "User and system time of the installed command, as the median of five runs."
    return [
        Figure(name="Size of the core install", value=size, unit="MiB", target=530, better="lower", method=method),
        Figure(name="Packages in the core install", value=packages, target=180, better="lower", method=method),
        Figure(name="CPU time of `inquest --help`", value=seconds, unit="s", target=0.5, better="lower", method=timing),
    ]
