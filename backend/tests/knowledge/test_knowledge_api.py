import pytest

from inquest.domain.access import ForbiddenError, User
from inquest.service import memory, notes
from tests.support.embedding_server import EmbeddingServer
from tests.support.recurrences import investigate_logs
from tests.support.waiting import wait_until

OFF = '[knowledge]\nembeddings = "off"\n'
POSTMORTEM = {"title": "Mail stalled", "symptom": "No receipts were sent", "cause": "The relay's quota ran out"}


def found(api, query):
    return [passage["text"] for passage in api.get("/knowledge/search", params={"q": query}).json()["passages"]]


def test_notes_and_incidents_are_edited_and_found(open_api, tmp_path):
    api = open_api(OFF, take_work=False)
    note = api.post("/knowledge/notes", json={"text": "The campaign uses password=hunter2hunter2"}).json()
    assert found(api, "campaign") == ["The campaign uses password=[masked]"]
    api.put(f"/knowledge/notes/{note['id']}", json={"text": "The campaign ended"})
    assert found(api, "campaign") == ["The campaign ended"]
    assert api.delete(f"/knowledge/notes/{note['id']}").status_code == 204
    assert found(api, "campaign") == []

    imported = api.post("/knowledge/incidents", json=POSTMORTEM).json()
    assert "Cause (confirmed): The relay's quota ran out" in found(api, "quota")[0]
    api.post(f"/knowledge/incidents/{imported['id']}/dismiss")
    assert found(api, "quota") == []

    unsolved = investigate_logs(tmp_path)
    refusals = [
        api.post(f"/knowledge/incidents/{unsolved.id}/confirm", json={}),
        api.post("/knowledge/notes", json={"text": " "}),
        api.post("/knowledge/notes", json={"text": "x" * 5000}),
        api.get("/knowledge/search", params={"q": " "}),
        api.get("/knowledge/incidents/unknown"),
    ]
    assert [reply.status_code for reply in refusals] == [422, 422, 422, 422, 404]
    assert api.get("/knowledge/incidents").json()["total"] == 2


def test_roles_hold_for_each_project(open_api):
    api = open_api(OFF, take_work=False)
    entry = api.post("/knowledge/incidents", json=POSTMORTEM).json()["id"]
    note = api.post("/knowledge/notes", json={"text": "Mail is late"}).json()["id"]
    stranger = User(name="stranger", roles={"other": "approver"})
    viewer = User(name="viewer", roles={"default": "viewer", "other": "approver"})

    assert memory.get(api.context, viewer, entry).id == entry
    for act, user, subject in (
        (memory.get, stranger, entry),
        (memory.reject, viewer, entry),
        (notes.remove, viewer, note),
    ):
        with pytest.raises(ForbiddenError):
            act(api.context, user, subject)


def test_the_first_search_is_full_text_and_starts_the_vectors(open_api):
    with EmbeddingServer() as server:
        toml = f'[knowledge]\nembeddings = "endpoint"\nbase_url = "{server.url}/v1"\nmodel = "small"\n'
        api = open_api(toml, take_work=False)
        api.post("/knowledge/notes", json={"text": "The volume fills on Mondays"})
        assert server.requests == []

        first = api.get("/knowledge/search", params={"q": "disk"}).json()

        assert (first["method"], first["passages"], first["gaps"][0]["what"]) == (
            "full-text",
            [],
            "Searched by words only",
        )
        wait_until(lambda: found(api, "disk") == ["The volume fills on Mondays"], "a hybrid result")
