from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from inquest.actions.publishing.folder import Folder
from inquest.domain.access import ForbiddenError, User
from inquest.service import postmortems
from inquest.service.context import open_context
from inquest.settings.config import load_config
from inquest.store.tables.postmortems import PostmortemRow
from tests.support.investigating import ENGINEER
from tests.support.outline import OutlineServer
from tests.support.postmortems import ACCOUNT, recovered_log
from tests.support.waiting import wait_until


@pytest.fixture
def context():
    with open_context(load_config()) as opened:
        yield opened


@pytest.fixture
def outline(inquest_home, monkeypatch):
    """Ask for it before `context`."""
    with OutlineServer() as server:
        inquest_home.mkdir()
        (inquest_home / "inquest.toml").write_text(server.toml)
        monkeypatch.setenv(*server.environment.popitem())
        yield server
    assert server.breaches == []


def drafted(context, name, title="Uploads fail"):
    with context.database.write() as session:
        written = {"title": title, "level": "High", "body": "Text.", "trace": "R1", "revision": 1}
        session.add(PostmortemRow(id=name, project="default", account=ACCOUNT, started_by="engineer", **written))
    return name


def published(context, name):
    postmortems.publish(context, name)
    return postmortems.get(context, name)


def test_many_at_once_and_twice_each_neither_share_nor_skip_a_number(context, inquest_home):
    (folder := inquest_home / "postmortems").mkdir()
    (folder / "INC-006 written by hand.md").touch()
    names = [drafted(context, f"draft-{number}") for number in range(6)]
    with ThreadPoolExecutor(12) as pool:
        written = list(pool.map(lambda name: published(context, name), names * 2))
    assert sorted(file.name for file in folder.iterdir())[1:] == [f"INC-{number:03}.md" for number in range(7, 13)]
    assert all(Path(each.location).read_text() == each.markdown for each in written)


def test_a_number_that_another_installation_takes_first_is_left_to_it(context, inquest_home, monkeypatch):
    look = Folder.highest_number

    def look_and_be_overtaken(folder):
        highest = look(folder)
        (folder.path / "INC-001.md").write_text("Theirs")
        return highest

    monkeypatch.setattr(Folder, "highest_number", look_and_be_overtaken)
    assert published(context, drafted(context, "draft")).name == "INC-002"
    assert (inquest_home / "postmortems/INC-001.md").read_text() == "Theirs"


def test_a_retry_after_a_lost_reply_keeps_its_number_and_its_page(outline, context):
    for number in range(1, 121):
        outline.add(f"INC-{number:03}: earlier")
    outline.loses_next_reply = True
    assert "HTTP 500" in published(context, drafted(context, "first", "😀" * 90)).publish_error
    assert published(context, drafted(context, "second")).name == "INC-122"
    first = published(context, "first")
    [page], [trace] = outline.titled("INC-121"), outline.titled("Trace of INC-121")
    assert (first.location, first.publish_error) == (outline.url + page["url"], None)
    assert trace["parentDocumentId"] == page["id"]


def test_an_outage_uses_up_no_number_and_the_page_follows_an_edit(outline, context):
    outline.is_down = True
    assert published(context, drafted(context, "draft")).name is None
    outline.is_down = False
    postmortems.edit(context, ENGINEER, "draft", 1, "A better title", "![graph](http://example.com/a.png)")
    postmortems.edit(context, ENGINEER, "draft", 2, "The best title", "Better text.")
    [page] = outline.titled("INC-")
    assert (page["title"], page["text"].splitlines()[-1]) == ("INC-001: The best title", "Better text.")


def test_a_responder_cannot_sign(context):
    responder = User(name="responder", roles={"default": "responder"}, signed_in=True)
    with pytest.raises(ForbiddenError):
        postmortems.sign_off(context, responder, drafted(context, "draft"), 1)


def test_the_api_edits_and_signs_only_what_was_read_and_memory_gets_the_signed_cause(open_api, tmp_path):
    api = open_api(f'[projects.default]\nlogs = ["{recovered_log(tmp_path / "uploads.log")}"]')
    assert api.post("/postmortems", json={"account": " "}).status_code in (400, 422)
    name = api.post("/postmortems", json={"account": ACCOUNT}).json()["id"]
    url = f"/postmortems/{name}"
    location = Path(wait_until(lambda: api.get(url).json()["location"], "the document"))
    edit = {"revision": 1, "title": "Full spool", "body": "## Cause\n\nThe sweeper was off. [E1]\n"}
    assert [api.put(url, json=edit).status_code for _ in range(2)] == [200, 409]
    assert [api.post(f"{url}/sign-off", json={"revision": read}).status_code for read in (1, 2)] == [409, 200]
    assert api.put(url, json=edit | {"revision": 3}).status_code == 409
    assert "Status: Signed off by" in location.read_text()
    remembered = api.get(f"/knowledge/incidents/{name}").json()
    assert (remembered["review"], remembered["cause"]) == ("confirmed", "The sweeper was off.")
    assert [item["status"] for item in api.get("/postmortems").json()["items"]] == ["signed_off"]
