"""How well `inquest logs` groups raw lines, and what it costs beside Drain3 in the same run.

Accuracy needs Loghub's labelled samples: `--cases` names a folder that holds `NAME.log` and `NAME.labels.csv`
(columns `line` and `event_id`), itself or in `loghub/`. Speed and memory are measured on seeded synthetic logs.
"""

import csv
import json
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import mean

from harness.options import Options, progress
from harness.running import INQUEST
from inquest.domain.errors import BadInputError
from inquest.domain.evaluation import CaseRow, Figure, Measurement
from logs.corpus import write_log
from logs.measuring import Cost, drain3, measure

TITLE = "Logs"

_STYLES = {"text": "text lines", "json": "JSON lines", "varying": "lines whose words mostly vary"}
_SCALED_STYLES = ("text", "varying")
# Drain3 gets ever slower on these, and would need hours for all. Giving it fewer only favours it.
_PEER_LINES = {"varying": 30_000}


def run(options: Options) -> Measurement:
    parts = ["accuracy", *(f"speed-{style}" for style in _STYLES), *(f"scale-{style}" for style in _SCALED_STYLES)]
    chosen = options.select(parts, quick=parts[:2])
    result = Measurement(figures=[])
    if "accuracy" in chosen and options.cases:
        _measure_accuracy(options.cases, result)
    elif "accuracy" in chosen:
        result.notes.append("Accuracy was not measured: it needs Loghub's samples, named with --cases.")
    lines = 100_000 if options.quick else 1_000_000
    for style in _STYLES:
        if f"speed-{style}" in chosen or f"scale-{style}" in chosen:
            _measure_cost(style, lines, chosen, result)
    return result


def grouping_accuracy(found: Mapping[int, str], labelled: Mapping[int, str]) -> float:
    """The share of lines whose group holds exactly the lines that their label does."""
    right = _groups(found) & _groups(labelled)
    return sum(map(len, right)) / len(labelled)


def _groups(group_of_line: Mapping[int, str]) -> set[frozenset[int]]:
    lines = defaultdict(set)
    for line, group in group_of_line.items():
        lines[group].add(line)
    return set(map(frozenset, lines.values()))


def _measure_accuracy(folder: Path, result: Measurement) -> None:
    label_files = sorted(folder.rglob("*.labels.csv"))
    if not label_files:
        raise BadInputError(f"{folder} holds no NAME.labels.csv; name the folder of Loghub's samples.")
    ours, theirs = [], []
    for label_file in label_files:
        log = label_file.with_name(label_file.name.replace(".labels.csv", ".log"))
        rows = csv.DictReader(label_file.read_text(encoding="utf-8").splitlines())
        labelled = {int(row["line"]): row["event_id"] for row in rows}
        records = map(json.loads, measure([INQUEST, "logs", log, "--records"]).output.splitlines())
        ours.append(grouping_accuracy({record["line"]: record["template"] for record in records}, labelled))
        theirs.append(grouping_accuracy(dict(enumerate(drain3(log, "groups").output.split(), 1)), labelled))
        result.cases.append(
            CaseRow(id=log.stem, values={"Inquest": round(ours[-1], 3), "Drain3": round(theirs[-1], 3)})
        )
    method = f"Mean over {len(ours)} Loghub samples of the share of raw lines grouped exactly as labelled."
    result.figures += [
        Figure(name="Grouping accuracy", value=mean(ours), target=0.8, method=method),
        Figure(name="Grouping accuracy of Drain3", value=mean(theirs), method="The same, with its default settings."),
    ]
    result.notes.append(
        "The labels are Loghub's. These samples were in view while the grouping rules were written, so expect "
        "less on other systems."
    )


def _measure_cost(style: str, lines: int, chosen: list[str], result: Measurement) -> None:
    with tempfile.TemporaryDirectory(prefix="inquest-eval-") as folder:
        log, what = Path(folder) / "synthetic.log", _STYLES[style]
        ours = _read_synthetic(log, style, lines)
        if f"speed-{style}" in chosen:
            peer_lines = min(lines, _PEER_LINES.get(style, lines))
            if peer_lines < lines:
                write_log(log, style, peer_lines)
            our_speed, peer_speed = lines / ours.cpu_seconds, peer_lines / drain3(log).cpu_seconds
            method = (
                f"{our_speed:,.0f} lines per CPU-second on {lines:,} synthetic lines, against Drain3's "
                f"{peer_speed:,.0f} on {peer_lines:,}; whole process."
            )
            ratio = our_speed / peer_speed
            result.figures.append(
                Figure(name=f"Speed over Drain3, {what}", value=ratio, unit="×", target=5, method=method)
            )
        if f"scale-{style}" in chosen:
            large = _read_synthetic(log, style, 10 * lines)
            result.figures += [
                Figure(
                    name=f"Peak memory, {what}",
                    value=large.peak_mib,
                    unit="MiB",
                    target=1024,
                    better="lower",
                    method=f"Largest resident size on {10 * lines:,} synthetic lines.",
                ),
                Figure(
                    name=f"Time for ten times the {what}",
                    value=large.cpu_seconds / ours.cpu_seconds,
                    unit="×",
                    target=12,
                    better="lower",
                    method=f"{large.cpu_seconds:.1f} against {ours.cpu_seconds:.1f} CPU-seconds; 10 is linear.",
                ),
            ]


def _read_synthetic(log: Path, style: str, lines: int) -> Cost:
    progress(f"logs: {lines:,} {_STYLES[style]}")
    write_log(log, style, lines)
    cost = measure([INQUEST, "logs", log, "--json"])
    if json.loads(cost.output)["records"] != lines:
        raise BadInputError(f"inquest logs did not find {lines:,} records, so its speed means nothing.")
    return cost
