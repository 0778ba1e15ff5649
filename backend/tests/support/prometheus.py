"""A real Prometheus whose history a test writes."""

import subprocess
from contextlib import contextmanager
from datetime import timedelta

import httpx
import yaml

from tests.support.processes import running
from tests.support.waiting import free_port, require_program

SCRAPE = timedelta(seconds=15)


def checkout_outage(start, onset, end):
    """Three services' request counters, as scraped. From the onset, a third of checkout's requests fail."""
    samples = {}
    for service in ("catalogue", "checkout", "search"):
        good = failed = 0
        for step in range((end - start) // SCRAPE + 1):
            time = start + step * SCRAPE
            requests = 148 + step * 7 % 5
            failures = requests // 3 if service == "checkout" and time > onset else 0
            good, failed = good + requests - failures, failed + failures
            for code, count in (("200", good), ("500", failed)):
                if count:
                    series = f'http_requests_total{{service="{service}",code="{code}"}}'
                    samples.setdefault(series, []).append((time, count))
    return samples


@contextmanager
def prometheus(folder, samples, config=None):
    """Yields its URL. `samples` maps a series, as `name{label="value"}`, to its times and values."""
    lines = [f"{series} {value} {time.timestamp()}" for series, points in samples.items() for time, value in points]
    (folder / "history.txt").write_text("\n".join([*lines, "# EOF\n"]))
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config or {}))
    backfill = [require_program("promtool"), "tsdb", "create-blocks-from", "openmetrics", "history.txt", "data"]
    subprocess.run(backfill, cwd=folder, check=True, capture_output=True)
    address = f"127.0.0.1:{free_port()}"
    command = [
        require_program("prometheus"),
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        f"--web.listen-address={address}",
    ]
    url = f"http://{address}"
    with running(command, folder / "prometheus.log", lambda: httpx.get(f"{url}/-/ready").is_success, cwd=folder):
        yield url
