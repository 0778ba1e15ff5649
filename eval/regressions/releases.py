"""Source distributions, from the package index that this machine is set up to use."""

import functools
import hashlib
import html
import re
import tarfile
import urllib.parse
import urllib.request
from pathlib import Path

from harness.cache import cached_folder
from inquest.domain.errors import InquestError
from inquest.lab.environment.indexes import index_settings

PUBLIC_INDEX = "https://pypi.org/simple"
GENERATED = re.compile(r"(^|/)(PKG-INFO|__pycache__|\.git|[^/]*\.egg-info|[^/]*\.pyc)(/|$)")
TIMEOUT_SECONDS = 120


def unpack(package: str, version: str, target: Path, keep: str = "") -> None:
    """Write a release's regular files, without generated metadata outside the folder `keep`."""
    folder = cached_folder(f"{package}-{version}", [], functools.partial(_download, package, version))
    with tarfile.open(folder / "source.tar.gz") as archive:
        for member in archive:
            parts = Path(member.name).parts[1:]
            source = archive.extractfile(member) if member.isfile() else None
            if source is None or not parts or ".." in parts:
                continue
            if parts[0] != keep and GENERATED.search("/".join(parts)):
                continue
            path = target.joinpath(*parts)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source.read())
            path.chmod(0o755 if member.mode & 0o100 else 0o644)


def _download(package: str, version: str, folder: Path) -> None:
    try:
        address, _, digest = _addresses(package)[version].partition("#sha256=")
        with urllib.request.urlopen(address, timeout=TIMEOUT_SECONDS) as response:
            data = response.read()
    except (OSError, KeyError) as error:
        raise InquestError(f"Cannot download {package} {version} ({error}); check pip's index.") from error
    if digest and hashlib.sha256(data).hexdigest() != digest:
        raise InquestError(f"The download of {package} {version} does not match its checksum; try again.")
    (folder / "source.tar.gz").write_bytes(data)


@functools.cache
def _addresses(package: str) -> dict[str, str]:
    index = next(iter(index_settings().index), PUBLIC_INDEX).rstrip("/")
    with urllib.request.urlopen(f"{index}/{package}/", timeout=TIMEOUT_SECONDS) as page:
        base, text = page.url, page.read().decode()
    links = re.findall(r'href="([^"]+-(\d[^-/"]*)\.tar\.gz[^"]*)"', text)
    return {version: urllib.parse.urljoin(base, html.unescape(link)) for link, version in links}
