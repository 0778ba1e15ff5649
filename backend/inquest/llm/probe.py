"""Tries an endpoint with the smallest possible request."""

from contextlib import closing

from inquest.llm.endpoints import Endpoint
from inquest.llm.refusals import Refusal, no_model_api
from inquest.llm.transport import Transport, UnreachableError
from inquest.llm.wire import Dialect, Request, decode, encode

_SECONDS = 30
_REQUEST = Request("Reply with OK.", "Ready?", reply_tokens=16)


def probe(endpoint: Endpoint) -> str | None:
    """What is wrong, if anything. A list of models would prove neither the key nor the quota."""
    if endpoint.fault:
        return endpoint.fault
    dialect = Dialect.of(endpoint)
    with closing(Transport(endpoint, is_cancelled=lambda: False, note=lambda text: None)) as transport:
        while True:
            try:
                reply = transport.post(*encode(_REQUEST, endpoint.model, dialect), timeout=_SECONDS, patience=0)
            except UnreachableError as error:
                return str(error)
            except Refusal as refusal:
                if fault := refusal.adapt(endpoint, dialect, _REQUEST):
                    return fault
            else:
                return None if decode(reply) else no_model_api(endpoint, "it sent no completion")
