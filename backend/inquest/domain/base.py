"""The base of every stored or transmitted type."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """Ignores unknown fields, so that what another release stored still opens."""

    # Defaults are always serialised, so the generated API client may treat them as present.
    model_config = ConfigDict(json_schema_serialization_defaults_required=True, defer_build=True)
