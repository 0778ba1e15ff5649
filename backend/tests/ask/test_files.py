"""Data and playbooks as people save them, and the doors through which they are asked about."""

import csv
import json
import runpy
import sys
from datetime import date, time

import duckdb
import openpyxl
import pytest
from typer import Typer
from typer.testing import CliRunner

from conversations.stores import EXAMPLE, STORES
from inquest.cli.commands.ask import register
from inquest.domain.errors import BadInputError
from inquest.settings.project import Project
from tests.support.asking import Asker
from tests.support.model_server import ModelServer, calls

QUESTIONS = STORES.questions(0)[:2]
DOCS_SERVER = """
from pathlib import Path
from mcp.server import MCPServer

server = MCPServer("wiki")

@server.tool()
def page(path: str) -> str:
    return Path(path).read_text()

server.run()
"""


def bengaluru():
    with STORES.data.open(newline="") as file:
        header, *rows = csv.reader(file)
    return header, [row for row in rows if row[1] == "Bengaluru" and row[0] >= "2026-04-21"]


def as_workbook(path):
    (header, rows), workbook = bengaluru(), openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Export")
    for row in (["Weekly report"], [], [name.replace("_", " ").title() for name in header]):
        sheet.append(row)
    for day, city, store, hour, *numbers in rows:
        sheet.append([date.fromisoformat(day), city, store, time(int(hour)), *map(float, numbers)])
    sheet.append(["Total", None, None, None, 99999])
    workbook.save(path)


def as_german_csv(path):
    header, rows = bengaluru()
    lines = [
        header,
        *([f"{date.fromisoformat(day):%d.%m.%Y}", *(cell.replace(".", ",") for cell in rest)] for day, *rest in rows),
    ]
    path.write_text("\r\n".join(map(";".join, lines)), "utf-16")


def as_parquet(path):
    moment = "date + to_hours(hour) AS started"
    duckdb.connect().execute(f"COPY (SELECT {moment}, * EXCLUDE (date, hour) FROM '{STORES.data}') TO '{path}'")


@pytest.mark.parametrize(("name", "save"), [("Report (1).xlsx", as_workbook), ("2026 export.csv", as_german_csv)])
def test_spreadsheets_give_the_same_answers(tmp_path, name, save):
    save(tmp_path / name)
    for expected, turn in zip(STORES.turns, Asker(tmp_path / name, STORES.docs)(*QUESTIONS), strict=False):
        assert STORES.failures(expected, turn) == [], turn.answer


def test_a_check_that_does_not_fit_is_named_and_the_others_run(tmp_path):
    as_parquet(tmp_path / "hours.parquet")
    first, why = Asker(tmp_path / "hours.parquet", STORES.docs)(*QUESTIONS)
    assert STORES.failures(STORES.turns[0], first) == []
    assert "Demand spike: 08:00" in why.answer
    assert "Sustained pile-up (playbook.md:" in why.answer
    assert "could not be run" in why.answer


def test_hours_are_as_written(tmp_path):
    (tmp_path / "calls.csv").write_text("at,calls\n2025-01-01T22:00:00+05:30,7\n2025-01-01T16:00:00+05:30,2\n")
    assert Asker(tmp_path / "calls.csv")("calls at 22:00")[0].answer.endswith("calls 7.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"day,sales\n01/02/2025,3\n02/03/2025,4\n", "day or the month first"),
        (b"day,sales\n", "no rows"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0 old", "save it as a plain .xlsx"),
    ],
)
def test_what_cannot_be_read_names_its_cause(tmp_path, content, cause):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(BadInputError, match=cause):
        Asker(tmp_path / "data")


def test_the_example_is_what_its_generator_writes(tmp_path):
    runpy.run_path(EXAMPLE / "generate.py")["write"](tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text() == STORES.data.read_text()


def test_playbooks_come_from_an_mcp_server():
    server = {"command": [sys.executable, "-c", DOCS_SERVER], "allow": ["page"], "group": "docs", "timeout": 120}
    note = {"server": "wiki", "tool": "page", "arguments": {"path": str(STORES.docs)}}
    ask = Asker(STORES.data, project=Project(mcp={"wiki": server}, ask={"remote_docs": [note]}))
    assert STORES.failures(STORES.turns[1], ask(*QUESTIONS)[1]) == []
    with ModelServer(
        calls(("wiki__page", note["arguments"])), calls(("finish", {})), {"answer": "Over 110%."}
    ) as model:
        [turn] = ask("When is demand too high?", config=model.config())
    assert "110% of the forecast" in model.asked[-1].text
    assert turn.answer == "Over 110%."


def test_the_command_prints_the_contract():
    register(app := Typer())
    done = CliRunner().invoke(app, [*QUESTIONS, "--config", str(EXAMPLE / "inquest.toml"), "--json"])
    first, second = json.loads(done.stdout)["turns"]
    assert (first["question"], first["answered"]) == (QUESTIONS[0], True)
    assert "2026-04-22" in second["queries"][0]["sql"]
    assert second["queries"][0]["rows"][0]["orders"] == 1398


def test_a_conversation_about_uploads_over_http(open_api):
    api = open_api(take_work=False)
    assert "no data" in api.post("/ask", json={"question": "Why?"}).json()["detail"]
    uploads = [
        api.post("/uploads", params={"kind": "data", "name": file.name}, content=file.read_bytes()).json()["id"]
        for file in (STORES.data, STORES.docs)
    ]
    turns = []
    for question in QUESTIONS:
        turns.append(api.post("/ask", json={"question": question, "uploads": uploads, "earlier": turns}).json())
    assert "Demand spike: 08:00" in turns[1]["answer"]

    turns[1]["focus"]["scope"]["values"] = {"store": ["x' OR '1'='1"], 'no"such': ["y"]}
    assert not api.post("/ask", json={"question": "why?", "uploads": uploads, "earlier": turns}).json()["answered"]
