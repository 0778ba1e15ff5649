"""Every failure answers with one shape: a line that names the cause and the remedy."""

import errno
import math

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from inquest.domain.access import ForbiddenError, LimitError, NotSignedInError
from inquest.domain.base import Model
from inquest.domain.errors import BadInputError, ConflictError, InquestError, NotFoundError, SourceError
from inquest.domain.masking import mask

_STATUSES: dict[type[InquestError], int] = {
    NotSignedInError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    BadInputError: 422,
    LimitError: 429,
    SourceError: 502,
    InquestError: 503,
}


class Problem(Model):
    detail: str


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": mask(detail).encode(errors="replace").decode()}, status, headers)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(InquestError)
    async def expected(_: Request, error: InquestError) -> JSONResponse:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        if isinstance(error, LimitError):
            headers["Retry-After"] = str(math.ceil(error.retry_after))
        return problem(status, str(error), headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        if first["type"] == "json_invalid" or isinstance(error.body, bytes):
            return problem(422, "The body is not JSON; send a JSON object with `Content-Type: application/json`.")
        where = ".".join(part for part in first["loc"][1:] if isinstance(part, str)) or first["loc"][0]
        return problem(422, f"{where[:80]}: {first['msg']}.")

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, error: ClientDisconnect) -> JSONResponse:
        return problem(400, "The request ended before its body did; send it again.")

    @app.exception_handler(OSError)
    async def disk_full(_: Request, error: OSError) -> JSONResponse:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise error
        return problem(507, "The server's disk is full; free some space and try again.")

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        return problem(500, "The server failed unexpectedly; its log says why.")
