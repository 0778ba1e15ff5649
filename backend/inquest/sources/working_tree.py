"""Tells whether a checkout has uncommitted changes."""

from inquest.sources.git import GitRepository, run_git


def uncommitted_paths(repo: GitRepository) -> list[str]:
    if repo.is_bare:
        return []
    # Comparing files would run the repository's clean filters, so each one that it configures is blanked first.
    keys = repo.text("config", "-z", "--name-only", "--get-regexp", r"^filter\.", accept=(0, 1)).split("\0")[:-1]
    variables = {"GIT_CONFIG_COUNT": str(len(keys))}
    for number, key in enumerate(keys):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
    listing = run_git(repo.path, "status", *options, variables=variables).decode(errors="replace")
    return [entry[3:] for entry in listing.split("\0") if entry]
