"""Builds the web app into the package, so that installing a wheel needs no Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WEB_APP = "backend/inquest/api/static"


class WebAppHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        frontend, index = Path(self.root, "frontend"), Path(self.root, WEB_APP, "index.html")
        if frontend.is_dir() and _is_stale(index, frontend):
            self._build(frontend, index)
        build_data["artifacts"].append(f"/{WEB_APP}")

    def _build(self, frontend: Path, index: Path) -> None:
        npm = shutil.which("npm")
        if npm is None:
            kept = "keeps the web app that was built earlier" if index.exists() else "has no web app"
            self.app.display_warning(f"npm was not found, so this package {kept}. Install Node 20 or later.")
            return
        if not (frontend / "node_modules").is_dir():
            subprocess.run([npm, "ci", "--no-audit", "--no-fund"], cwd=frontend, check=True)
        subprocess.run([npm, "run", "build"], cwd=frontend, check=True)


def _is_stale(index: Path, frontend: Path) -> bool:
    sources = [*frontend.glob("*.json"), *frontend.glob("*.html"), *frontend.glob("*.ts"), *frontend.glob("src/**/*")]
    return not index.exists() or any(source.stat().st_mtime > index.stat().st_mtime for source in sources)
