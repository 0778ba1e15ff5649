"""Turns text into unit vectors, with a local ONNX model or an OpenAI-compatible endpoint."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inquest.domain.errors import SourceError
from inquest.settings.config import Config
from inquest.settings.knowledge import KnowledgeSettings
from inquest.settings.section import secret_from
from inquest.sources.http import HttpSource, well_formed

if TYPE_CHECKING:
    import numpy as np

_MODEL_FILES = ["onnx/model.onnx", "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]

_Encode = Callable[[Sequence[str]], list[Any]]

_loaded: dict[str, "Embedder"] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class Embedder:
    name: str
    """Vectors can be compared only when they were made under the same name."""
    dimensions: int
    encode: _Encode

    def embed(self, texts: Sequence[str]) -> "np.ndarray[Any, Any]":
        import numpy as np

        with well_formed(self.name):
            vectors = np.array(self.encode(texts), dtype=np.float32).reshape(len(texts), self.dimensions)
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def loaded_embedder(config: Config) -> Embedder | None:
    """The embedder, if this process has it ready. Never waits."""
    return _loaded.get(config.knowledge.model_dump_json())


def load_embedder(config: Config) -> Embedder:
    """May download the model, so it is never called on an investigation's behalf."""
    settings = config.knowledge
    if settings.embeddings == "off":
        raise SourceError('Embeddings are off; set knowledge.embeddings = "local" to search by meaning too.')
    with _loading:
        if embedder := loaded_embedder(config):
            return embedder
        encode = partial(_ask_endpoint, settings) if settings.embeddings == "endpoint" else _local_model(config)
        dimensions = len(encode(["dimensions"])[0])
        embedder = Embedder(f"{settings.model_folder or settings.model} ({dimensions} dimensions)", dimensions, encode)
        _loaded[settings.model_dump_json()] = embedder
        return embedder


def _ask_endpoint(settings: KnowledgeSettings, texts: Sequence[str]) -> list[Any]:
    headers = {"Authorization": f"Bearer {secret_from(settings.api_key_env)}"} if settings.api_key_env else {}
    with HttpSource("The embedding endpoint", settings.base_url or "", headers, attempts=2) as http:
        reply = http.post("embeddings", {"model": settings.model, "input": list(texts)})
    with well_formed(http.name):
        vectors = {item["index"]: list(map(float, item["embedding"])) for item in reply["data"]}
        return [vectors[number] for number in range(len(texts))]


def _local_model(config: Config) -> _Encode:
    settings = config.knowledge
    try:
        return _open_onnx(settings.model_folder or _download(settings.model), config.environment.cache)
    except Exception as error:
        # The hub's client, the tokenizer and the runtime share no base of their errors.
        reason = str(error).strip().partition("\n")[0][:160]
        raise SourceError(
            f"The embedding model {settings.model_folder or settings.model} could not be loaded ({reason}); "
            "check knowledge.model, or point knowledge.model_folder at a copy."
        ) from error


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    files = [
        cached if isinstance(cached := try_to_load_from_cache(name, file), str) else hf_hub_download(name, file)
        for file in _MODEL_FILES
    ]
    return Path(files[-1]).parent


def _open_onnx(folder: Path, cache: Path) -> _Encode:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    name, width = f"folder:{folder}", json.loads((folder / "config.json").read_bytes())["hidden_size"]
    if all(known["model"] != name for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), width)
    # One thread, so that indexing leaves the other cores to investigations.
    model = TextEmbedding(name, str(cache / "embeddings"), threads=1, specific_model_path=str(folder))
    return lambda texts: list(model.embed(texts))
