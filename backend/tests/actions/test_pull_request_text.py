import re

from markdown_it import MarkdownIt

from inquest.domain.evidence import Evidence
from inquest.domain.lab import Patch, Proof
from inquest.domain.report import Report, RootCause
from inquest.reports.pull_request import pull_request_body, pull_request_title


def written(text, kind="fix", count=1):
    evidence = [Evidence(id=f"E{n}", claim=text, quote=text, receipt="R1", how_to_see="") for n in range(count)]
    cause = RootCause(summary=text, standing="reproduced", evidence=[item.id for item in evidence])
    report = Report(id="abc", description=text, revision="f" * 40, outcome="root_cause", root_cause=cause)
    report.evidence = evidence
    proof = Proof(base="f" * 40, test_path=text)
    patch = Patch(kind=kind, patch="", proof=proof, breaks=[text] * count, warnings=[text] * count)
    return pull_request_title(report, patch), pull_request_body(report, patch)


def test_text_from_logs_mentions_nobody_closes_nothing_and_is_no_markup():
    text = "@acme/oncall fixes #12 GH-13 www.example.com\n```\n# Big <img src=x> ![a](https://example.com/a.png)"
    title, body = written(text)

    parts = [part for block in MarkdownIt().parse(body) for part in block.children or []]
    assert not {"image", "link_open", "html_inline"} & {part.type for part in parts}
    prose = " ".join([title, *(part.content for part in parts if part.type == "text")])
    assert "acme/oncall" in prose
    assert not re.search(r"@\w|#\d|GH-\d|://|www\.", prose)


def test_a_rollback_is_titled_as_one():
    title, body = written("Orders fail.", "rollback")
    assert title == "Rollback: Orders fail"
    assert body.startswith("**This is a rollback, not a fix.**")


def test_the_worst_text_fits_githubs_limits():
    title, body = written("`" * 100_000, count=50)
    assert (len(title) <= 256, len(body) < 65_536) == (True, True)
    assert MarkdownIt().parse(body)[-2].content.startswith("Proposed by Inquest")
