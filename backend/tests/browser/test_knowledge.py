"""Correcting a cause beside its report, and finding it again on the Knowledge page."""

from playwright.sync_api import expect

from tests.support.recurrences import investigate_logs, timeouts

CAUSE = "The firewall reloads its rules <img src=x onerror=alert(1)>"


def test_a_correction_and_a_note_are_kept_and_found(page, serve, check_accessibility, inquest_home, tmp_path):
    report = investigate_logs(tmp_path, *timeouts("gateway.example.com"))
    (inquest_home / "inquest.toml").write_text('[knowledge]\nembeddings = "off"\n')
    page.goto(f"{serve().url}/investigations/{report.id}")

    panel = page.get_by_role("region", name="Memory")
    panel.get_by_role("button", name="Correct").click()
    panel.get_by_label("The true cause").fill(CAUSE)
    panel.get_by_role("button", name="Save and confirm").click()
    expect(panel).to_contain_text(f"Remembered as: {CAUSE}")

    page.get_by_role("link", name="Knowledge").click()
    page.get_by_role("searchbox").fill("firewall")
    page.get_by_role("searchbox").press("Enter")
    expect(page.get_by_role("article")).to_contain_text(f"Cause (confirmed): {CAUSE}")
    check_accessibility()

    page.get_by_role("button", name="Notes").click()
    page.get_by_label("New note").fill("The firewall is patched on Sundays")
    page.get_by_role("button", name="Add note").click()
    expect(page.get_by_role("article").filter(has_text="on Sundays")).to_have_count(2)
