"""Poetry's manifest and lock as standard requirements, so that Poetry itself is not needed."""

import re
from collections import defaultdict
from typing import Any

from packaging.version import Version

from inquest.lab.environment.plan import FOR_TESTS


def requirements(poetry: dict[str, Any]) -> list[str]:
    """What `poetry install` would ask for, given the [tool.poetry] table."""
    tables = [poetry.get("dependencies", {}), poetry.get("dev-dependencies", {})]
    tables += [
        group.get("dependencies", {})
        for name, group in poetry.get("group", {}).items()
        if name in FOR_TESTS or not group.get("optional")
    ]
    return [
        _requirement(name, each if isinstance(each, dict) else {"version": each})
        for table in tables
        for name, wanted in table.items()
        if name != "python"
        for each in (wanted if isinstance(wanted, list) else [wanted])
    ]


def constraints(lock: dict[str, Any]) -> list[str]:
    """Only constraints, because a lock also lists other platforms' packages, and an older one does not say which."""
    versions: defaultdict[str, list[str]] = defaultdict(list)
    pins = []
    for package in lock.get("package", []):
        source = package.get("source", {})
        if source.get("type") == "git":
            pins.append(f"{package['name']} @ {_git_url(source['url'], source['resolved_reference'], source)}")
        elif source.get("type") not in ("directory", "file", "url"):
            versions[package["name"]].append(package["version"])
    for name, locked in versions.items():
        oldest, newest = min(locked, key=Version), max(locked, key=Version)
        pins.append(f"{name}=={newest}" if oldest == newest else f"{name}>={oldest},<={newest}")
    return pins


def specifier(wanted: str) -> str:
    """Poetry's notation for a range of versions, in the standard one. Empty where that has no equal."""
    text = wanted.strip()
    if match := re.fullmatch(r"([\^~]) *(\d+(?:\.\d+)*)", text):
        parts = match[2].split(".")
        first_nonzero = next((index for index, part in enumerate(parts) if int(part)), len(parts) - 1)
        fixed = parts[: first_nonzero + 1 if match[1] == "^" else 2]
        return f">={match[2]},=={'.'.join(fixed)}.*"
    if "|" in text:
        return ""
    text = re.sub(r"(?<=[\d*]) +(?=[<>=!])", ",", text)
    return f"=={text}" if text[:1].isdigit() else text if re.match(r"[<>]|[=!~]=", text) else ""


def _requirement(name: str, wanted: dict[str, Any]) -> str:
    extras = f"[{','.join(wanted['extras'])}]" if wanted.get("extras") else ""
    if path := wanted.get("path"):
        # A folder's code must come from each trial's tree, never from a copy.
        return f"{path}{extras}" if path.endswith((".whl", ".tar.gz", ".zip")) else f"--editable={path}{extras}"
    if "git" in wanted:
        reference = wanted.get("rev") or wanted.get("tag") or wanted.get("branch")
        source = f" @ {_git_url(wanted['git'], reference, wanted)}"
    else:
        source = f" @ {wanted['url']}" if "url" in wanted else specifier(wanted.get("version", "*"))
    pythons = re.findall(r"([<>=!~]+) *([\d.*]+)", specifier(wanted.get("python", "*")))
    markers = [
        *(f"python_full_version {operator} '{version}'" for operator, version in pythons),
        *([f"sys_platform == '{wanted['platform']}'"] if "platform" in wanted else []),
        *([f"({wanted['markers']})"] if "markers" in wanted else []),
    ]
    return f"{name}{extras}{source}" + (f" ; {' and '.join(markers)}" if markers else "")


def _git_url(url: str, reference: str | None, options: dict[str, Any]) -> str:
    folder = f"#subdirectory={options['subdirectory']}" if "subdirectory" in options else ""
    return f"git+{url}{f'@{reference}' if reference else ''}{folder}"
