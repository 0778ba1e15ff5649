"""Failures that users meet. Each message is one line that names the cause and the remedy."""


class InquestError(Exception):
    """A failure that is shown as its message, with no traceback."""


class BadInputError(InquestError):
    """The request itself is wrong. Exit status 2, HTTP 422."""


class NotFoundError(BadInputError):
    """The named thing does not exist. HTTP 404."""


class ConflictError(BadInputError):
    """The request does not fit the current state. HTTP 409."""


class SourceError(InquestError):
    """A source or the lab could not answer. An investigation records it as a gap and goes on."""


class CancelledError(InquestError):
    """Someone cancelled the run."""
