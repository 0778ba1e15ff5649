"""A queue worker that catches and logs its failures, and a command that cron runs."""

from tests.support.replay import Service

_PRODUCT = {
    "src/invoicing/__init__.py": "",
    "src/invoicing/totals.py": """
        from decimal import ROUND_HALF_UP, Decimal

        VAT = Decimal("0.20")


        def total_of(lines, discount=None):
            net = sum(Decimal(line["price"]) * line.get("quantity", 1) for line in lines)
            return (net * (1 + VAT) - Decimal(discount or 0)).quantize(Decimal("0.01"), ROUND_HALF_UP)
    """,
    "src/invoicing/worker.py": """
        import json
        import logging
        from dataclasses import dataclass

        from invoicing.totals import total_of

        log = logging.getLogger(__name__)


        @dataclass
        class Job:
            id: str
            payload: dict


        class Worker:
            def __init__(self):
                self.invoices = {}

            def process(self, job: Job):
                log.info("received job %s payload=%s", job.id, json.dumps(job.payload))
                try:
                    self.invoices[job.id] = self.invoice(job.payload)
                except Exception:
                    log.exception("job %s failed", job.id)
                    return "failed"
                return "done"

            def invoice(self, order):
                return {"customer": order["customer"], "total": str(total_of(order["lines"], order.get("discount")))}
    """,
    "src/invoicing/report.py": """
        import argparse
        import calendar


        def days_in(month):
            year, number = map(int, month.split("-"))
            return calendar.monthrange(year, number)[1]


        def main(argv=None):
            parser = argparse.ArgumentParser()
            parser.add_argument("--month")
            print(days_in(parser.parse_args(argv).month), "days")
            return 0
    """,
}
_TESTS = {
    "tests/test_worker.py": """
        import pytest

        from invoicing.worker import Job, Worker


        @pytest.fixture
        def worker():
            return Worker()


        def test_an_order_is_invoiced(worker):
            job = Job("j1", {"customer": "acme", "lines": [{"price": "10.00", "quantity": 2}]})
            assert worker.process(job) == "done"
            assert worker.invoices["j1"]["total"] == "24.00"
    """
}
_TRAFFIC = """
    import contextlib, io
    sys.path.insert(0, "src")
    from invoicing import report
    from invoicing.worker import Job, Worker
    for n in range(60):
        tick()
        line = {"price": f"{n + 1}.{n * 7 % 100:02}", **({"quantity": 3} if n % 4 else {})}
        Worker().process(Job(f"job-{int(now)}", {"customer": f"shop{n % 5}", "lines": [line]}))
        if n % 10 == 0:
            tick()
            logging.info("running python -m invoicing.report --month 2025-12")
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    report.main(["--month", "2025-12"])
            except Exception:
                logging.exception("the report crashed")
"""
INVOICING = Service({**_PRODUCT, **_TESTS}, _TRAFFIC)

NO_DEFAULT_QUANTITY = ("src/invoicing/totals.py", 'line.get("quantity", 1)', 'line["quantity"]')
ROUNDED_DOWN = ("src/invoicing/totals.py", "ROUND_HALF_UP", "ROUND_DOWN")
HIGHER_VAT = [("src/invoicing/totals.py", '"0.20"', '"0.25"'), ("tests/test_worker.py", '"24.00"', '"25.00"')]
THIRTEENTH_MONTH = ("src/invoicing/report.py", "(year, number)", "(year, number + 1)")
WEAKENED_TEST = ("tests/test_worker.py", '    assert worker.invoices["j1"]["total"] == "24.00"\n', "")
LOST_VAT = ("src/invoicing/totals.py", "net * (1 + VAT)", "net")
