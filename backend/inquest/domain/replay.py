"""The outcome of trying to reproduce an incident from its evidence alone."""

from inquest.domain.base import Model
from inquest.domain.lab import Reproduction, TestRun


class Replay(Model):
    reproduction: Reproduction | None = None
    run: TestRun | None = None
    """The reproduction's red run at the deployed revision."""
    healthy_revision: str | None = None
    """Where the reproduction's healthy result was observed. None for a fault that no tried revision is free of."""
    pattern: str | None = None
    """The id of the log pattern that was reproduced. None for a fault that shows in no log line."""
    inputs: list[str] = []
    """The logged values that the reproduction holds, ids first."""
    tried: list[str] = []
    advice: list[str] = []
    """What to log next time, so that the failure can be replayed."""
    is_cut_short: bool = False
    """The search ran out of time, so its finding nothing says nothing."""
    doubts: list[str] = []
    """Why the wrong result that was reported may be real, although it was not reproduced."""
