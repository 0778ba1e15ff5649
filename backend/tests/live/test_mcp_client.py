import sys
from pathlib import Path

import httpx
import pytest

from inquest.domain.evidence import ToolCall
from inquest.tools.registry import Registry
from tests.support.http import FakeServer, Reply
from tests.support.live_services import TOKEN, workspace_with
from tests.support.processes import running
from tests.support.waiting import free_port, require_program

# -P keeps the script's folder, which holds an http.py, off the import path.
SERVER = [sys.executable, "-P", str(Path(__file__).parents[1] / "support/mcp_server.py")]

pytestmark = pytest.mark.usefixtures("live_tokens")


@pytest.fixture(scope="module")
def http_server(tmp_path_factory):
    port, log = free_port(), tmp_path_factory.mktemp("mcp") / "server.log"
    with running([*SERVER, port, TOKEN], log, lambda: httpx.get(f"http://127.0.0.1:{port}")):
        yield f"http://127.0.0.1:{port}"


def call(workspace, tool, **arguments):
    return Registry(workspace).call(ToolCall(tool=tool, arguments=arguments), "R1")


def with_server(**settings):
    return workspace_with({}, mcp={"orders": {"timeout": 120, "allow": ["read_order"], **settings}})


def test_the_real_filesystem_server_can_read_but_not_write(tmp_path):
    (tmp_path / "runbook.md").write_text("Restart the worker first.")
    command = [require_program("mcp-server-filesystem"), str(tmp_path)]
    with workspace_with(
        {}, mcp={"files": {"command": command, "allow": ["read_text_file"], "timeout": 120}}
    ) as workspace:
        assert [name for name in Registry(workspace).tools if name.startswith("files")] == ["files__read_text_file"]
        read = call(workspace, "files__read_text_file", path=str(tmp_path / "runbook.md")).receipt
        missing = call(workspace, "files__read_text_file", path=str(tmp_path / "none.md")).receipt
        write = call(workspace, "files__write_file", path=str(tmp_path / "new.md"), content="x").receipt
    assert (read.status, read.output) == ("ok", "Restart the worker first.")
    assert "read_text_file on the MCP server files" in read.how_to_see
    assert (missing.status, write.status) == ("error", "error")
    assert not (tmp_path / "new.md").exists()


@pytest.mark.parametrize(("transport", "path"), [("http", "/mcp"), ("sse", "/sse")])
def test_a_remote_server_is_called_with_its_token_and_its_answer_is_masked(http_server, transport, path):
    with with_server(url=http_server + path, transport=transport, token_env="LIVE_TOKEN") as workspace:
        receipt = call(workspace, "orders__read_order", order="c-1042").receipt
    assert receipt.output == "Found one\nstatus: failed\npassword=[masked]"
    with with_server(url=http_server + path, transport=transport) as workspace:
        assert "401" in call(workspace, "survey_mcp_servers").gaps[0].why


def test_a_command_gets_only_the_secrets_named_for_it_and_may_hang_or_die():
    allow = ["read_variable", "hang", "die", "misspelt"]
    with with_server(command=SERVER, allow=allow, secret_env=["LIVE_TOKEN"]) as workspace:
        assert "has no tool misspelt" in call(workspace, "survey_mcp_servers").gaps[0].why
        assert call(workspace, "orders__read_variable", name="LIVE_TOKEN").receipt.output == "[masked]"
        settings = workspace.project.mcp["orders"]
        settings.timeout = 0.05
        assert "did not answer within 0.05 s" in call(workspace, "orders__hang").receipt.output
        settings.timeout = 120
        assert call(workspace, "orders__read_variable", name="DD_APP_KEY").receipt.output == "unset"
        assert "The MCP server orders failed" in call(workspace, "orders__die").receipt.output


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"command": ["no-such-mcp-server"]}, "no-such-mcp-server"),
        ({"command": [sys.executable, "-c", "exit('no connection string')"]}, "no connection string"),
        ({"command": [sys.executable, "-c", "import sys; sys.stdin.read()"], "timeout": 0.2}, "did not answer"),
        ({"command": SERVER, "secret_env": ["UNSET_KEY"]}, "UNSET_KEY is not set"),
    ],
)
def test_a_command_that_does_not_start_is_a_gap(settings, why):
    with with_server(**settings) as workspace:
        [gap] = call(workspace, "survey_mcp_servers").gaps
    assert gap.what == "MCP server orders"
    assert why in gap.why


@pytest.mark.parametrize("reply", [Reply("", 429), Reply("<html>"), Reply({})])
def test_a_url_that_is_no_mcp_server_is_a_gap(reply):
    with FakeServer(lambda _: reply) as server, with_server(url=server.url) as workspace:
        [gap] = call(workspace, "survey_mcp_servers").gaps
    assert "The MCP server orders failed" in gap.why
