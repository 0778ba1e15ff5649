"""What a survey finds in metrics, traces and topology."""

from datetime import datetime

from inquest.domain.base import Model
from inquest.domain.incident import Coverage
from inquest.domain.logs import Series


class RankedService(Model):
    service: str
    score: float
    finding: str
    """What is wrong with it, in one concrete sentence."""
    host: str | None = None
    quotes: list[str] = []
    """The lines of the survey's output that show it."""


class ServiceMap(Model):
    calls: list[tuple[str, str]] = []
    fault_path: list[str] = []
    """From the service that shows the symptom to the one at fault."""


class TelemetrySurvey(Model):
    coverage: list[Coverage] = []
    assumptions: list[str] = []
    onset: datetime | None = None
    symptom_is_real: bool | None = None
    """None when the data does not cover the reported service and time."""
    symptom_quote: str = ""
    ranking: list[RankedService] = []
    service_map: ServiceMap | None = None
    chart: Series | None = None
