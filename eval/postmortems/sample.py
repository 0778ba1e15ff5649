"""Regenerates the sample postmortem of the docs: `cd eval && ../.venv/bin/python -m postmortems.sample`."""

import json
import sys
import tempfile
from pathlib import Path

from harness.publishing import ROOT
from harness.running import run_inquest
from postmortems.incidents import load_incidents

_REPRO = 'from pricing import total\n\nassert total({"prices": [3, 4]}) == 7\n'


def main() -> None:
    incident = load_incidents()["release"]
    account = f"{incident.accounts['true-account'][0]}. On-call was paged at 14:32. How many customers were affected?"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        incident.build(folder)
        (folder / "repro.py").write_text(_REPRO)
        sources = ["--logs", "checkout.log", "--repo", "repo", "--repro", "repro.py", "--python", sys.executable]
        finished = run_inquest(["postmortem", account, *sources, "--json"], folder)
    if finished.error:
        sys.exit(finished.error)
    markdown = json.loads(finished.output)["markdown"].replace(f"{folder}/", "")
    (ROOT / "docs/examples/postmortem.md").write_text(markdown)


if __name__ == "__main__":
    main()
