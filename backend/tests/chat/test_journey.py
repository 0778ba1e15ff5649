from tests.support.chat.journey import mention_to_link


def test_a_mention_leads_to_a_published_link_in_its_thread(tmp_path):
    assert mention_to_link(tmp_path) == {"Slack": [], "Google Chat": [], "Teams": [], "Outline": []}
