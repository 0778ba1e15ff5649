import re
from datetime import timedelta
from typing import get_args

import pytest
from fastapi import FastAPI
from sqlalchemy import update

from inquest.api.app import declared_roles
from inquest.domain.access import Role, User, rank
from inquest.domain.events import ModelUsed
from inquest.domain.incident import Incident
from inquest.service import investigations, tokens
from inquest.store.journal import StoredJournal
from inquest.store.tables.investigations import InvestigationRow
from tests.support.signing_in import bearer

TWO_PROJECTS = "[projects.shop]\n[projects.bank]\n"
COSTLY_CALL = ModelUsed(step="plan", model="any", prompt_tokens=1, completion_tokens=1, cost=1.5)
OPEN_TO_ANYONE = {
    *("/api/health", "/api/ready", "/api/alerts/{source}"),
    *("/api/session", "/api/session/oidc", "/api/session/oidc/callback"),
}


def queue(api, project):
    return investigations.start(api.context, User(name="someone"), Incident(description="Slow", project=project))


def test_every_route_holds_against_strangers_lower_roles_and_other_projects(open_api):
    api = open_api(TWO_PROJECTS, needs_sign_in=True, take_work=False)
    investigation_id = queue(api, "shop")
    # Otherwise its event stream would stay open.
    investigations.cancel(api.context, User(name="someone"), investigation_id)
    holders = {role: bearer(api.context, role, {"*": role}) for role in get_args(Role)}
    outsider = bearer(api.context, "outsider", {"bank": "approver"})
    routes = list(declared_roles(api.app))
    documented = api.get("/openapi.json").json()["paths"]

    assert {(method.upper(), path) for path in documented for method in documented[path]} <= {r[:2] for r in routes}
    assert {path for _, path, needed in routes if needed is None} <= OPEN_TO_ANYONE
    for method, path, needed in (route for route in routes if route[2]):
        known = {"investigation_id": investigation_id, "project": "shop"}
        url = re.sub(r"\{(\w+)\}", lambda name, known=known: known.get(name[1], "1"), path.removeprefix("/api"))
        assert api.request(method, url).status_code == 401, path
        assert api.request(method, url, headers={"Authorization": "Bearer inq_guess"}).status_code == 401, path
        for role, headers in holders.items():
            status = api.request(method, url, headers=headers).status_code
            assert (status == 403) == (rank(role) < rank(needed)), (method, path, role, status)
            assert status not in (401, 500), (method, path, role)
        if "{investigation_id}" in path or "{project}" in path:
            assert api.request(method, url, headers=outsider).status_code == 403, path
    for_approvers = {path.rpartition("/")[2] for _, path, needed in routes if needed == "approver"}
    assert for_approvers == {"approve", "reject", "sign-off", "audit"}
    # MCP narrows its tools by role itself.
    assert [path for method, path, needed in routes if method != "GET" and needed == "viewer"] == ["/api/mcp"]


def test_no_route_that_takes_a_project_serves_one_that_the_caller_lacks(open_api):
    api = open_api(TWO_PROJECTS, needs_sign_in=True, take_work=False)
    api.headers.update(bearer(api.context, "outsider", {"bank": "approver"}))
    document = api.get("/openapi.json").json()
    statuses = {"POST /mcp": api.post("/mcp?project=shop").status_code}

    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            body = document["components"]["schemas"].get(body.get("$ref", "").rpartition("/")[2], {})
            query = {each["name"]: each["required"] for each in operation.get("parameters", [])}
            fields = {name: name in body.get("required", []) for name in body.get("properties", [])}
            if "project" in query | fields:
                params, json = (
                    {name: "shop" for name, required in given.items() if required or name == "project"} or None
                    for given in (query, fields)
                )
                url = path.removeprefix("/api")
                statuses[f"{method.upper()} {url}"] = api.request(method, url, params=params, json=json).status_code

    assert {"POST /investigations", "POST /postmortems", "POST /ask", "GET /knowledge/search"} <= set(statuses)
    # These two are filters over the caller's own projects.
    assert {route for route, status in statuses.items() if status != 403} == {"GET /investigations", "GET /dashboard"}


def test_a_route_that_declares_no_role_is_refused():
    app = FastAPI()
    app.get("/api/forgotten")(lambda: None)
    with pytest.raises(TypeError, match="/api/forgotten"):
        list(declared_roles(app))


def test_lists_show_only_the_callers_projects(open_api):
    api = open_api(TWO_PROJECTS, needs_sign_in=True, take_work=False)
    ids = {project: queue(api, project) for project in ("shop", "bank")}
    for investigation_id in ids.values():
        investigations.cancel(api.context, User(name="someone"), investigation_id)
    api.headers.update(bearer(api.context, "banker", {"bank": "approver"}))

    assert [item["id"] for item in api.get("/investigations").json()["items"]] == [ids["bank"]]
    assert api.get("/investigations", params={"project": "shop"}).json()["total"] == 0
    assert [project["name"] for project in api.get("/projects").json()] == ["bank"]
    assert api.get("/dashboard").json()["investigations"] == 1
    assert [entry["subject"] for entry in api.get("/audit").json()] == [ids["bank"]]
    assert api.get("/metrics").status_code == 403
    assert {finding["project"] for finding in api.get("/sources").json()} == {"bank"}
    assert api.post("/investigations", json={"description": "Slow", "project": "shop"}).status_code == 403
    started = api.post("/investigations", json={"description": "Slow"}).json()["id"]
    assert api.get(f"/investigations/{started}").json()["project"] == "bank"


def test_a_token_is_stored_hashed_and_ends_when_revoked_or_expired(open_api, inquest_home):
    api = open_api(needs_sign_in=True, take_work=False)
    secret = tokens.issue(api.context, User(name="dev"), by="operator")
    expired = tokens.issue(api.context, User(name="past"), by="operator", lifetime=timedelta(seconds=-1))

    assert not any(secret.encode() in file.read_bytes() for file in inquest_home.glob("inquest.db*"))
    assert api.post("/session", json={"token": expired}).status_code == 401
    assert api.post("/session", json={"token": secret}).json()["name"] == "dev"
    assert api.get("/projects").status_code == 200
    tokens.revoke(api.context, "dev", by="operator")
    assert api.get("/projects").status_code == 401


def test_limits_answer_429_with_retry_after_for_that_user_alone(open_api):
    limits = "[server.limits]\nrequests_per_minute = 7\nconcurrent_runs = 1\ndaily_cost = 1"
    api = open_api(limits, needs_sign_in=True, take_work=False)
    first, second = (bearer(api.context, name, {"*": "responder"}) for name in ("first", "second"))

    def start(user):
        return api.post("/investigations", json={"description": "Slow"}, headers=user)

    def assert_limited(response, reason):
        assert (response.status_code, reason in response.json()["detail"]) == (429, True)
        assert 0 < int(response.headers["Retry-After"]) <= 86_400

    running = start(first).json()["id"]
    assert_limited(start(first), "under way")
    StoredJournal(api.context.database, running).emit(COSTLY_CALL)
    api.post(f"/investigations/{running}/cancel", headers=first)
    assert_limited(start(first), "budget")
    for path, body in {"/postmortems": {"account": "It was slow"}, "/ask": {"question": "How many?"}}.items():
        assert_limited(api.post(path, json=body, headers=first), "budget")
    assert_limited([api.get("/projects", headers=first) for _ in range(20)][-1], "a minute")
    assert start(second).status_code == 200


def test_reopening_counts_against_whoever_does_it(open_api):
    api = open_api("[server.limits]\nconcurrent_runs = 1\ndaily_cost = 1", needs_sign_in=True, take_work=False)
    api.headers.update(bearer(api.context, "colleague", {"*": "responder"}))
    first, second = (queue(api, "default") for _ in range(2))

    def fail_all():
        with api.context.database.write() as session:
            session.execute(update(InvestigationRow).values(status="failed"))

    fail_all()
    assert api.post(f"/investigations/{first}/retry").status_code == 200
    assert "under way" in api.post(f"/investigations/{second}/hints", json={"text": "DNS"}).json()["detail"]
    StoredJournal(api.context.database, first).emit(COSTLY_CALL)
    fail_all()
    assert "budget" in api.post(f"/investigations/{second}/retry").json()["detail"]


def test_other_sites_cannot_use_a_server_without_sign_in(open_api):
    api = open_api(take_work=False)
    foreign = [{"Host": "other.example"}, {"Host": "localhost.other.example"}, {"Host": "["}]
    foreign += [{"Origin": origin} for origin in ("https://other.example", "http://localhost:1", "null")]
    for headers in foreign:
        assert api.post("/investigations", json={"description": "Slow"}, headers=headers).status_code == 403, headers
    as_a_form = api.post("/investigations", content='{"description": "Slow"}', headers={"Content-Type": "text/plain"})
    assert as_a_form.status_code == 422

    own = api.get("/investigations", headers={"Host": "[::1]:8000", "Origin": "http://[::1]:8000"})
    assert own.json()["total"] == 0
    assert "default-src 'self'" in own.headers["Content-Security-Policy"]
