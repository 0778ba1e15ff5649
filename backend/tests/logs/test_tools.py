import json

import pytest

from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Incident
from inquest.domain.logs import LogRecord, LogSurvey
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.tools.logs import log_index
from inquest.tools.registry import Registry
from inquest.tools.workspace import Workspace
from tests.support.logs import Timeline, minute
from tests.support.server import run_inquest

SECRET = "hunter2hunter2"


@pytest.fixture
def log(tmp_path):
    day = Timeline().add(200, "order stored", service="api")
    day.add(30, f"db refused password={SECRET}", start=120, level="error", service="api", api_key=SECRET, user="bob")
    return day.write(tmp_path / "app.log")


@pytest.fixture
def workspace(log):
    with Workspace(Config(), Project(logs=[log]), Incident(description="orders fail")) as opened:
        yield opened


def call(workspace, tool, **arguments):
    return Registry(workspace).call(ToolCall(tool=tool, arguments=arguments), "R1")


def test_the_summary_is_quotable_and_holds_no_secret(workspace):
    answer = call(workspace, "summarise_logs")
    [pattern] = LogSurvey.model_validate(answer.data).patterns
    assert pattern.quote in answer.receipt.output.split("\n")
    assert pattern.values["user"] == {"bob": 30}
    assert SECRET not in answer.model_dump_json()


def test_search_filters_and_pages(workspace, log):
    receipt = call(workspace, "search_logs", pattern="REFUSED|stored", level="warning", limit=5, offset=10).receipt
    summary, *lines = receipt.output.split("\n")
    assert (summary, len(lines)) == ("Records 11 to 15 of 30 that match", 5)
    assert all(line.startswith(f"{log}:") for line in lines)
    assert call(workspace, "search_logs", pattern="refused", until=minute(100).isoformat()).receipt.status == "empty"
    assert call(workspace, "search_logs", service="billing").receipt.status == "empty"


@pytest.mark.parametrize("pattern", ["(", "(a+)+$"])
def test_a_bad_pattern_is_explained(workspace, pattern):
    receipt = call(workspace, "search_logs", pattern=pattern).receipt
    assert (receipt.status, receipt.output[:11]) == ("error", "The pattern")


def test_live_records_join_the_files(workspace):
    index = log_index(workspace)
    [known] = index.search("stored", limit=1)[1]
    index.add_records("Loki", [LogRecord("Loki", 1, "order stored", time=minute(-5), level="info", service="web")])
    first = next(index.records(known.template))
    assert (first.source, index.coverage()[-1].services) == ("Loki", ["web"])


def test_the_command_prints_templates_and_records(log):
    printed = json.loads(run_inquest("logs", log, "--json").stdout)
    records = [
        json.loads(line) for line in run_inquest("logs", "-", "--records", input=log.read_text()).stdout.splitlines()
    ]
    assert (printed["records"], [template["count"] for template in printed["templates"]]) == (230, [200, 30])
    assert [record["line"] for record in records] == list(range(1, 231))
    assert {record["template"] for record in records} == {template["id"] for template in printed["templates"]}
    assert SECRET not in json.dumps([printed, records])


def test_the_command_refuses_a_binary_file_in_one_line(tmp_path):
    (tmp_path / "core").write_bytes(bytes(range(256)) * 9)
    done = run_inquest("logs", tmp_path / "core")
    assert (done.returncode, done.stderr.count("\n"), "binary" in done.stderr) == (2, 1, True)
