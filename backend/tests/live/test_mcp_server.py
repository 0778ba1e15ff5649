"""The official MCP client calls `inquest mcp`."""

import os
import re
from contextlib import asynccontextmanager

import anyio
import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from inquest.domain.access import User
from inquest.service import tokens
from inquest.service.context import open_context
from inquest.settings.config import load_config
from tests.support.investigating import write_log
from tests.support.server import INQUEST, InquestProcess
from tests.support.waiting import free_port

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "app.log", "ERROR could not connect to postgres://app:hunter2024@ledger:5432: refused")


def over_stdio(*flags):
    arguments = [*INQUEST[1:], "mcp", *map(str, flags)]
    return Client(StdioServerParameters(command=INQUEST[0], args=arguments, env=dict(os.environ)))


@asynccontextmanager
async def over_http(url, token):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120)
    async with http, Client(streamable_http_client(url, http_client=http)) as client:
        yield client


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


async def text(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


async def start(client):
    return re.search(r"[0-9a-f]{12}", await text(client, "start_investigation", description="Orders fail"))[0]


async def report_of(client, started):
    while re.match(
        "Status: (queued|running)", report := await text(client, "read_investigation", investigation_id=started)
    ):
        await anyio.sleep(1)
    return report


async def test_an_agent_reads_with_the_same_guards_and_investigates(log):
    async with over_stdio("--logs", log) as client:
        assert not [name for name in await names(client) if re.search("approve|reject|decide", name)]
        found = await text(client, "search_logs", pattern="refused", limit=1)
        wrong = await client.call_tool("search_logs", {"patern": "refused"})
        report = await report_of(client, await start(client))
    assert "postgres://app:[masked]@ledger" in found
    assert wrong.is_error
    assert report.startswith("Status: done")
    assert "ledger" in report
    assert "hunter2024" not in report


async def test_one_group_is_all_that_can_be_listed_or_called(repo, log):
    repo.commit("Add prices", {"prices.py": "VAT = 19\n"})
    (repo.path.parent / "outside.txt").write_text("private")
    async with over_stdio("--repo", repo.path, "--logs", log, "--group", "code") as client:
        assert (await names(client)) & {"read_file", "search_logs", "start_investigation"} == {"read_file"}
        assert "VAT = 19" in await text(client, "read_file", path="prices.py")
        assert "private" not in await text(client, "read_file", path="../outside.txt")
        assert (await client.call_tool("search_logs", {"pattern": "refused"})).is_error


async def test_over_http_roles_decide_what_may_be_called(log, inquest_home):
    inquest_home.mkdir()
    (inquest_home / "inquest.toml").write_text(
        f'[server]\npublic_url = "https://inquest.example.com"\n[projects.shop]\nlogs = ["{log}"]\n[projects.blog]\n'
    )
    with open_context(load_config()) as context:
        responder, viewer, outsider = (
            tokens.issue(context, User(name=str(roles), roles=roles), by="test")
            for roles in ({"shop": "responder"}, {"shop": "viewer"}, {"blog": "approver"})
        )
    port = free_port()
    api = f"http://127.0.0.1:{port}/api"
    with InquestProcess("mcp", "--http", "--port", port, home=inquest_home) as server:
        server.wait_for_output("serves MCP at")
        async with over_http(f"{api}/mcp", responder) as client:
            assert "[masked]" in await text(client, "search_logs", pattern="refused")
            started = await start(client)
        async with over_http(f"{api}/mcp?group=code", responder) as client:
            assert await names(client) == set()
        async with over_http(f"{api}/mcp", viewer) as client:
            assert await names(client) == {"read_investigation"}
            assert (await text(client, "read_investigation", investigation_id=started)).startswith("Status: ")
            assert (await client.call_tool("search_logs", {"pattern": "refused"})).is_error
        async with over_http(f"{api}/mcp", outsider) as client:
            assert "needs the viewer role" in await text(client, "read_investigation", investigation_id=started)
        as_outsider = {"Authorization": f"Bearer {outsider}"}
        assert httpx.post(f"{api}/mcp?project=shop", headers=as_outsider, timeout=120).status_code == 403
        assert httpx.post(f"{api}/mcp", timeout=120).status_code == 401
        assert httpx.post(f"{api}/investigations/{started}/approve", timeout=120).status_code == 404
