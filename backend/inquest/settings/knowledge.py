"""Search and memory."""

from typing import Literal, Self

from pydantic import Field, model_validator

from inquest.settings.section import ConfiguredPath, Section


class KnowledgeSettings(Section):
    """The [knowledge] table."""

    embeddings: Literal["local", "endpoint", "off"] = "local"
    model: str = "Xenova/all-MiniLM-L6-v2"
    """A Hugging Face repository that holds onnx/model.onnx, or the name that the endpoint knows."""
    model_folder: ConfiguredPath | None = None
    """A copy of the local model, for machines that reach no hub."""
    base_url: str | None = None
    api_key_env: str | None = None
    index_seconds: float = Field(default=1, gt=0)
    """How long a search may spend on new files before it answers from what is indexed."""

    @model_validator(mode="after")
    def _endpoint_is_named(self) -> Self:
        if self.embeddings == "endpoint" and not (self.base_url and "model" in self.model_fields_set):
            raise ValueError('embeddings = "endpoint" needs base_url and model')
        return self
