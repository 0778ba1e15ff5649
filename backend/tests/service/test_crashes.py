"""Real processes, ended while a model call is under way."""

import json

import pytest

from tests.support.broken_shop import DESCRIPTION
from tests.support.held_model import HeldModel
from tests.support.postgres import PostgresServer
from tests.support.server import InquestProcess, run_inquest
from tests.support.waiting import wait_until


@pytest.fixture
def model():
    with HeldModel(hold_after=1) as server:
        yield server


def assert_whole(events, model):
    assert [stored["id"] for stored in events] == list(range(1, len(events) + 1))
    assert [stored["event"]["type"] for stored in events].count("report") == 1
    assert events[-1]["event"]["status"] == "done"
    assert model.repeats == 0


def test_a_killed_server_resumes_its_run_when_it_is_started_again(serve, broken_shop, model):
    first = serve("--logs", broken_shop.log, env=model.environment)
    started = first.start(DESCRIPTION)
    wait_until(lambda: model.held, "a model call")
    first.kill()
    model.release()

    second = serve(env=model.environment)
    assert_whole(list(second.events(started)), model)
    assert second.finished(started)["report"]["evidence"]
    assert second.stop() == 0
    logged = [json.loads(line) for line in second.output.splitlines()[1:] if line.startswith("{")]
    assert any(entry.get("investigation") == started for entry in logged)


def test_the_same_command_after_a_kill_goes_on_with_the_same_run(broken_shop, model, inquest_home):
    command = ["investigate", DESCRIPTION, "--logs", broken_shop.log, "--json"]
    with InquestProcess(*command, home=inquest_home, env=model.environment) as first:
        started = first.wait_for_output(r"Investigation (\w+)\n")[1]
        wait_until(lambda: model.held, "a model call")
        first.kill()
    model.release()

    second = run_inquest(*command, env=model.environment)

    assert (second.returncode, json.loads(second.stdout)["id"], model.repeats) == (0, started, 0)


def test_a_run_outlives_its_worker_and_a_restart_of_the_database(serve, broken_shop, model, inquest_home):
    inquest_home.mkdir()
    settings = f"[server]\nlease_seconds = 6\nshutdown_seconds = 0\n{broken_shop.toml(lab=False)}"
    (inquest_home / "inquest.toml").write_text(settings)
    with PostgresServer() as postgres:
        env = {**model.environment, "INQUEST_DATABASE_URL": postgres.create_database()}
        with InquestProcess("worker", home=inquest_home, env=env) as first:
            server = serve("--no-work", env=env)
            started = server.start(DESCRIPTION)
            stream = server.events(started)
            events = [next(stream)]
            wait_until(lambda: model.held, "the first worker's model call")
            first.kill()
        with InquestProcess("worker", home=inquest_home, env=env) as second:
            wait_until(lambda: len(model.held) > 1, "the second worker's model call")
            postgres.stop()
            assert [server.api.head(path).status_code for path in ("/health", "/ready")] == [200, 503]
            model.release(callers_live=True)
            postgres.start()
            assert_whole([*events, *stream], model)
            assert second.stop() == 0
        server.stop()
