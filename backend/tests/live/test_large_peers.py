"""Checks against programs too large to install in CI. docs/mcp.md and docs/sources.md say how to run them."""

import json
import os
import socket
from pathlib import Path

import httpx
import pytest

from inquest.domain.evidence import ToolCall
from inquest.tools.registry import Registry
from tests.support.http import FakeServer, Reply
from tests.support.investigating import investigate, write_log
from tests.support.live_services import workspace_with
from tests.support.processes import running
from tests.support.waiting import free_port, require_program

REFUSED = "could not connect to ledger-db.internal:5432: Connection refused"


def opted_in(variable):
    return os.environ.get(variable) or pytest.skip(f"Set {variable} to run this")


def is_listening(port):
    socket.create_connection(("127.0.0.1", port)).close()
    return True


def test_the_real_mongodb_server_reads_and_cannot_write(tmp_path, monkeypatch):
    program, port = opted_in("INQUEST_TEST_MONGODB_MCP"), free_port()
    monkeypatch.setenv("MDB_MCP_CONNECTION_STRING", f"mongodb://127.0.0.1:{port}")
    common = {
        "secret_env": ["MDB_MCP_CONNECTION_STRING"],
        "env": {"MDB_MCP_TELEMETRY": "disabled", "HOME": str(tmp_path)},
        "timeout": 120,
    }
    servers = {
        "seed": {"command": [program], "allow": ["insert-many"], **common},
        "mongodb": {
            "command": [program, "--readOnly", "--disabledTools", "connect,export,atlas"],
            "allow": ["find", "count", "insert-many"],
            **common,
        },
    }
    mongod = [require_program("mongod"), "--dbpath", tmp_path, "--bind_ip", "127.0.0.1", "--port", port]
    with (
        running(mongod, tmp_path / "mongod.log", lambda: is_listening(port)),
        workspace_with({}, mcp=servers) as workspace,
    ):
        registry = Registry(workspace)

        def call(tool, **arguments):
            orders = {"connectionId": "preconfigured", "database": "shop", "collection": "orders"}
            return registry.call(ToolCall(tool=tool, arguments={**orders, **arguments}), "R1").receipt

        documents = [{"cart": "c-1042", "status": "failed"}, {"cart": "c-1043", "status": "paid"}]
        assert call("seed__insert-many", documents=documents).status == "ok"
        found = call("mongodb__find", filter={"status": "failed"}).output
        assert "c-1042" in found
        assert "c-1043" not in found
        assert "mongodb__insert-many" not in registry.tools


def scripted_model(request):
    """Calls the one tool, then makes one true claim and one invented."""
    findings = [
        {"claim": "The database ledger-db.internal refuses connections.", "quote": REFUSED},
        {"claim": "The disk is full.", "quote": "No space left on device"},
    ]
    call = {"id": "1", "type": "function", "function": {"name": "read_log", "arguments": "{}"}}
    has_read = any(message["role"] == "tool" for message in request.json["messages"])
    message = {"content": json.dumps({"findings": findings})} if has_read else {"content": None, "tool_calls": [call]}
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return Reply(
        {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}
    )


def test_the_real_holmes_engine_gives_evidence_from_its_raw_output_only(tmp_path):
    python, port = opted_in("INQUEST_TEST_HOLMES_PYTHON"), free_port()
    url, log = f"http://127.0.0.1:{port}", write_log(tmp_path / "app.log", f"ERROR {REFUSED}")
    offline = {"ENABLE_TELEMETRY": "false", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    environment = {"PATH": os.defpath, "HOME": str(tmp_path), **offline}
    with FakeServer(scripted_model) as model:
        command = [python, "-P", Path(__file__).parents[1] / "support/holmes_server.py", port, model.url, log]
        with running(command, tmp_path / "holmes.log", lambda: httpx.get(url), env=environment):
            report = investigate("Checkout fails", sources={"holmes": {"url": url}})
    assert [item.quote for item in report.evidence] == [REFUSED], report.gaps
    assert "No space left on device" in [item.text for item in report.dropped]
    assert model.requests[-1].json["response_format"]["json_schema"]["name"] == "causes"
