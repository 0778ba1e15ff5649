"""The revisions at which the code may still have been healthy."""

from dataclasses import dataclass

from inquest.domain.changes import Suspect
from inquest.sources.git import GitRepository

MAX_SUSPECTS = 5
MAX_BETWEEN = 3
_STEPS_BACK = (10, 40, 160)


@dataclass
class Earlier:
    near: list[str]
    """From just before the trouble, the likeliest first."""
    far: list[str]
    """For a bug that is older than that. The further back, the more of the differences are intended."""
    between: list[str]
    """Newer than the release, for a test that needs something which the release lacks."""
    has_release: bool
    """The first is known to have run in production without the symptom."""


def earlier_revisions(
    repository: GitRepository, deployed: str, suspects: list[Suspect], release: str | None
) -> Earlier:
    commits = [suspect.commit for suspect in suspects if suspect.commit][:MAX_SUSPECTS]
    parents = [parent for commit in commits if (parent := repository.resolve(f"{commit}^"))]
    oldest = sorted(
        parents, key=lambda parent: int(repository.text("rev-list", "--count", f"{parent}..{deployed}", "--"))
    )
    release = release and repository.resolve(release)
    chosen: list[str] = []
    for revision in filter(None, [release, *parents[:1], *oldest[-1:]]):
        is_older = not chosen or not repository.is_ancestor(chosen[-1], revision)
        if revision != deployed and is_older and repository.is_ancestor(revision, deployed):
            chosen.append(revision)
    start = chosen[-1] if chosen else deployed
    history = repository.text("rev-list", "--first-parent", f"-{_STEPS_BACK[-1] + 1}", start, "--").split()
    steps = sorted(
        {*(min(step, len(history) * 3 // 4) for step in _STEPS_BACK), min(len(history) - 1, _STEPS_BACK[-1])}
    )
    chosen += [history[step] for step in ([1] if not chosen else []) + steps if 0 < step < len(history)]
    chosen = list(dict.fromkeys(chosen))
    near = 1 if chosen[:1] == [release] else 2
    between = [each for each in parents if chosen and each not in chosen and repository.is_ancestor(chosen[0], each)]
    return Earlier(chosen[:near], chosen[near:], between[:MAX_BETWEEN], chosen[:1] == [release])
