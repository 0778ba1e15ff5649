"""Signing in with a token and through a provider, and what each role is then shown."""

import pytest
from playwright.sync_api import expect

from inquest.domain.access import User
from inquest.service import tokens
from inquest.service.context import open_context
from inquest.settings.config import load_config
from tests.support.recurrences import investigate_logs, timeouts
from tests.support.signing_in import OidcProvider


@pytest.fixture
def provider():
    with OidcProvider() as server:
        yield server


def test_a_viewer_with_a_token_and_a_responder_through_the_provider(
    page, serve, provider, check_accessibility, inquest_home, tmp_path
):
    report = investigate_logs(tmp_path, *timeouts("gateway.example.com"))
    (inquest_home / "inquest.toml").write_text(f"""
        knowledge.embeddings = "off"
        [server.oidc]
        issuer = "{provider.url}"
        client_id = "{provider.client_id}"
        groups.on-call.default = "responder"
    """)
    server = serve("--no-work", env={"INQUEST_OIDC_SECRET": provider.client_secret})
    single_sign_on = page.get_by_role("link", name="Continue with single sign-on")
    page.goto(f"{server.url}/investigations/{report.id}")

    def sign_in_with(token):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in with the token").click()

    sign_in_with("inq_mistyped")
    expect(page.get_by_role("alert")).to_contain_text("The token is unknown")
    check_accessibility()

    with open_context(load_config()) as context:
        sign_in_with(tokens.issue(context, User(name="reader", roles={"*": "viewer"}), by="test"))
        expect(page.get_by_role("button", name="How it got there")).to_be_visible()
        expect(page.get_by_role("textbox")).to_have_count(0)
        page.get_by_role("link", name="Inquest").click()
        expect(page.get_by_text("Starting an investigation needs the responder role")).to_be_visible()
        tokens.revoke(context, "reader", by="test")
    page.go_back()

    provider.claims = {"email": "dev@example.com", "email_verified": True}
    single_sign_on.click()
    expect(page.get_by_role("alert")).to_contain_text("dev@example.com has no role here")

    provider.claims |= {"groups": ["on-call"]}
    single_sign_on.click()
    expect(page.get_by_label("Hint")).to_be_visible()
    page.get_by_role("button", name="Sign out dev@example.com").click()
    expect(single_sign_on).to_be_visible()
