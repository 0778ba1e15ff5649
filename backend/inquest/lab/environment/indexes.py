"""This machine's package indexes, proxies and certificates, which the install step alone inherits."""

import configparser
import os
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from inquest.domain.masking import register_secret

_INHERITED = ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_INSECURE_HOST", "UV_HTTP_", "NPM_CONFIG_")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


@dataclass(frozen=True)
class IndexSettings:
    inherited: dict[str, str]
    index: list[str]
    extra_indexes: list[str]
    links: list[str]
    files: dict[str, Path]
    """Certificates and credentials, by the variable that must name each."""

    @property
    def folders(self) -> list[Path]:
        """Indexes that are folders. A `simple` folder links to files that lie beside it."""
        local = [folder for place in (*self.index, *self.extra_indexes, *self.links) if (folder := _folder(place))]
        is_private = {Path.home(), *Path.home().parents}
        return [path.parent if path.name == "simple" and path.parent not in is_private else path for path in local]

    def variables(self, with_folders: bool) -> dict[str, str]:
        def reachable(places: list[str]) -> list[str]:
            return [place for place in places if not (path := _folder(place)) or (with_folders and path.exists())]

        index, extras, links = reachable(self.index)[:1], reachable(self.extra_indexes), reachable(self.links)
        translated = {
            **dict.fromkeys(("PIP_INDEX_URL", "UV_INDEX_URL"), " ".join(index)),
            **dict.fromkeys(("PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL"), " ".join(extras)),
            "PIP_FIND_LINKS": " ".join(links),
            "UV_FIND_LINKS": ",".join(links),
            # pip takes the best version from any index, and these settings were written for it.
            "UV_INDEX_STRATEGY": "unsafe-best-match" if extras else "",
        }
        return {name: value for name, value in translated.items() if value} | self.inherited


def index_settings() -> IndexSettings:
    pip = _pip_options()
    inherited = _uv_indexes() | {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(_INHERITED) or name.upper() in _PROXIES
    }
    if "trusted-host" in pip:
        inherited.setdefault("UV_INSECURE_HOST", " ".join(pip["trusted-host"].split()))
    for name, value in inherited.items():
        register_secret(value if name.upper().endswith(("PASSWORD", "TOKEN")) else None)
    certificates = next(filter(None, [*map(os.environ.get, _CERTIFICATE_VARIABLES), pip.get("cert")]), "")
    files = {
        **dict.fromkeys(_CERTIFICATE_VARIABLES, Path(certificates)),
        "NETRC": Path(os.environ.get("NETRC", Path.home() / ".netrc")),
        "NPM_CONFIG_USERCONFIG": Path(os.environ.get("NPM_CONFIG_USERCONFIG", Path.home() / ".npmrc")),
    }
    return IndexSettings(
        inherited,
        pip.get("index-url", "").split(),
        pip.get("extra-index-url", "").split(),
        [*pip.get("find-links", "").split(), *filter(None, os.environ.get("UV_FIND_LINKS", "").split(","))],
        {name: file for name, file in files.items() if file.is_file()},
    )


def _user_settings() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME", Path.home() / ".config"))


def _pip_options() -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    home, chosen = Path.home(), os.environ.get("PIP_CONFIG_FILE", "")
    in_home = [home / ".pip", home / "Library/Application Support/pip", _user_settings() / "pip"]
    files = ["/etc/pip.conf", *(str(folder / "pip.conf") for folder in in_home), chosen]
    with suppress(configparser.Error, UnicodeDecodeError):
        parser.read([] if chosen == os.devnull else files, "utf-8-sig")
    options = {key: value for name in ("global", "install") if name in parser for key, value in parser[name].items()}
    options |= {name[4:].lower(): value for name, value in os.environ.items() if name.startswith("PIP_")}
    return {key.replace("_", "-"): value for key, value in options.items()}


def _uv_indexes() -> dict[str, str]:
    variables: dict[str, str] = {}
    for file in (Path("/etc/uv/uv.toml"), _user_settings() / "uv/uv.toml"):
        with suppress(OSError, ValueError, KeyError):
            table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
            if "index-url" in table:
                variables["UV_INDEX_URL"] = table["index-url"]
            for index in table.get("index", []):
                place = f"{index['name']}={index['url']}" if "name" in index else index["url"]
                if index.get("default"):
                    variables["UV_DEFAULT_INDEX"] = place
                else:
                    variables["UV_INDEX"] = f"{variables.get('UV_INDEX', '')} {place}".strip()
    return variables


def _folder(place: str) -> Path | None:
    address = urlsplit(place)
    return Path(unquote(address.path)) if address.scheme in ("", "file") else None
