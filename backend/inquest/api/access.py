"""Each route says who may call it by taking one of `Viewer`, `Responder`, `Approver` or `Anyone`."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from inquest.domain.access import ForbiddenError, NotSignedInError, Role, User
from inquest.service import investigations, tokens
from inquest.service.context import Context, local_user
from inquest.service.limits import RateLimiter
from inquest.service.watching import Broadcaster

SESSION_COOKIE = "inquest_session"


@dataclass
class ServerState:
    context: Context
    needs_sign_in: bool
    rate_limiter: RateLimiter
    broadcaster: Broadcaster


async def server_state(request: Request) -> ServerState:
    state: ServerState = request.app.state.server
    return state


async def _context(request: Request) -> Context:
    return (await server_state(request)).context


Server = Annotated[ServerState, Depends(server_state)]
Ctx = Annotated[Context, Depends(_context)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def identify(request: Request, server: ServerState, bearer: HTTPAuthorizationCredentials | None) -> User:
    if not server.needs_sign_in:
        return local_user()
    secret = bearer.credentials if bearer else request.cookies.get(SESSION_COOKIE)
    if not secret:
        raise NotSignedInError("Sign in, or send an API token as `Authorization: Bearer …`.")
    return tokens.authenticate(server.context, secret)


@dataclass(frozen=True)
class Needs:
    """Checks the role in the project that the path names, through `{investigation_id}` or `{project}`.

    On other paths the role is needed in some project, and the route narrows it with `user.require` or `user.projects`.
    """

    role: Role

    def __call__(self, request: Request, server: Server, bearer: Bearer) -> User:
        user = identify(request, server, bearer)
        server.rate_limiter.admit(user)
        if user.projects(self.role) == []:
            raise ForbiddenError(f"This needs the {self.role} role; ask whoever runs this server for it.")
        if investigation_id := request.path_params.get("investigation_id"):
            user.require(self.role, investigations.project_name(server.context, investigation_id))
        elif project := request.path_params.get("project"):
            user.require(self.role, project)
        return user


async def open_to_anyone() -> None:
    """For a route that reveals nothing, or that checks a signature of its own."""


Viewer = Annotated[User, Depends(Needs("viewer"))]
Responder = Annotated[User, Depends(Needs("responder"))]
Approver = Annotated[User, Depends(Needs("approver"))]
Anyone = Annotated[None, Depends(open_to_anyone)]
