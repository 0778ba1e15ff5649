"""Whether search finds the passage that answers a question, and how fast it is on a large index."""

import csv
import sysconfig
import tempfile
from contextlib import closing
from pathlib import Path

from harness.options import Options, progress
from inquest.domain.evaluation import CaseRow, Figure, Measurement
from inquest.domain.knowledge import Passage
from inquest.knowledge.chunking import TITLE_SEPARATOR
from inquest.knowledge.embedders import load_embedder
from inquest.knowledge.indexing import refresh
from inquest.knowledge.search import passages, search
from inquest.knowledge.shelves import docs_shelves
from inquest.knowledge.vectors import best_by_meaning, embed_missing
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.store.schema import open_database
from suites._large_index import CHUNKS, query_milliseconds, stores

TITLE = "Retrieval"

DATA = Path(__file__).parents[1] / "retrieval"
_MODULES = "shutil tempfile queue sched smtplib heapq secrets textwrap fnmatch logging/handlers".split()
_DEPTH = 5
_METHODS = ("hybrid", "full-text", "vectors")
_QUESTION_SETS = ("tuning", "held-out")


def run(options: Options) -> Measurement:
    parts = options.select(["recall", "speed"], quick=["recall"])
    measurement = Measurement(
        figures=[],
        notes=[
            "The questions, their labels and the runbooks are model-written, by one author. The code is ten modules of "
            "Python's standard library. No model reranks. Search was adjusted on the tuning questions; the held-out "
            "ones were written afterwards, on the same corpus.",
            "The large index is synthetic: words drawn by Zipf's law, and 384-dimensional vectors scattered around "
            "2,000 centres. Its time includes embedding the query with the real model, on a warm process.",
        ],
    )
    with tempfile.TemporaryDirectory() as folder, stores(Path(folder)) as new_store:
        for name, config in new_store.items():
            if "recall" in parts:
                _measure_recall(name, config(), measurement)
            if "speed" in parts:
                progress(f"Timing {CHUNKS:,} chunks on {name}")
                times = sorted(query_milliseconds(config()))
                measurement.figures += [
                    Figure(
                        name=f"Hybrid query at {CHUNKS:,} chunks, {name}, {label}",
                        value=round(times[int(share * len(times))]),
                        unit="ms",
                        target=200,
                        better="lower",
                        method=f"Wall time of {len(times)} queries of three to eight words, common ones included.",
                    )
                    for label, share in (("median", 0.5), ("95th percentile", 0.95))
                ]
    return measurement


def _measure_recall(store: str, config: Config, measurement: Measurement) -> None:
    progress(f"Indexing the corpus on {store}")
    library = Path(sysconfig.get_path("stdlib"))
    shelves = docs_shelves(Project(docs=[DATA / "docs", *(library / f"{name}.py" for name in _MODULES)]))
    collections, embedder = [shelf.collection for shelf in shelves], load_embedder(config)
    with closing(open_database(config.environment)) as database:
        refresh(database, shelves)
        size = embed_missing(database, embedder)

        def row_for(label: dict[str, str]) -> CaseRow:
            question = label["question"]
            rankings = (
                search(database, shelves, question, embedder, _DEPTH).passages,
                search(database, shelves, question, None, _DEPTH).passages,
                passages(database, shelves, best_by_meaning(database, embedder, collections, question, _DEPTH)),
            )
            hits = [any(_answers(passage, label) for passage in ranking) for ranking in rankings]
            return CaseRow(id=f"{store}: {question}", values=dict(zip(_METHODS, hits, strict=True)))

        for name in _QUESTION_SETS:
            lines = (DATA / f"{name}.tsv").read_text("utf-8").splitlines()
            rows = [row_for(label) for label in csv.DictReader(lines, delimiter="\t")]
            measurement.cases += [row for row in rows if not all(row.values.values())]
            measurement.figures += [
                Figure(
                    name=f"Recall@{_DEPTH}, {name} questions, {method}, {store}",
                    value=sum(bool(row.values[method]) for row in rows),
                    out_of=len(rows),
                    target=0.9 * len(rows) if method == "hybrid" else None,
                    method=f"The labelled section or definition is among the first {_DEPTH} of {size} chunks.",
                )
                for method in _METHODS
            ]


def _answers(passage: Passage, label: dict[str, str]) -> bool:
    """A class is answered by any of its methods."""
    name = passage.title.rpartition(TITLE_SEPARATOR)[2]
    return Path(passage.path).name == label["file"] and f"{name}.".startswith(f"{label['title']}.")
