import os
from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update

from inquest.domain.access import User
from inquest.domain.incident import Incident
from inquest.service import investigations, lifecycle, ownership
from inquest.service.caches import prune_caches
from inquest.service.context import Context
from inquest.service.hooks.retention import prune
from inquest.service.snapshot import restore_project, take_snapshot
from inquest.settings.config import Config
from inquest.settings.environment import Environment
from inquest.settings.project import Project
from inquest.settings.server import ServerSettings
from inquest.store.base import now
from inquest.store.tables.alerts import AlertRow
from inquest.store.tables.chat import ChatMessageRow
from inquest.store.tables.investigations import InvestigationRow
from tests.support.waiting import wait_until

USER = User(name="dev")
SLOW = Incident(description="Slow")


@pytest.fixture
def context(database, tmp_path):
    return Context(Config(environment=Environment(cache=tmp_path / "cache")), database)


def use_hooks(monkeypatch, **functions):
    modules = [SimpleNamespace(__name__=name, **{kind: function}) for name, (kind, function) in functions.items()]
    monkeypatch.setattr(lifecycle, "modules_of", lambda package: modules)


def test_a_lapsed_lease_requeues_the_run_until_too_many_processes_have_died(context):
    started = investigations.start(context, USER, SLOW, key="alert 1")
    assert investigations.start(context, USER, SLOW, key="alert 1") == started

    for _ in range(ownership.MAX_TAKEOVERS + 1):
        assert ownership.claim(context, started, ownership.new_owner())
        ownership.requeue_abandoned(context)
        assert not ownership.claim(context, started, ownership.new_owner())
        with context.database.write() as session:
            session.execute(update(InvestigationRow).values(lease_until=now() - timedelta(seconds=1)))
        ownership.requeue_abandoned(context)

    assert "processes died" in investigations.get(context, started).error
    investigations.retry(context, USER, started)
    assert investigations.get(context, started).status == "queued"


def test_hooks_hear_of_an_ending_once_though_one_of_them_fails(context, monkeypatch):
    heard = []
    use_hooks(
        monkeypatch,
        broken=("on_finished", lambda *_: 1 / 0),
        listening=("on_finished", lambda _, investigation: heard.append(investigation.status)),
    )
    started = investigations.start(context, USER, SLOW)
    lifecycle.announce(context, started)
    investigations.cancel(context, USER, started)

    assert lifecycle.unannounced(context) == [started]
    for _ in range(2):
        lifecycle.announce(context, started)
    assert (heard, lifecycle.unannounced(context)) == (["cancelled"], [])


def test_a_background_job_runs_on_one_server_and_moves_when_that_one_stops(context, monkeypatch):
    history = []

    def job(server, stop):
        history.append(f"{server.url} starts")
        stop.wait()
        history.append(f"{server.url} stops")

    use_hooks(monkeypatch, bot=("run_in_background", job))
    first = lifecycle.background_jobs(Context(context.config, context.database, "first"))
    first.__enter__()
    wait_until(lambda: history, "the first server's job")
    eager = Config(server=ServerSettings(lease_seconds=1))
    with lifecycle.background_jobs(Context(eager, context.database, "second")):
        first.__exit__(None, None, None)
        wait_until(lambda: len(history) >= 3, "the second server's job")
    assert history[:3] == ["first starts", "first stops", "second starts"]


def test_retention_removes_only_its_own_unused_caches(context):
    cache = context.config.environment.cache
    for name in ("environments/old", "environments/fresh", "another-program/old"):
        (cache / name / "lib").mkdir(parents=True)
        if name.endswith("old"):
            os.utime(cache / name, (0, 0))

    prune_caches(context.config, now())

    assert sorted(str(path.relative_to(cache)) for path in cache.glob("*/*")) == [
        "another-program/old",
        "environments/fresh",
    ]


def test_retention_removes_old_chat_messages_and_alerts_that_nothing_refers_to(context):
    old = now() - timedelta(days=100)
    with context.database.write() as session:
        for name, time, is_spent in [("spent", old, True), ("needed", old, False), ("recent", now(), True)]:
            session.add(ChatMessageRow(platform="slack", id=name, received_at=time, is_handled=is_spent))
            session.add(AlertRow(key=name, incident_key=None if is_spent else "incident", started_at=time, alert={}))

    prune(context, now())

    with context.database.read() as session:
        for names in (ChatMessageRow.id, AlertRow.key):
            assert set(session.scalars(select(names))) == {"needed", "recent"}


def test_a_snapshot_keeps_a_runs_sources_but_no_secret_and_yields_to_todays_settings(tmp_path):
    configured = Project(repo=tmp_path, db="postgresql://app:hunter2hunter2@db/shop", further_repos=[tmp_path])
    snapshot = take_snapshot(configured.model_copy(update={"logs": [tmp_path / "upload.log"]}))
    today = configured.model_copy(update={"further_repos": []})

    assert "hunter2" not in str(snapshot)
    restored = restore_project(Config(projects={"default": today}), snapshot)
    assert (restored.logs, restored.db, restored.further_repos) == ([tmp_path / "upload.log"], configured.db, [])
    assert restore_project(Config(), snapshot).repo == tmp_path


@pytest.mark.parametrize("today", [{}, {"default": Project(url="https://git.example/moved.git")}])
def test_remediation_settings_never_come_from_the_stored_run(tmp_path, today):
    snapshot = take_snapshot(Project(repo=tmp_path, remediation={"timeout": 1}))
    assert restore_project(Config(projects=today), snapshot).remediation == Project().remediation
