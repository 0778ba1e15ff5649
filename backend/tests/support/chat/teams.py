"""A Teams Workflows webhook, which accepts anything and posts only a well-formed card."""

import json

from tests.support.http import FakeServer, Reply

SIGNATURE = "signature-for-tests-only"


class TeamsServer(FakeServer):
    def __init__(self):
        super().__init__()
        self.cards, self.breaches = [], []
        self.environment = {"TEAMS_WEBHOOK_URL": f"{self.url}/workflows/1/invoke?api-version=1&sig={SIGNATURE}"}
        self.toml = "[chat.teams]\n"

    def answer(self, request):
        if request.query.get("sig") != SIGNATURE:
            return Reply({"error": {"code": "AuthorizationFailed"}}, 401)
        [attachment] = request.json["attachments"]
        card = attachment["content"]
        problems = {
            "it is no adaptive card": (request.json["type"], attachment["contentType"], card["type"])
            != ("message", "application/vnd.microsoft.card.adaptive", "AdaptiveCard"),
            "it is too large for the flow": len(request.body) > 20_000,
            "a TextBlock would read Markdown": any(block["type"] == "TextBlock" for block in card["body"]),
            "someone is mentioned": "<at>" in json.dumps(card),
        }
        self.breaches += [problem for problem, holds in problems.items() if holds]
        self.cards.append(card)
        return Reply("", 202)
