"""Whether each configured model can be used."""

from collections.abc import Iterator

from inquest.llm.endpoints import chains
from inquest.llm.probe import probe
from inquest.service.doctor import Finding
from inquest.settings.config import Config


def check(config: Config) -> Iterator[Finding]:
    endpoints = dict.fromkeys(endpoint for chain in chains(config).values() for endpoint in chain)
    if not endpoints:
        remedy = "For new tests and forward fixes, set INQUEST_MODEL; see docs/models.md."
        yield Finding(name="Model", status="off", detail="None set, so the analyst investigates", remedy=remedy)
    for endpoint in endpoints:
        if fault := probe(endpoint):
            yield Finding(name="Model", status="failed", detail=fault)
        else:
            yield Finding(name="Model", status="ok", detail=f"{endpoint.model} at {endpoint.base_url}")
