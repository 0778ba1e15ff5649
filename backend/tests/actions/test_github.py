"""The GitHub client, against a fake whose every request and reply is held to GitHub's OpenAPI description."""

import time

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from inquest.actions.branch import create_branch
from inquest.actions.pull_request import open_pull_request
from inquest.actions.staging import branch_name
from inquest.domain.actions import Offer
from inquest.domain.errors import InquestError
from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Incident
from inquest.domain.masking import mask
from inquest.service.checks.actions import check_project
from inquest.settings.config import Config
from inquest.settings.github import GitHubSettings
from inquest.settings.project import Project
from inquest.sources.git import GitRepository
from inquest.tools.registry import Registry
from inquest.tools.workspace import Workspace
from tests.support.github import INSTALLATION_TOKEN, TOKEN, FakeGitHub, invalid, refusal
from tests.support.github_contract import Operation
from tests.support.http import Reply, Request


@pytest.fixture
def offer(repo):
    """A patch that edits a script, deletes a file, and adds one that is not UTF-8 and one with an unusual name."""
    repo.commit("Start", {"run.sh": "exit 1\n", "old.txt": "old\n", "kept.txt": "kept\n"})
    (repo.path / "run.sh").chmod(0o755)
    base = repo.commit("Make it executable", {})
    (repo.path / "logo.bin").write_bytes(b"\xff\0\xfe")
    repo.commit("The change", {"run.sh": "exit 0\n", "old.txt": None, "tests/größe test.py": "assert True\n"})
    patch = repo.git("diff", "--binary", base, "HEAD") + "\n\n"
    repo.wanted_tree = repo.git("rev-parse", "HEAD^{tree}")
    repo.git("reset", "-q", "--hard", base)
    where = {"repository": "acme/shop", "base_branch": "main", "base": base}
    return Offer(kind="pull_request", digest="ab" * 32, title="Fix: it", body="Why.", patch=patch, **where)


@pytest.fixture
def github(tmp_path, repo, offer, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with FakeGitHub(tmp_path / "github", repo.path) as fake:
        yield fake


@pytest.fixture
def propose(github, repo, offer):
    def open_it(**settings):
        return open_pull_request(GitHubSettings(**github.settings, **settings), GitRepository(repo.path), offer)

    return open_it


def files_under(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_pull_request_holds_exactly_the_offer_and_the_checkout_is_untouched(github, repo, offer, propose):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("prune")
    before = files_under(repo.path)

    result = propose()

    [pull] = github.pulls
    assert (pull["title"], pull["body"], pull["draft"], pull["base"]["ref"]) == (offer.title, offer.body, True, "main")
    assert github.git("log", "-1", "--format=%T %P", pull["head"]["ref"]) == f"{repo.wanted_tree} {offer.base}"
    assert result.url == pull["html_url"]
    assert files_under(repo.path) == before
    writes = github.writes
    assert (propose().url, github.writes) == (result.url, writes)


@pytest.mark.parametrize("operation", ["create_ref", "create_pull"])
def test_a_lost_reply_makes_no_duplicate(github, propose, operation):
    github.lose_reply_of.add(operation)
    assert propose().succeeded
    assert len(github.pulls) == len(github.git("branch", "--list", "inquest/*").split()) == 1


def test_a_pull_request_that_appeared_meanwhile_is_taken_for_ours(github, propose):
    first = propose()
    github.instead["pulls"] = [Reply([])]
    assert (propose().url, len(github.pulls)) == (first.url, 1)


def test_a_branch_with_other_content_is_never_moved(github, offer, propose):
    github.git("branch", branch_name(offer), "main")
    with pytest.raises(InquestError, match="holds other changes"):
        propose()
    assert (github.git("rev-parse", branch_name(offer)), github.pulls) == (offer.base, [])


def test_without_drafts_an_ordinary_pull_request_needs_a_setting(github, propose):
    github.has_drafts = False
    with pytest.raises(InquestError, match="allow_non_draft"):
        propose()
    assert "has no drafts" in propose(allow_non_draft=True).summary
    assert [pull["draft"] for pull in github.pulls] == [False]


@pytest.mark.parametrize(
    "limit",
    [
        refusal(403, "You have exceeded a secondary rate limit.", retry_after=0),
        refusal(429, "Too Many Requests", retry_after=0),
        refusal(403, "API rate limit exceeded", x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) - 5),
    ],
    ids=["secondary", "429", "primary"],
)
def test_a_rate_limit_that_ends_soon_is_waited_out(github, propose, limit):
    github.instead["create_commit"] = [limit]
    assert propose().succeeded
    assert (len(github.pulls), github.instead["create_commit"]) == (1, [])


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (refusal(403, "API rate limit exceeded", x_ratelimit_remaining=0, x_ratelimit_reset=2**32), "try again in"),
        (refusal(403, "Resource not accessible", x_accepted_github_permissions="pull_requests=write"), "grant pull_r"),
        (invalid("No commits between main and it"), "No commits between"),
        (refusal(422, "Validation Failed", {"field": "head", "code": "invalid"}), "head is invalid"),
    ],
    ids=["long limit", "permission", "nothing to merge", "bad head"],
)
def test_a_refusal_is_one_line_and_is_not_tried_again(github, propose, reply, said):
    github.instead["create_pull"] = [reply]
    with pytest.raises(InquestError, match=f"{said}.*is on GitHub, and approving again goes on"):
        propose()
    assert github.pulls == []


def test_a_base_that_moved_on_keeps_the_proven_commit_as_the_parent(github, offer, propose):
    github.git("update-ref", "refs/heads/main", github.git("commit-tree", "-p", "main", "main^{tree}"))
    assert "main has moved on" in propose().summary
    assert github.git("rev-parse", f"{branch_name(offer)}^") == offer.base


@pytest.mark.parametrize("how", ["never pushed", "taken off the branch"])
def test_commits_that_are_not_on_the_base_branch_are_not_smuggled_in(github, repo, offer, propose, how):
    if how == "never pushed":
        offer.base = repo.commit("Private work", {"notes.txt": "mine\n"})
    else:
        github.git("update-ref", "refs/heads/main", "main^")
    with pytest.raises(InquestError, match="not on main at GitHub"):
        propose()
    assert github.writes == []


def test_an_app_gets_a_token_with_only_the_permissions_it_needs(github, propose, monkeypatch):
    key = rsa.generate_private_key(65537, 2048)
    github.app_public_key = key.public_key()
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.setenv("APP_KEY", "not a key at all")
    with pytest.raises(InquestError, match="APP_KEY is not a private key"):
        propose(app_id=7, private_key_env="APP_KEY")
    monkeypatch.setenv("APP_KEY", pem.decode())

    assert propose(app_id=7, private_key_env="APP_KEY").succeeded

    assert github.requests[1].json == {"permissions": {"contents": "write", "pull_requests": "write"}}
    assert INSTALLATION_TOKEN not in mask(f"with {INSTALLATION_TOKEN}")


def test_searching_issues_stays_within_the_repository(github):
    workspace = Workspace(Config(), Project(github=github.settings), Incident(description="orders fail"))

    def search(text):
        return Registry(workspace).call(ToolCall(tool="search_issues", arguments={"text": text}), "R1").receipt

    assert search('KeyError: "currency" OR repo:other/secrets').status == "empty"
    words = '"KeyError" "currency" "OR" "repo" "other" "secrets"'
    assert github.requests[0].query["q"] == f"{words} repo:acme/shop is:issue"
    github.issues = [{"number": 4, "title": "No currency", "state": "closed", "created_at": "2025-11-02T14:05:00Z"}]
    assert "#4 (closed, opened 2025-11-02) No currency" in search("currency").output
    assert (len(github.requests), github.writes) == (2, [])


def test_the_doctor_tells_what_is_wrong(github, monkeypatch):
    def finding(**settings):
        return next(check_project(Config(), Project(github=github.settings | settings)))

    assert finding().status == "ok"
    assert "check that acme/typo" in finding(repository="acme/typo").detail
    monkeypatch.setenv("GITHUB_TOKEN", "an-expired-token")
    assert "Bad credentials); check GITHUB_TOKEN" in finding().detail


def test_the_description_rejects_what_github_would():
    operation = Operation("POST", "/repos/{owner}/{repo}/pulls")
    request = Request("POST", "/", {"page": "1"}, None, b'{"head": "x", "draft": "yes", "colour": 1}')
    assert len(operation.faults_in_request(request)) == 4
    assert operation.faults_in_reply(201, operation.completed(201, {"number": "one"}))


def test_a_local_branch_leaves_the_working_tree_alone(repo, offer):
    (repo.path / "kept.txt").write_text("work in progress\n")
    status = repo.git("status", "--porcelain", "--branch")

    results = [create_branch(GitRepository(repo.path), offer) for _ in range(2)]

    assert [result.succeeded for result in results] == [True, True]
    assert repo.git("log", "-1", "--format=%T %P", branch_name(offer)) == f"{repo.wanted_tree} {offer.base}"
    assert repo.git("status", "--porcelain", "--branch") == status
    repo.git("branch", "--force", branch_name(offer), "main")
    with pytest.raises(InquestError, match="holds other changes"):
        create_branch(GitRepository(repo.path), offer)
