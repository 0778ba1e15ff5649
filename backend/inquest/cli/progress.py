"""Shows a run's events on standard error as they happen."""

import time
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from inquest.cli.terminal import printable
from inquest.domain import events
from inquest.domain.events import Event, Phase

_PHASES: dict[Phase, str] = {
    "triage": "Reading the description",
    "survey": "Surveying the sources",
    "plan": "Planning",
    "explore": "Looking closer",
    "hypothesize": "Forming hypotheses",
    "verify": "Trying to refute them",
    "lab": "Experimenting in the sandbox",
    "score": "Weighing the evidence",
    "fix": "Looking for a patch",
    "report": "Writing the report",
}
_VERDICT_STYLES = {"supported": "green", "refuted": "dim", "unknown": "yellow"}


class Progress:
    """A line for each finding. On a terminal, a spinner beneath them names what is under way."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False)
        self._spinner = Spinner("dots", "Starting")
        self._live = Live(self._spinner, console=self._console, transient=True, redirect_stdout=False)
        self._began = time.monotonic()
        self._reasons: dict[str, str] = {}
        self._heading: str | None = None

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, event: Event) -> None:
        match event:
            case events.PhaseStarted(phase=phase):
                # Printed with the phase's first line, so that phases with nothing to say leave no trace.
                self._heading = _PHASES[phase]
                self._spinner.update(text=self._heading)
            case events.ToolCalled(receipt=receipt, reason=reason, tool=tool):
                self._reasons[receipt] = reason or tool
                self._spinner.update(text=Text(_one_line(reason or tool)))
            case events.ToolAnswered(receipt=receipt, status=status, summary=summary):
                reason = self._reasons.get(receipt, receipt).rstrip(".")
                self._line(f"{reason}: {summary or status}", "yellow" if status == "error" else "")
            case _:
                if line := _describe(event):
                    self._line(*line)

    def _line(self, text: str, style: str) -> None:
        if self._heading:
            self._print(Text(self._heading, "bold"))
            self._heading = None
        self._print(Text(f"  {_one_line(text)}", style))

    def _print(self, text: Text) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        self._console.print(Text.assemble((f"{minutes:2}:{seconds:02} ", "dim"), text), soft_wrap=True)


def _describe(event: Event) -> tuple[str, str] | None:
    match event:
        case events.HypothesisChanged(hypothesis=hypothesis) if hypothesis.verdict != "open":
            return f"{hypothesis.id} {hypothesis.verdict}: {hypothesis.claim}", _VERDICT_STYLES[hypothesis.verdict]
        case events.ProvisionalDiagnosis(summary=summary, mitigation=mitigation):
            return f"Provisional diagnosis: {summary} {mitigation}", "bold cyan"
        case events.LabProgress(message=message, estimate_seconds=estimate):
            return f"{message} (about {estimate:.0f} s)" if estimate else message, ""
        case events.GapFound(gap=gap):
            return f"Gap: {gap.what.rstrip('.')}. {gap.why}", "yellow"
        case events.Noted(text=text) | events.StatusChanged(status="queued", detail=text) if text:
            return text, "dim"
        case events.HintGiven(text=text, by=by):
            return f"Hint from {by}: {text}", "cyan"
    return None


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
