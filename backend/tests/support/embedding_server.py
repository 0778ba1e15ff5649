"""An OpenAI-compatible embedding endpoint that knows a few groups of synonyms."""

import re

from inquest.settings.knowledge import KnowledgeSettings
from tests.support.http import FakeServer, Reply

MEANINGS = ["disk volume storage full space", "certificate tls https padlock", "pool connections", "refund money"]


class EmbeddingServer(FakeServer):
    is_down = False

    def settings(self, model="small"):
        return KnowledgeSettings(embeddings="endpoint", base_url=f"{self.url}/v1", model=model)

    @property
    def embedded(self):
        return [text for request in self.requests for text in request.json["input"]]

    def answer(self, request):
        if self.is_down or request.path != "/v1/embeddings":
            return Reply({"error": {"message": "no such model"}}, 404)
        width = {"small": 8, "wide": 1024}[request.json["model"]]
        data = []
        for index, text in enumerate(request.json["input"]):
            words = re.findall(r"[a-z]+", text.lower())
            vector = [sum(word in meaning.split() for word in words) for meaning in MEANINGS]
            data.append({"index": index, "embedding": vector + [0.1] * (width - len(vector))})
        return Reply({"object": "list", "data": data[::-1]})
