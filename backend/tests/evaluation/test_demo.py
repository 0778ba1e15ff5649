import sys

import httpx
import pytest

from harness.publishing import ROOT
from tests.support.server import InquestProcess


def test_the_demo_starts_an_investigation_and_takes_its_server_down_with_it(tmp_path):
    arguments = ("--home", tmp_path, "--port", 0, "--only", "healthy-deploy", "--only", "null-webhook")
    with InquestProcess(*arguments, home=tmp_path, command=[sys.executable, ROOT / "scripts/demo.py"]) as demo:
        url, investigation = demo.wait_for_output(r"(http://\S+)/investigations/(\S+)\n").groups()
        started = httpx.get(f"{url}/api/investigations/{investigation}").json()
        assert "/webhooks/cardgate" in started["incident"]["description"]
        assert "Did the deploy break anything?" in httpx.get(f"{url}/api/projects").text
        httpx.post(f"{url}/api/investigations/{investigation}/cancel")
        assert demo.stop() == 0
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"{url}/api/health")
