"""Reaching GitHub: credentials, rate limits and failures, and what an investigation reads there."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from inquest.domain.errors import SourceError
from inquest.domain.masking import register_secret
from inquest.settings.github import GitHubSettings
from inquest.settings.section import secret_from
from inquest.sources.http import well_formed

if TYPE_CHECKING:
    from github import Github, GithubException

_API_VERSION = "2022-11-28"
_ATTEMPTS = 3
_UNSTATED_WAIT_SECONDS = 60
_MAX_SEARCH_CHARACTERS = 200
_READ_CODE = {"contents": "read"}
_READ_ISSUES = {"issues": "read"}

Result = TypeVar("Result")


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    state: str
    url: str
    opened: str
    body: str | None


@dataclass(frozen=True)
class IssueMatches:
    query: str
    total: int
    issues: list[Issue]
    is_incomplete: bool


class _PassingError(SourceError):
    def __init__(self, message: str, wait: float) -> None:
        super().__init__(message)
        self.wait = wait


def call_github(
    settings: GitHubSettings, permissions: dict[str, str], work: "Callable[[Github], Result]", patience: float = 5
) -> Result:
    """Do `work`, which must be safe to repeat from its start. Every failure is a SourceError.

    An app's token is narrowed to `permissions`. A rate limit is waited out if it ends within `patience` seconds.
    """
    retrying = Retrying(
        retry=retry_if_exception_type(_PassingError), stop=stop_after_attempt(_ATTEMPTS), wait=_wait, reraise=True
    )
    result: Result = retrying(_attempt, settings, permissions, work, patience)
    return result


def reasons_of(error: "GithubException") -> str:
    """GitHub puts the reason for a refusal in `message` or in any of `errors`."""
    body = error.data if isinstance(error.data, dict) else {}
    details = [
        item.get("message") or f"{item.get('field')} is {item.get('code')}" if isinstance(item, dict) else item
        for item in body.get("errors") or []
    ]
    return " ".join(": ".join(str(part) for part in [body.get("message"), *details] if part).split())[:300]


def base_branch(settings: GitHubSettings) -> tuple[str, str]:
    """The name of the branch that pull requests go to, and the commit at its tip."""

    def read(github: "Github") -> tuple[str, str]:
        repository = github.get_repo(settings.repository)
        name = settings.base or repository.default_branch
        return name, repository.get_git_ref(f"heads/{name}").object.sha

    return call_github(settings, _READ_CODE, read)


def search_issues(settings: GitHubSettings, text: str, limit: int) -> IssueMatches:
    # Quoted, a word such as `repo:` or NOT is text, so a search cannot leave the repository.
    words = re.findall(r"\w(?:[\w.-]*\w)?", text[:_MAX_SEARCH_CHARACTERS])[:12]
    query = " ".join([*(f'"{word}"' for word in words), f"repo:{settings.repository}", "is:issue"])

    def read(github: "Github") -> IssueMatches:
        # PyGithub's own objects would make a request for each issue whose body the search leaves out.
        _, found = github.requester.requestJsonAndCheck("GET", "/search/issues", {"q": query, "per_page": limit})
        issues = [
            Issue(one["number"], one["title"], one["state"], one["html_url"], one["created_at"][:10], one.get("body"))
            for one in found["items"]
        ]
        return IssueMatches(query, found["total_count"], issues, found["incomplete_results"])

    return call_github(settings, _READ_ISSUES, read)


def _attempt(
    settings: GitHubSettings, permissions: dict[str, str], work: "Callable[[Github], Result]", patience: float
) -> Result:
    from github import Auth, Github, GithubException

    try:
        with well_formed("GitHub"):
            token = _installation_token(settings, permissions) if settings.app_id else secret_from(settings.token_env)
            with Github(auth=Auth.Token(token.strip()), **_connection(settings)) as github:
                return work(github)
    except GithubException as error:
        raise _explain(error, settings, patience) from error
    except AssertionError as error:
        # This is how PyGithub declines to send the token to an address outside the base URL.
        raise SourceError(f"GitHub's replies point outside {settings.url}; set github.url to its own name.") from error
    except OSError as error:
        raise SourceError(
            f"GitHub did not answer at {settings.url} ({type(error).__name__}); check github.url, then try again."
        ) from error


def _connection(settings: GitHubSettings) -> dict[str, Any]:
    return {
        "base_url": settings.url.rstrip("/"),
        "api_version": _API_VERSION,
        "user_agent": "Inquest",
        "timeout": settings.timeout,
        "verify": str(settings.ca_file) if settings.ca_file else True,
        # PyGithub's own policy ignores 429, and sleeps for as long as it is told, which can be an hour.
        "retry": None,
        "seconds_between_requests": None,
        "seconds_between_writes": settings.seconds_between_writes,
    }


def _installation_token(settings: GitHubSettings, permissions: dict[str, str]) -> str:
    from github import Auth, GithubIntegration
    from jwt import PyJWTError

    key = secret_from(settings.private_key_env or "").replace("\\n", "\n")
    try:
        with GithubIntegration(auth=Auth.AppAuth(str(settings.app_id), key), **_connection(settings)) as app:
            installation = app.get_repo_installation(*settings.repository.split("/"))
            token: str = app.get_access_token(installation.id, permissions).token
    except PyJWTError as error:
        raise SourceError(f"{settings.private_key_env} is not a private key; set it to the app's PEM text.") from error
    register_secret(token)
    return token


def _explain(error: "GithubException", settings: GitHubSettings, patience: float) -> SourceError:
    headers = {name.lower(): value for name, value in (error.headers or {}).items()}
    said = f"HTTP {error.status}: {reasons_of(error)}".removesuffix(": ")
    if error.status == 429 or (error.status == 403 and ("rate limit" in said.lower() or "retry-after" in headers)):
        wait = _asked_wait(headers)
        message = f"GitHub is limiting requests ({said}); try again in {max(1, round(wait / 60))} min."
        return _PassingError(message, wait) if wait <= patience else SourceError(message)
    if error.status >= 500:
        return _PassingError(f"GitHub is unavailable ({said}); try again later.", settings.seconds_between_writes)
    credentials = settings.private_key_env or settings.token_env
    remedy = {
        401: f"check {credentials}",
        403: f"grant {headers.get('x-accepted-github-permissions', 'the permission')} to {credentials}",
        404: f"check that {settings.repository} and its base branch exist, and that {credentials} can see them",
    }.get(error.status, f"check the repository {settings.repository}")
    return SourceError(f"GitHub refused ({said}); {remedy}.")


def _asked_wait(headers: dict[str, str]) -> float:
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(0, int(headers["x-ratelimit-reset"]) - time.time() + 1)
    return _UNSTATED_WAIT_SECONDS


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return error.wait if isinstance(error, _PassingError) else 0
