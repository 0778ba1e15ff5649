"""Opt in with INQUEST_TEST_GGUF=/path/to/model.gguf and llama.cpp's `llama-server` on the PATH. Any model will do."""

import os
import subprocess

import httpx
import pytest

from inquest.settings.config import Config
from tests.support.billing import build_billing, investigate
from tests.support.waiting import free_port, require_program, wait_until

GGUF = os.environ.get("INQUEST_TEST_GGUF")


@pytest.fixture
def llama_server():
    port = free_port()
    command = [require_program("llama-server"), "-m", GGUF, "--port", str(port), "-c", "8192", "-np", "1"]
    # A tiny model otherwise repeats one phrase until the window is full, which takes minutes a call.
    command += ["--repeat-penalty", "1.3"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:

        def is_ready():
            assert process.poll() is None, "llama-server ended"
            try:
                return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
            except httpx.TransportError:
                return False

        try:
            wait_until(is_ready, "llama-server")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.mark.skipif(not GGUF, reason="Set INQUEST_TEST_GGUF to run against a real llama.cpp server")
@pytest.mark.timeout(7200)
def test_a_whole_run_against_llama_cpp(llama_server, tmp_path):
    billing = build_billing(tmp_path)
    config = Config(model={"name": "local", "provider": "llamacpp", "base_url": llama_server, "timeout": 120})
    report, _ = investigate(billing.project, config, use_lab=True)
    print(report.model_dump_json(indent=1, include={"headline", "usage", "gaps", "dropped", "narrative"}))

    assert report.reasoner == "local"
    assert report.root_cause.commit == billing.culprit
    outputs = {receipt.id: receipt.output for receipt in report.receipts}
    assert all(evidence.quote in outputs[evidence.receipt] for evidence in report.evidence)
