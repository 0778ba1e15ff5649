"""From a description to a draft pull request, with production at a tag behind main."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.broken_shop import DESCRIPTION
from tests.support.github import TOKEN, FakeGitHub, refusal
from tests.support.resting import at_rest


@pytest.fixture
def github(broken_shop, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    broken_shop.repo.git("tag", "v1")
    broken_shop.repo.commit("Later work", {"tests/test_later.py": "def test_later():\n    assert 1 + 1 == 2\n"})
    with FakeGitHub(tmp_path / "github", broken_shop.repo.path) as fake:
        yield fake


def test_the_patch_is_proven_again_on_main_and_one_pull_request_opens(github, broken_shop, open_api):
    main = github.git("rev-parse", "main")
    table = "\n".join(f"{key} = {value!r}" for key, value in github.settings.items())
    api = open_api(f'{broken_shop.toml()}revision = "v1"\n[projects.shop.github]\n{table}')
    path = f"/investigations/{api.post('/investigations', json={'description': DESCRIPTION}).json()['id']}"
    report = at_rest(api, path)["report"]
    offer = report["offer"]

    assert (offer["kind"], offer["base"], offer["title"]) == ("pull_request", main, f"Fix: {DESCRIPTION}")
    assert report["fix"]["proof"]["base"] == report["revision"] != main
    assert "all 2 tests that passed before still pass" in offer["body"]
    assert offer["body"].count("passed before") == 1
    assert f"Proven on {main}" in offer["body"]
    assert broken_shop.culprit[:8] in offer["body"]
    assert api.post(f"{path}/approve", json={"digest": "0" * 64}).status_code == 409
    assert github.writes == []

    github.instead["create_pull"] = [refusal(503, "Service Unavailable") for _ in range(3)]
    api.post(f"{path}/approve", json={"digest": offer["digest"]})
    halfway = at_rest(api, path)
    assert (halfway["status"], halfway["action"]["succeeded"]) == ("awaiting_approval", False)
    assert "is on GitHub" in halfway["action"]["summary"]

    with ThreadPoolExecutor(2) as clicks:
        list(clicks.map(lambda _: api.post(f"{path}/approve", json={"digest": offer["digest"]}), range(2)))
    done = at_rest(api, path)
    [pull] = github.pulls
    assert (done["status"], done["action"]["url"]) == ("done", pull["html_url"])
    assert (pull["title"], pull["body"], pull["draft"]) == (offer["title"], offer["body"], True)
    assert github.git("rev-parse", f"{pull['head']['ref']}^") == main
    assert "if prices else 0" in github.git("show", f"{pull['head']['ref']}:shop/prices.py")
