"""Opens an approved patch as a draft pull request. Each step looks for an earlier attempt's work, so there is one."""

from base64 import b64encode

from github import Github, GithubException, InputGitTreeElement
from github.PullRequest import PullRequest

from inquest.actions.staging import ChangedFile, Stage, branch_name, staged
from inquest.domain.actions import ActionResult, Offer
from inquest.domain.errors import ConflictError, InquestError, SourceError
from inquest.settings.github import GitHubSettings
from inquest.sources.git import GitRepository
from inquest.sources.github import call_github, reasons_of

_PERMISSIONS = {"contents": "write", "pull_requests": "write"}
_PATIENCE_SECONDS = 65


def open_pull_request(settings: GitHubSettings | None, repo: GitRepository, offer: Offer) -> ActionResult:
    if settings is None or settings.repository != offer.repository:
        raise ConflictError(f"The configuration no longer names {offer.repository}; restore it, then approve again.")
    with staged(repo, offer, keep_objects=False) as stage:
        proposal = _Proposal(settings, offer, stage)
        try:
            return call_github(settings, _PERMISSIONS, proposal.open, _PATIENCE_SECONDS)
        except InquestError as error:
            kept = f" The branch {proposal.branch} is on GitHub, and approving again goes on from there."
            raise SourceError(f"{error}{kept if proposal.has_branch else ''}") from error


class _Proposal:
    def __init__(self, settings: GitHubSettings, offer: Offer, stage: Stage) -> None:
        self._settings, self._offer, self._stage = settings, offer, stage
        self._base_branch = offer.base_branch or ""
        self.branch = branch_name(offer)
        self.has_branch = False

    def open(self, github: Github) -> ActionResult:
        self._remote = github.get_repo(self._settings.repository)
        if pull := self._open_already():
            return _result(pull, f"Pull request #{pull.number} is open, from the branch {self.branch}.")
        movement = self._movement_of_base()
        if not self.has_branch:
            self._push()
        pull = self._request()
        kind = "draft pull request" if pull.draft else "pull request (this repository has no drafts)"
        return _result(pull, f"Opened {kind} #{pull.number} in {self._settings.repository}.{movement}")

    def _open_already(self) -> PullRequest | None:
        head = f"{self._remote.owner.login}:{self.branch}"
        return next(iter(self._remote.get_pulls(state="open", head=head, base=self._base_branch)), None)

    def _movement_of_base(self) -> str:
        """A base that is not on the branch would bring commits into the pull request that nobody approved."""
        base, branch = self._stage.base, self._base_branch
        tip = self._remote.get_git_ref(f"heads/{branch}").object.sha
        if tip == base:
            return ""
        try:
            is_on_branch = self._remote.compare(tip, base).status == "behind"
        except GithubException as error:
            if error.status != 404:
                raise
            is_on_branch = False
        if not is_on_branch:
            raise ConflictError(
                f"The patch was proven on {base[:10]}, which is not on {branch} at GitHub; "
                "push it and approve again, or fetch and investigate again."
            )
        return f" It builds on {base[:10]}, where it was proven; {branch} has moved on since."

    def _push(self) -> None:
        parent = self._remote.get_git_commit(self._stage.base)
        tree = self._remote.create_git_tree([self._entry(file) for file in self._stage.changed_files()], parent.tree)
        if tree.sha != self._stage.tree:
            raise SourceError("GitHub built another tree than the proven one; download the patch and push it yourself.")
        commit = self._remote.create_git_commit(self._offer.title, tree, [parent])
        try:
            self._remote.create_git_ref(f"refs/heads/{self.branch}", commit.sha)
        except GithubException as error:
            if not _says(error, "reference already exists"):
                raise
            found = self._remote.get_git_commit(self._remote.get_git_ref(f"heads/{self.branch}").object.sha)
            if (found.tree.sha, [each.sha for each in found.parents]) != (tree.sha, [parent.sha]):
                raise ConflictError(
                    f"The branch {self.branch} on GitHub holds other changes; rename it, then approve again."
                ) from error
        self.has_branch = True

    def _entry(self, file: ChangedFile) -> InputGitTreeElement:
        if file.content is None:
            return InputGitTreeElement(file.path, file.mode, "blob", sha=None)
        try:
            return InputGitTreeElement(file.path, file.mode, "blob", content=file.content.decode())
        except UnicodeDecodeError:
            blob = self._remote.create_git_blob(b64encode(file.content).decode(), "base64")
            return InputGitTreeElement(file.path, file.mode, "blob", sha=blob.sha)

    def _request(self, *, draft: bool = True) -> PullRequest:
        offer = self._offer
        try:
            return self._remote.create_pull(
                self._base_branch, self.branch, title=offer.title, body=offer.body, draft=draft
            )
        except GithubException as error:
            if _says(error, "a pull request already exists") and (pull := self._open_already()):
                return pull
            if not (draft and _says(error, "draft pull requests are not supported")):
                raise
        if not self._settings.allow_non_draft:
            raise SourceError("This repository has no draft pull requests; set github.allow_non_draft = true.")
        return self._request(draft=False)


def _says(error: GithubException, text: str) -> bool:
    return error.status == 422 and text in reasons_of(error).lower()


def _result(pull: PullRequest, summary: str) -> ActionResult:
    return ActionResult(succeeded=True, summary=summary, url=pull.html_url)
