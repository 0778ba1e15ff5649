"""Finds the commit behind a release's name."""

import re

from inquest.sources.git import GitRepository


def find_release(repo: GitRepository, name: str, service: str | None = None) -> str | None:
    """Understands a SHA, a tag, `shop@1.2.0`, `registry/shop:1.2.0` and `1.2.0+g1a2b3c4`."""
    version = re.split(r"[@:]", name)[-1]
    bare = version.removeprefix("v")
    hashes = re.findall(r"(?<![0-9a-f])(?=\d*[a-f])[0-9a-f]{7,40}\b", version)
    for spelling in dict.fromkeys([name, version, f"v{bare}", bare, *hashes]):
        if commit := repo.resolve(spelling):
            return commit
    tags = repo.text("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").split()
    prefixed = [tag for tag in tags if re.search(rf"[/@_-]v?{re.escape(bare)}$", tag)]
    own = [tag for tag in prefixed if service and service in tag] or prefixed
    return repo.resolve(own[0]) if len(own) == 1 else None
