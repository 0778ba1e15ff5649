"""What the application's database says about itself."""

from inquest.domain.base import Model


class Blocker(Model):
    """A session that others wait for, and that itself waits for none."""

    pid: int
    state: str
    seconds: int
    """The age of its transaction."""
    statement: str
    waiting: int
    tables: list[str]
    quote: str


class FullScan(Model):
    """A frequent or running statement that reads a whole large table to pick a few rows."""

    table: str
    condition: str
    rows: int
    quote: str


class DatabaseSurvey(Model):
    blockers: list[Blocker] = []
    scans: list[FullScan] = []
