import httpx
import pytest

from tests.support.signing_in import OidcProvider

MEMBER = {"email": "Dev@example.com", "email_verified": True, "groups": ["on-call", "other"]}


@pytest.fixture
def provider():
    with OidcProvider() as server:
        yield server


@pytest.fixture
def api(open_api, provider, monkeypatch):
    monkeypatch.setenv("INQUEST_OIDC_SECRET", provider.client_secret)
    settings = f"""
        [server.oidc]
        issuer = "{provider.url}"
        client_id = "{provider.client_id}"
        users = {{ "dev@example.com" = {{ shop = "approver" }} }}
        groups = {{ on-call = {{ "*" = "viewer", shop = "responder" }} }}
    """
    return open_api(settings, needs_sign_in=True, take_work=False)


def callback_url(api, provider, claims):
    provider.claims = claims
    at_provider = api.get("/session/oidc", params={"next": "/history"}).headers["location"]
    return httpx.get(at_provider, trust_env=False).headers["location"]


def test_signing_in_gives_the_best_role_in_each_project_until_signing_out(api, provider):
    finished = api.get(callback_url(api, provider, MEMBER))

    assert finished.headers["location"] == "/history"
    assert "HttpOnly" in finished.headers["set-cookie"]
    user = api.get("/session").json()["user"]
    assert (user["name"], user["roles"]) == ("dev@example.com", {"*": "viewer", "shop": "approver"})

    session = api.cookies["inquest_session"]
    api.delete("/session")
    assert api.get("/projects", headers={"Authorization": f"Bearer {session}"}).status_code == 401


def test_a_sign_in_that_does_not_hold_up_gives_no_session(api, provider):
    def refusal(url):
        assert api.get(url).headers["location"] == "/history"
        session = api.get("/session").json()
        assert session["user"] is None
        return session["refusal"]

    for flaw in [{"aud": "another-client"}, {"nonce": "another"}, {"exp": 1}, {"iss": "https://other.example"}]:
        assert "Signing in failed" in refusal(callback_url(api, provider, MEMBER | flaw)), flaw
    assert "Signing in failed" in refusal(callback_url(api, provider, MEMBER).replace("state=", "state=x"))
    assert "has no role" in refusal(callback_url(api, provider, {"email": "dev@example.com"}))
    provider.signing_key = provider.new_key()
    assert "Signing in failed" in refusal(callback_url(api, provider, MEMBER))

    assert api.get("/session").json()["refusal"] is None
    for elsewhere in ["//other.example", "https://other.example", "/\\other.example"]:
        assert api.get("/session/oidc", params={"next": elsewhere}).status_code == 422
