"""Whole investigations, one after another."""

from datetime import timedelta

import pytest

from inquest.domain.incident import Incident
from inquest.domain.knowledge import Note
from inquest.knowledge.recall import Situation, fitting_notes
from inquest.service import memory, notes
from inquest.service.context import open_context
from inquest.settings.config import load_config
from inquest.sources.git import run_git
from tests.support.billing import DESCRIPTION, START, build_billing
from tests.support.investigating import ENGINEER, ONSET, investigate
from tests.support.model_server import ModelServer, by_step
from tests.support.recurrences import confirm, investigate_logs, timeouts

GATEWAY = timeouts("gateway.example.com")
FIREWALL = "The egress firewall drops new connections while it reloads its rules"


def recalled(report):
    return [hypothesis for hypothesis in report.hypotheses if hypothesis.origin == "memory"]


def test_only_a_confirmed_cause_helps_with_a_recurrence(tmp_path):
    first = investigate_logs(tmp_path, *GATEWAY)
    unconfirmed = investigate_logs(tmp_path, *GATEWAY)
    assert [(past.id, past.confirmed) for past in unconfirmed.related] == [(first.id, False)]
    assert (unconfirmed.confidence, recalled(unconfirmed)) == (first.confidence, [])

    confirm(first)
    again = investigate_logs(tmp_path, *GATEWAY, description="People cannot pay")
    assert [hypothesis.verdict for hypothesis in recalled(again)] == ["supported"]
    assert again.root_cause.summary == first.root_cause.summary
    assert (again.confidence.terms.h, again.confidence.score > first.confidence.score) == (1, True)
    assert again.usage.tool_calls < first.usage.tool_calls

    blind = investigate_logs(tmp_path, *GATEWAY, use_memory=False)
    assert (blind.related, blind.confidence) == ([], first.confidence)

    with open_context(load_config()) as context:
        memory.reject(context, ENGINEER, first.id)
    assert first.id not in [past.id for past in investigate_logs(tmp_path, *GATEWAY).related]


def test_a_correction_is_given_for_a_recurrence_and_ruled_out_for_look_alikes(tmp_path):
    confirm(investigate_logs(tmp_path, *GATEWAY), cause=FIREWALL, fix="Pin the rules.")

    with ModelServer(by_step()) as server:
        again = investigate_logs(tmp_path, *GATEWAY, config=server.config())
    assert FIREWALL in again.root_cause.summary
    assert "Pin the rules." in again.next_steps
    assert server.asked
    assert not server.asked_at("explore")

    full_disk = "ERROR checkout: cannot write /var/lib/orders/journal: No space left on device"
    for trouble, cause in ((timeouts("ledger.example.com"), "ledger.example.com"), ((full_disk, *GATEWAY[1:]), "disk")):
        report = investigate_logs(tmp_path, *trouble)
        assert [hypothesis.verdict for hypothesis in recalled(report)] == ["refuted"]
        assert (cause in report.root_cause.summary, report.confidence.terms.h) == (True, 0)

    assert investigate_logs(tmp_path).root_cause is None


def test_the_same_error_from_another_commit_is_not_blamed_on_the_old_one(tmp_path):
    incident = Incident(description=DESCRIPTION, use_lab=False)
    billing = build_billing(tmp_path)
    confirm(investigate(incident, **dict(billing.project)))
    run_git(billing.project.repo, "checkout", "-q", billing.culprit)
    when = {"GIT_COMMITTER_DATE": (START - timedelta(minutes=5)).isoformat()}
    amend = ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--amend", "-m", "Charge per seat"]
    run_git(billing.project.repo, *amend, variables=when)

    report = investigate(incident, **dict(billing.project))

    assert report.root_cause.commit == report.revision != billing.culprit
    assert [hypothesis.verdict for hypothesis in recalled(report)] == ["refuted"]
    assert report.confidence.terms.h == 0


def test_notes_runbooks_and_postmortems_are_cited_for_their_symptom(tmp_path):
    docs = tmp_path / "docs"
    docs.mkdir()
    advice = "A charge request to gateway.example.com that timed out means that the provider is degraded."
    (docs / "runbook.md").write_text(
        f"# Gateway\nOwned by payments. {advice}\n\n# Search\nRebuild it if orders fail.\n"
    )
    (docs / "incident-7.md").write_text(
        "# Slow charges\n## Impact\nEach charge request to gateway.example.com timed out.\n"
        "## Root cause\nThe upstream gateway.example.com times out. It was overloaded.\n"
    )
    with open_context(load_config()) as context:
        notes.add(context, ENGINEER, None, "Charge requests time out at 14:00 because the gateway settles")
        notes.add(context, ENGINEER, None, "Search is slow because of the crawler")

    report = investigate_logs(tmp_path, *GATEWAY, docs=[docs])

    assert advice in [item.quote for item in report.evidence if item.id in report.root_cause.evidence]
    quotes = " ".join(item.quote for item in report.evidence)
    assert ("the gateway settles" in quotes, "crawler" in quotes, "Rebuild" in quotes) == (True, False, False)
    assert ([past.title for past in report.related], report.confidence.terms.h) == (["Slow charges"], 1)
    assert (report.dropped, "settles" in report.root_cause.summary) == ([], False)


@pytest.mark.parametrize(
    ("text", "service", "applies"),
    [
        ("CPU is high at 21:00 because of the campaign", None, True),
        ("CPU is high at 9:30 pm because of the campaign", "shop", True),
        ("CPU is high from 18:00 to 02:00", None, True),
        ("CPU is high at 09:00 because of the campaign", None, False),
        ("CPU is high because of the campaign", "ledger", False),
        ("Mail is late because of the CPU limit", None, False),
    ],
)
def test_a_note_applies_to_its_subject_service_and_hour(text, service, applies):
    note = Note(id="1", project="default", text=text, service=service, author="engineer", updated_at=ONSET)
    now = Situation("CPU at 95%", service="shop", onset=ONSET + timedelta(hours=7, minutes=10))

    assert bool(fitting_notes(now, [note])) == applies
