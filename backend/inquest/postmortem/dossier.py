"""The evidence that a postmortem cites, numbered as it is first used."""

import shlex
from pathlib import Path

from inquest.analysis.logs.summary import render_record
from inquest.domain.evidence import Evidence, Receipt
from inquest.domain.logs import LogRecord
from inquest.domain.masking import mask
from inquest.domain.postmortem import Statement
from inquest.domain.report import Report
from inquest.tools.live import live_logs
from inquest.tools.workspace import Workspace

_MAX_QUOTE = 600
_UNPACKERS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz"}


class Dossier:
    def __init__(self, workspace: Workspace, report: Report) -> None:
        self.evidence: list[Evidence] = []
        self.receipts: list[Receipt] = []
        self._workspace, self._report = workspace, report

    def adopt(self, ids: list[str], among: list[Evidence] | None = None) -> list[str]:
        """Cite what the investigation found."""
        known = {item.id: item for item in among or self._report.evidence}
        return list(dict.fromkeys(self._add(known[name]) for name in ids if name in known))

    def experiment(self, tool: str, claim: str) -> list[Statement]:
        """What the lab's last experiment of this kind showed, if there was one."""
        receipts = [r for r in self._report.receipts if r.tool == tool and r.summary in r.output]
        cited = [Evidence(id="", claim=claim, quote=r.summary, receipt=r.id, how_to_see=r.how_to_see) for r in receipts]
        return [Statement(text=item.quote, evidence=[self._add(item)]) for item in cited[-1:]]

    def record(self, record: LogRecord, claim: str) -> str:
        """Cite one record as it was logged."""
        output = render_record(record)
        return self._cite(
            output, output.removeprefix(f"{record.source}:{record.line}: ").strip(), claim, self._how_to_see(record)
        )

    def count(self, line: str, claim: str, pattern: str) -> str:
        """Cite what code counted. `pattern` finds the records again."""
        files = [str(path) for path in self._workspace.project.logs]
        finding = f"inquest logs {shlex.join(files)} --records | grep -F {shlex.quote(pattern)}"
        line = mask(line)
        return self._cite(line, line, claim, finding if files else self._live_queries())

    def _cite(self, output: str, quote: str, claim: str, how_to_see: str) -> str:
        receipt = next((known for known in self.receipts if known.output == output), None)
        if receipt is None:
            name, how_to_see = f"P{len(self.receipts) + 1}", mask(how_to_see)
            receipt = Receipt(id=name, tool="read_logs", arguments={}, output=output, how_to_see=how_to_see)
            receipt.summary, receipt.source = mask(claim), "logs"
            self.receipts.append(receipt)
        quote = quote[:_MAX_QUOTE]
        return self._add(
            Evidence(id="", claim=mask(claim), quote=quote, receipt=receipt.id, how_to_see=receipt.how_to_see)
        )

    def _add(self, item: Evidence) -> str:
        for known in self.evidence:
            # The investigation quotes a record with its place before it, or one line of it.
            if known.quote.endswith(item.quote) or item.quote.endswith(f": {known.quote}"):
                return known.id
        self.evidence.append(item.model_copy(update={"id": f"E{len(self.evidence) + 1}"}))
        return self.evidence[-1].id

    def _how_to_see(self, record: LogRecord) -> str:
        file = Path(record.source)
        if not file.is_file():
            return self._live_queries() or f"Line {record.line} of {record.source}"
        lines = f"{record.line},{record.line + more}" if (more := record.raw.strip().count("\n")) else record.line
        if unpacker := _UNPACKERS.get(file.suffix):
            return f"{unpacker} -dc {shlex.quote(str(file))} | sed -n {lines}p"
        return f"sed -n {lines}p {shlex.quote(str(file))}"

    def _live_queries(self) -> str:
        return "\n".join(reading.how_to_see for reading in live_logs(self._workspace).readings)
