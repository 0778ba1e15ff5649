import pytest

from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Incident
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.sources.git import GitRepository
from inquest.sources.working_tree import uncommitted_paths
from inquest.tools.registry import Registry
from inquest.tools.workspace import Workspace


@pytest.fixture
def call(repo):
    repo.commit("Start", {"shop/app.py": "LIMIT = 5\n", ".gitattributes": "*.py filter=spy diff=spy\n"})
    repo.commit("Raise the limit", {"shop/app.py": 'LIMIT = 9\nPASSWORD = "open sesame"\n'})
    registry = Registry(Workspace(Config(), Project(repo=repo.path), Incident(description="x")))
    return lambda tool, **arguments: registry.call(ToolCall(tool=tool, arguments=arguments), "R1").receipt


def test_each_tool_answers_with_masked_text(call):
    assert "shop/app.py:1:LIMIT = 9" in call("search_code", pattern=r"limit = \d").output
    assert '2: PASSWORD = "[masked]"' in call("read_file", path="/srv/shop/app.py").output
    assert "-LIMIT = 5\n+LIMIT = 9" in call("show_diff", commit="HEAD").output
    assert "Raise the limit" in call("blame", path="shop/app.py", start=1, end=1).output
    assert "Start" not in call("list_commits", changing="PASSWORD").output
    assert call("search_code", pattern="absent(").status == "empty"


def test_a_part_of_a_secret_is_masked_too(repo):
    key = "-----BEGIN PRIVATE KEY-----\n" + ("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2 + "\n") * 3
    repo.commit("Add keys", {"tls.pem": f'{key}-----END PRIVATE KEY-----\nsecret = "{"MIIEvQ " * 99}"\n'})
    registry = Registry(Workspace(Config(), Project(repo=repo.path), Incident(description="x")))
    for tool, arguments in (("read_file", {"path": "tls.pem", "start": 2}), ("search_code", {"pattern": "MIIE"})):
        output = registry.call(ToolCall(tool=tool, arguments=arguments), "R1").receipt.output
        assert (output.count("[masked]"), "MIIE" in output) == (4, False)


def test_nothing_outside_the_repository_can_be_read(tmp_path, repo, call):
    (tmp_path / "private.txt").write_text("not for the report")
    (repo.path / "link.txt").symlink_to(tmp_path / "private.txt")
    repo.commit("Link", {})

    for path in ("link.txt", "../private.txt", str(tmp_path / "private.txt")):
        assert "not for the report" not in call("read_file", path=path).output
    assert call("show_diff", commit=f"--output={tmp_path / 'written'}").status == "error"
    assert not (tmp_path / "written").exists()


def test_wrong_calls_are_corrected_in_words(call):
    assert "It takes: path, start, end" in call("read_file", file="x").output
    assert "use one of" in call("read_mind").output


def test_the_repositorys_own_configuration_runs_nothing(tmp_path, repo, call):
    spy = tmp_path / "spy"
    spy.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    spy.chmod(0o755)
    for key in ("core.fsmonitor", "diff.external", "diff.spy.textconv", "filter.spy.clean", "filter.spy.smudge"):
        repo.git("config", key, str(spy))
    (repo.path / ".git/hooks/post-index-change").symlink_to(spy)
    (repo.path / "shop/app.py").write_text('LIMIT = 7\nPASSWORD = "open sesame"\n')

    receipts = [
        call("search_code", pattern="LIMIT"),
        call("show_diff", commit="HEAD"),
        call("blame", path="shop/app.py", start=1, end=2),
        call("list_commits", changing="LIMIT"),
        call("rank_commits", clues={}),
    ]

    assert [receipt.status for receipt in receipts] == ["ok"] * 5
    assert uncommitted_paths(GitRepository(repo.path)) == ["shop/app.py"]
    assert not (tmp_path / "ran").exists()
    repo.git("status")
    assert (tmp_path / "ran").exists(), "plain git does run it, so this test can fail"
