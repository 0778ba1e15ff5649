"""The benchmark results that this release was published with."""

from pathlib import Path

from inquest.domain.evaluation import SuiteResult

_IN_WHEEL = Path(__file__).with_name("results")
_RESULTS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "eval" / "results"


def published_results() -> list[SuiteResult]:
    return [SuiteResult.model_validate_json(file.read_bytes()) for file in sorted(_RESULTS.glob("*.json"))]
