"""How asking a model can fail."""

from inquest.domain.errors import SourceError


class ModelError(SourceError):
    """No model gave a usable answer. The caller does without one, and says so."""


class CapReachedError(ModelError):
    """The run has spent what it may, so no fallback is tried either."""


class UnusableReplyError(ValueError):
    """A reply that the model may be able to mend. The message is written to the model."""
