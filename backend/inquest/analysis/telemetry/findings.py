"""What the detectors share: the period of the trouble, and the form of a finding."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from inquest.domain.masking import mask

Kind = Literal["latency", "errors", "resource", "traffic", "behaviour", "other"]

CONVINCING = 0.5
"""The weight from which a finding stands on its own."""

_QUOTED_CHARACTERS = 300


@dataclass(frozen=True)
class Period:
    """In seconds since the epoch. What precedes it is the baseline."""

    since: float
    until: float = math.inf


@dataclass
class Finding:
    service: str
    kind: Kind
    source: Literal["metrics", "traces", "logs"]
    strength: float
    """How sure and how large the change is, from 0 to 1."""
    sentence: str
    own: float = 1.0
    """The part of it that starts in this service, from 0 to 1."""
    echo_of: str | None = None
    """The service that explains the rest."""
    host: str | None = None
    traces: dict[str, float] = field(default_factory=dict)
    """When it shows in each trace."""

    @property
    def weight(self) -> float:
        return self.strength * self.own

    @property
    def line(self) -> str:
        place = " on ".join(filter(None, (self.service, self.host))) or "the system"
        echo = f", mostly an echo of {self.echo_of}" if self.echo_of and self.own < 0.5 else ""
        return " ".join(f"[{self.source}] {place}: {self.sentence}{echo}".split())


def consumers(findings: list[Finding]) -> set[str]:
    """The services that have clearly run short of a resource."""
    return {finding.service for finding in findings if finding.kind == "resource" and finding.weight >= CONVINCING}


def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high`, and linear between."""
    return min(1.0, max(0.0, (value - low) / (high - low)))


def surprise(hits: int, trials: int, usual_share: float) -> float:
    """How unlikely so many hits are by chance, as minus the logarithm of the Chernoff bound; 0 for few."""
    share = hits / trials if trials else 0.0
    if share <= usual_share:
        return 0.0
    misses = (trials - hits) * math.log((1 - share) / (1 - usual_share)) if hits < trials else 0.0
    return hits * math.log(share / usual_share) + misses


def certainty_of(hits: int, trials: int, earlier_hits: int, earlier_trials: int) -> float:
    """How sure it is, from 0 to 1, that something happens more often than it did."""
    return ramp(surprise(hits, trials, (earlier_hits + 0.5) / (earlier_trials + 1)), 3, 12)


def excerpt(text: str) -> str:
    # Masked before it is cut, since half a secret is no longer recognised.
    return mask(text.partition("\n")[0])[:_QUOTED_CHARACTERS]


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def stamp(seconds: float) -> str:
    return f"{moment(seconds):%Y-%m-%d %H:%M:%S} UTC"


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}" if abs(value) >= 10 else f"{value:.3g}"
