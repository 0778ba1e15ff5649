"""Whether search can go by meaning. A local model is not downloaded for the sake of a check."""

from collections.abc import Iterator
from contextlib import closing

from inquest.knowledge.embedders import load_embedder
from inquest.knowledge.search import embedding_model
from inquest.service.doctor import Finding
from inquest.settings.config import Config
from inquest.store.database import StoreError
from inquest.store.schema import open_database


def check(config: Config) -> Iterator[Finding]:
    settings = config.knowledge
    if settings.embeddings == "off":
        yield Finding(name="Search", status="off", detail="Full-text only, since embeddings are off")
        return
    if settings.embeddings == "endpoint" or settings.model_folder:
        load_embedder(config)
    try:
        with closing(open_database(config.environment)) as database:
            model = embedding_model(database)
    except StoreError:
        return  # The store's own check says why.
    if model and model.startswith(f"{settings.model_folder or settings.model} "):
        yield Finding(name="Search", status="ok", detail=f"Hybrid, with {model}")
    else:
        remedy = "Run `inquest index`, or search once on the Knowledge page."
        yield Finding(name="Search", status="off", detail="Full-text until the vectors are made", remedy=remedy)
