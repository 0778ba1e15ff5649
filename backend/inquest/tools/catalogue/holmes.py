"""HolmesGPT as a second detective."""

from inquest.domain.incident import Gap
from inquest.domain.masking import mask
from inquest.domain.platform import Finding, SecondOpinion
from inquest.sources.live.holmes import consult
from inquest.tools.live import live_period
from inquest.tools.tool import ToolResult, tool
from inquest.tools.workspace import Workspace

_LINES_OF_A_TOOL = 30
_MAX_FINDINGS = 5


@tool("holmes", available=lambda workspace: workspace.project.sources.holmes, for_model=False)
def survey_with_holmes(workspace: Workspace) -> ToolResult:
    """Ask HolmesGPT for a second opinion."""
    settings = workspace.project.sources.holmes
    assert settings is not None
    question = mask(
        f"Find the root cause, looking at the time {live_period(workspace)}: {workspace.incident.description}"
    )
    consultation = consult(settings, question)
    findings = [Finding(claim=claim, quote=quote) for claim, quote in consultation.findings[:_MAX_FINDINGS]]
    gaps = [Gap(what="HolmesGPT was read in part", why=notice) for notice in consultation.notices]
    if not consultation.outputs:
        gaps.append(Gap(what="HolmesGPT was empty", why="None of its tools returned data; check its toolsets."))
    # Its own words stay out of the receipt, so that a quote can only be found in what its tools printed.
    lines = [line for name, text in consultation.outputs for line in _excerpt(name, text, findings)]
    return ToolResult(
        output="\n".join(lines),
        summary=f"{len(findings)} claims, and the output of {len(consultation.outputs)} tools",
        how_to_see=f"Ask HolmesGPT at {settings.url}: {question}",
        status="ok" if lines else "empty",
        data=SecondOpinion(findings=findings),
        gaps=gaps,
    )


def _excerpt(name: str, text: str, findings: list[Finding]) -> list[str]:
    lines = text.splitlines()
    cited = {line.strip() for finding in findings for line in finding.quote.splitlines() if line.strip()}
    shown = [
        line for number, line in enumerate(lines) if number < _LINES_OF_A_TOOL or any(quote in line for quote in cited)
    ]
    return [f"HolmesGPT's tool {name}, {len(shown)} of {len(lines)} lines:", *shown]
