"""Who is asking, and what they may do."""

from typing import Literal, get_args

from inquest.domain.base import Model
from inquest.domain.errors import InquestError

Role = Literal["viewer", "responder", "approver"]
"""Each role includes the ones before it."""
EVERY_PROJECT = "*"


class NotSignedInError(InquestError):
    """HTTP 401."""


class ForbiddenError(InquestError):
    """HTTP 403."""


class LimitError(InquestError):
    """HTTP 429."""

    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def rank(role: Role | None) -> int:
    return get_args(Role).index(role) if role else -1


class User(Model):
    name: str
    roles: dict[str, Role] = {EVERY_PROJECT: "approver"}
    """By project; `*` stands for every project."""
    signed_in: bool = False
    """Limits hold for those who signed in, not for the machine's own user or for alerts."""

    def role_in(self, project: str) -> Role | None:
        return max(self.roles.get(project), self.roles.get(EVERY_PROJECT), key=rank)

    def may(self, role: Role, project: str) -> bool:
        return rank(self.role_in(project)) >= rank(role)

    def require(self, role: Role, project: str) -> None:
        if not self.may(role, project):
            where = "every project" if project == EVERY_PROJECT else "this project"
            raise ForbiddenError(f"This needs the {role} role in {where}; ask whoever runs this server for it.")

    def projects(self, role: Role = "viewer") -> list[str] | None:
        """Where the user has this role. None means everywhere."""
        return None if self.may(role, EVERY_PROJECT) else [name for name in self.roles if self.may(role, name)]
