"""Maps the paths of a deployment onto the repository."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "node_modules"}
_TEST_FOLDERS = {"test", "tests", "__tests__"}


def is_test_path(path: str) -> bool:
    file = PurePosixPath(path)
    return (
        bool(_TEST_FOLDERS.intersection(file.parts[:-1]))
        # Within a package, these hold code that ships: helpers for its users' tests, or a specification's types.
        or path.startswith("testing/")
        or ("spec" in file.parts[:-1] and file.suffix != ".py")
        or file.name.startswith("test_")
        or file.name in {"conftest.py", "tests.py"}
        or file.stem.endswith(("_test", ".test", ".spec"))
    )


class PathMap:
    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: defaultdict[str, list[list[str]]] = defaultdict(list)
        for file in files:
            parts = file.split("/")
            self._by_name[parts[-1]].append(parts)

    def find(self, deployed: str) -> str | None:
        """The file that shares the longest ending with this path, or None for a library's file."""
        parts = deployed.replace("\\", "/").split("/")
        scored = [(_shared_ending(parts, known), -len(known), known) for known in self._by_name.get(parts[-1], [])]
        if not scored:
            return None
        shared, _, best = max(scored)
        installed_at = max((i for i, part in enumerate(parts) if part in _LIBRARY_FOLDERS), default=None)
        if installed_at is not None:
            # The project itself may be installed as a package; then its whole import path matches.
            return "/".join(best) if shared >= len(parts) - installed_at - 1 else None
        if any(part.startswith("python3") for part in parts[:-1]):
            return None
        is_unambiguous = shared > 1 or len(best) == 1 or len(scored) == 1
        return "/".join(best) if is_unambiguous else None


def _shared_ending(left: list[str], right: list[str]) -> int:
    pairs = list(zip(reversed(left), reversed(right), strict=False))
    return next((index for index, (one, other) in enumerate(pairs) if one != other), len(pairs))
