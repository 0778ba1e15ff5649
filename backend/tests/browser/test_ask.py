"""The chat page, on a real server."""

from playwright.sync_api import expect

from conversations.stores import STORES


def test_a_conversation_about_an_uploaded_table(serve, page, check_accessibility):
    page.goto(f"{serve().url}/ask")
    page.get_by_label("Drop a CSV").set_input_files([STORES.data, STORES.docs])
    expect(page.get_by_text("Asking about store_hours.csv, playbook.md")).to_be_visible()
    for question in STORES.questions(0)[:2]:
        page.get_by_label("Question").fill(question)
        page.get_by_role("button", name="Ask", exact=True).click()
        turn = page.get_by_role("region", name=question)
        expect(turn).to_be_visible()
        expect(page.get_by_label("Question")).to_be_empty()

    expect(turn.get_by_role("listitem").first).to_contain_text("Demand spike: 08:00")
    expect(turn.get_by_role("img", name="breach rate by hour")).to_be_visible()
    turn.get_by_text("queries").click()
    turn.get_by_text("Booking gap (playbook.md").click()
    expect(turn.get_by_text("booked_slots < 0.90 * rider_slots")).to_be_visible()
    check_accessibility()
