"""Commits an approved patch to a new branch in the user's own repository."""

from inquest.actions.staging import branch_name, staged
from inquest.domain.actions import ActionResult, Offer
from inquest.domain.errors import ConflictError
from inquest.sources.git import GitRepository


def create_branch(repo: GitRepository, offer: Offer) -> ActionResult:
    branch = branch_name(offer)
    with staged(repo, offer, keep_objects=True) as stage:
        if existing := repo.resolve(f"refs/heads/{branch}"):
            if stage.git("rev-parse", f"{existing}^{{tree}}") != stage.tree:
                raise ConflictError(f"The branch {branch} holds other changes; rename it, then approve again.")
            return ActionResult(succeeded=True, summary=f"The branch {branch} in {repo.path} already holds the patch.")
        message = f"{offer.title}\n\n{offer.body}"
        commit = stage.git("commit-tree", "--no-gpg-sign", "-p", stage.base, stage.tree, stdin=message)
        stage.git("update-ref", f"refs/heads/{branch}", commit, "")
    return ActionResult(succeeded=True, summary=f"Created the branch {branch} in {repo.path}.")
