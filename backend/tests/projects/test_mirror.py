import base64
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from inquest.domain.errors import SourceError
from inquest.domain.incident import Incident
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.tools.repository import repository
from inquest.tools.workspace import Workspace
from tests.support.investigating import investigate

TOKEN = "a-token-for-the-mirror"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INQUEST_CACHE", str(tmp_path / "cache"))


def mirror_for_a_run(url, **settings):
    with Workspace(Config(), Project(url=url, **settings), Incident(description="A test")) as workspace:
        return repository(workspace)


def test_each_run_sees_what_the_remote_holds_now(repo):
    first = repo.commit("Start", {"a.py": ""})
    repo.git("branch", "gone")
    mirror = mirror_for_a_run(repo.path.as_uri())
    assert mirror.resolve("HEAD") == mirror.resolve("gone") == first
    mirror.text("branch", "inquest/fix")
    repo.git("checkout", "-q", "-b", "trunk")
    second = repo.commit("More", {"b.py": ""})
    repo.git("tag", "v2"), repo.git("branch", "-D", "gone")
    mirror = mirror_for_a_run(repo.path.as_uri())
    assert [mirror.resolve(name) for name in ("HEAD", mirror.default_branch(), "v2")] == [second] * 3
    assert (mirror.resolve("gone"), mirror.resolve("inquest/fix")) == (None, first)


def test_a_remote_that_is_away_leaves_the_last_copy_and_a_gap(repo):
    commit = repo.commit("Start", {"a.py": ""})
    mirror_for_a_run(repo.path.as_uri())
    shutil.rmtree(repo.path)
    report = investigate("Orders fail", url=repo.path.as_uri())
    assert report.revision == commit
    assert "The mirror may be out of date" in [gap.what for gap in report.gaps]


class PrivateRemote(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {base64.b64encode(f'x-access-token:{TOKEN}'.encode()).decode()}":
            super().do_GET()
            return
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()


def test_a_private_remote_is_read_with_a_token_that_is_never_stored(repo, monkeypatch):
    commit = repo.commit("Start", {"a.py": ""})
    repo.git("update-server-info")
    monkeypatch.setenv("SHOP_TOKEN", TOKEN)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(repo.path / "no-settings"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PrivateRemote, directory=repo.path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/.git"
        try:
            with pytest.raises(SourceError, match="Cannot fetch"):
                mirror_for_a_run(url)
            mirror = mirror_for_a_run(url, url_token_env="SHOP_TOKEN")
        finally:
            server.shutdown()
    assert mirror.resolve("main") == commit
    assert not any(TOKEN.encode() in file.read_bytes() for file in mirror.path.rglob("*") if file.is_file())
