"""The model's tests and fixes, tried in the real sandbox."""

import time
from types import SimpleNamespace

import pytest

from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Incident
from inquest.settings.config import Config
from inquest.tools.registry import Registry
from inquest.tools.workspace import Workspace
from tests.support.billing import FAULTY_LINE, REGRESSION_TEST, build_billing, investigate
from tests.support.model_server import ModelServer, by_step, calls
from tests.support.waiting import require_program


@pytest.fixture(autouse=True)
def sandbox():
    require_program("bwrap")


def replacing(line, path="prices.py", search=FAULTY_LINE):
    return {"edits": [{"path": path, "search": search, "replace": line}]}


NOTHING_TO_REPLAY = "ERROR billing: invoice failed with KeyError"
TEST = {"filename": "test_capitals.py", "source": REGRESSION_TEST, "error": "KeyError"}
CURE = replacing(FAULTY_LINE.replace('["plan"]', '["plan"].lower()'))
LOSES_THE_SEATS = replacing('    return RATES[account["plan"].casefold()]')
SWALLOWS = replacing(f"    try:\n    {FAULTY_LINE}\n    except KeyError:\n        return 25")


def test_the_models_test_finds_the_culprit_and_its_fix_keeps_the_feature(tmp_path):
    billing = build_billing(tmp_path, NOTHING_TO_REPLAY)
    experiment = "from prices import RATES; print(sorted(RATES))"
    script = by_step(
        explore=[calls(("run_experiment", {"script": experiment})), calls(("finish", {}))],
        reproduce=[
            TEST | {"source": REGRESSION_TEST.replace("from prices", "from pricing")},
            TEST,
        ],
        fix=[LOSES_THE_SEATS, {"show": ["test_basic"]}, CURE],
    )
    with ModelServer(script) as server:
        report, _ = investigate(billing.project, server.config(), use_lab=True)

    assert (report.root_cause.commit, report.root_cause.standing) == (billing.culprit, "reproduced")
    assert (report.reproduction.origin, report.fix.origin, report.rollback) == ("model", "model", None)
    assert '+    return RATES[account["plan"].lower()] * account.get("seats", 1)' in report.fix.patch
    assert [run.outcome for run in report.fix.proof.red + report.fix.proof.green] == ["failed"] * 3 + ["passed"] * 3
    assert "['basic', 'pro']" in server.asked_at("explore")[1].text
    assert "No module named 'pricing'" in server.asked_at("reproduce")[1].text
    first, retry, with_more_code = (asked.text for asked in server.asked_at("fix"))
    assert '+    return RATES[account["plan"].lower()]\n' in first
    assert "def test_seats():" in first
    assert "25 == 50" in retry
    assert "def test_basic():" in with_more_code
    assert "def test_basic():" not in retry


def test_swallowing_and_editing_tests_leave_only_the_rollback(tmp_path):
    billing = build_billing(tmp_path, NOTHING_TO_REPLAY)
    bends_a_test = {"edits": LOSES_THE_SEATS["edits"] + replacing("== 25", "tests/test_seats.py", "== 50")["edits"]}
    script = by_step(reproduce=TEST, fix=[bends_a_test, SWALLOWS])
    with ModelServer(script) as server:
        report, _ = investigate(billing.project, server.config(), use_lab=True)

    assert report.fix is None
    assert report.rollback.breaks == ["tests/test_seats.py::test_seats"]
    assert "tests/test_seats.py" in server.asked_at("fix")[1].text.partition('source="what happened"')[2]
    assert any("only swallows the error" in gap.why for gap in report.gaps)


def test_an_experiment_runs_at_any_revision_and_leaves_no_trace(tmp_path):
    billing = build_billing(tmp_path)
    script = "import prices; open('note', 'w'); print(prices.monthly_price({'plan': 'Pro'}))"
    with Workspace(Config(), billing.project, Incident(description="?")) as workspace:
        today, before, nowhere = (
            Registry(workspace).call(ToolCall(tool="run_experiment", arguments={"script": script, **at}), "R1").receipt
            for at in ({}, {"revision": f"{billing.culprit}^"}, {"revision": "--all"})
        )
    assert "KeyError: 'Pro'" in today.output
    assert before.output.endswith("status 0\n25")
    assert nowhere.status == "error"
    assert not (billing.project.repo / "note").exists()


@pytest.mark.parametrize("trouble", [None, "CRITICAL billing: worker was killed: out of memory (OOMKilled)"])
def test_an_expectation_that_no_revision_meets_reproduces_nothing(trouble, tmp_path):
    project = build_billing(tmp_path, trouble).project
    wishful = {"source": REGRESSION_TEST.replace('"Pro"', '"pro"').replace("25", "999")}
    with ModelServer(by_step(reproduce=wishful)) as server:
        report, _ = investigate(project, server.config(), "Things look odd.", use_lab=True)
    alone, _ = investigate(project, description="Things look odd.")
    assert server.asked_at("reproduce")
    assert (report.outcome, report.headline, report.reproduction) == (alone.outcome, alone.headline, None)


def test_an_experiment_cannot_print_its_own_evidence(tmp_path):
    script = "print('the ledger' + ' is corrupt'); print('shard_seven lost rows')"
    support = [{"receipt": "R3", "quote": "the ledger is corrupt"}]
    causes = [{"claim": claim, "support": support} for claim in ("The ledger is corrupt.", "shard_seven is corrupt.")]
    steps = by_step(
        explore=[calls(("run_experiment", {"script": script})), calls(("finish", {}))],
        hypothesize=[{"hypotheses": causes}, {"hypotheses": []}],
    )
    with ModelServer(steps) as server:
        report, _ = investigate(build_billing(tmp_path, NOTHING_TO_REPLAY).project, server.config(), use_lab=True)
    assert "corrupt" not in report.headline
    assert [h.claim for h in report.hypotheses if h.origin == "model"] == ["The ledger is corrupt."]


def test_a_slow_model_does_not_cost_the_lab(tmp_path, monkeypatch):
    waited = []
    clock = SimpleNamespace(time=lambda: time.time() + sum(waited), monotonic=lambda: time.monotonic() + sum(waited))
    for module in ("agent.run", "llm.connection"):
        monkeypatch.setattr(f"inquest.{module}.time", clock)
    billing = build_billing(tmp_path, NOTHING_TO_REPLAY)
    billing.project.repro = tmp_path / "test_capitals.py"
    billing.project.repro.write_text(REGRESSION_TEST)
    with ModelServer(by_step(plan=lambda asked: waited.append(4000) or {"steps": []})) as server:
        report, _ = investigate(billing.project, server.config(), use_lab=True)
    assert "Out of time" in [gap.what for gap in report.gaps]
    assert report.bisection.culprit == billing.culprit
