"""From a finished investigation to a signed postmortem."""

import re

from playwright.sync_api import expect

from tests.support.postmortems import ACCOUNT, recovered_log

MARKUP = "<img src=x onerror=alert(1)> [link](javascript:alert(1))"


def test_a_postmortem_is_asked_for_read_edited_and_signed(page, serve, check_accessibility, inquest_home, tmp_path):
    inquest_home.mkdir()
    (inquest_home / "inquest.toml").write_text('[knowledge]\nembeddings = "off"\n')
    server = serve("--logs", recovered_log(tmp_path / "uploads.log"))
    page.goto(f"{server.url}/investigations/{server.start('uploads fail')}")
    page.get_by_role("link", name="Write a postmortem").click()
    page.get_by_label("Your account").fill(ACCOUNT.replace("14:00", "13:20"))
    check_accessibility()
    page.get_by_role("button", name="Check and write").click()

    checks = page.get_by_role("region", name="Checks")
    expect(checks).to_contain_text("4 of 5 checks passed")
    expect(checks).to_contain_text("the first failure is at 14:00 UTC, 40 minutes later")
    expect(page.get_by_role("region", name="Published", exact=True)).to_contain_text("INC-001.md")
    page.get_by_role("link", name="Evidence E1").first.click()
    expect(page.locator("#E1")).to_be_in_viewport()
    check_accessibility()
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    page.get_by_role("button", name="The blind investigation").click()
    expect(page.get_by_role("region", name="Hypotheses")).to_contain_text("No space left")
    page.get_by_role("button", name="Postmortem", exact=True).click()
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Text, in Markdown").fill(f"## Cause\n\nThe sweeper was off. {MARKUP}")
    check_accessibility()
    page.get_by_role("button", name="Save and publish").click()
    expect(page.get_by_role("article")).to_contain_text(MARKUP)

    page.get_by_role("button", name="Sign off").click()
    page.get_by_role("button", name="Yes, sign it").click()
    expect(page.get_by_role("region", name="Review")).to_contain_text("Signed off by")
    page.get_by_role("link", name="Postmortems").click()
    expect(page.get_by_role("row", name=re.compile("INC-001"))).to_contain_text("Signed off")
    check_accessibility()
