"""A tiny project with one regression, its log and a script that shows it: the cheapest whole investigation."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.repos import RepoBuilder

DESCRIPTION = "Checkout fails for empty baskets"

_PRICES = "def average(prices):\n    return {}\n"
_TEST = "from shop.prices import average\n\n\ndef test_average():\n    assert average([2, 4]) == 3\n"
_TRACEBACK = """Traceback (most recent call last):
  File "/srv/app/shop/prices.py", line 2, in average
    return sum(prices) / len(prices)
ZeroDivisionError: division by zero"""


class BrokenShop:
    def __init__(self, folder: Path) -> None:
        self.repo = RepoBuilder(folder / "shop")
        healthy = _PRICES.format("sum(prices) / len(prices) if prices else 0")
        self.repo.commit(
            "Add prices", {"shop/__init__.py": "", "shop/prices.py": healthy, "tests/test_prices.py": _TEST}
        )
        self.culprit = self.repo.commit("Simplify", {"shop/prices.py": _PRICES.format("sum(prices) / len(prices)")})
        self.repo.commit("Describe the shop", {"README.md": "A shop.\n"})
        self.repro = folder / "repro.py"
        self.repro.write_text("from shop.prices import average\n\nassert average([]) == 0\n")
        self.log = folder / "shop.log"
        start = datetime(2026, 3, 1, 12, tzinfo=UTC)
        lines = [
            f"{(start + timedelta(minutes=minute)).isoformat()} "
            + (f"ERROR checkout failed\n{_TRACEBACK}" if minute > 45 else "INFO checkout done")
            for minute in range(60)
        ]
        self.log.write_text("\n".join(lines) + "\n")

    @property
    def flags(self) -> list[str]:
        return [f"--repo={self.repo.path}", f"--logs={self.log}", f"--repro={self.repro}", f"--python={sys.executable}"]

    def toml(self, name: str = "shop", *, lab: bool = True) -> str:
        """Without the lab, a project of logs alone."""
        sources = {"repo": self.repo.path, "repro": self.repro, "python": sys.executable} if lab else {}
        lines = [f'{key} = "{value}"' for key, value in sources.items()]
        return "\n".join([f"[projects.{name}]", f'logs = ["{self.log}"]', *lines, ""])
