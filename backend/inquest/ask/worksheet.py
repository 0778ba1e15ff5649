"""The queries of one turn, kept to be shown with its answer."""

from dataclasses import dataclass, field

from inquest.domain.ask import Cell, Chart, Query
from inquest.sources.sql import Database

Row = dict[str, Cell]


@dataclass
class Worksheet:
    database: Database
    queries: list[Query] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def run(self, title: str, sql: str, chart: Chart | None = None) -> list[Row]:
        found = self.database.query(sql)
        worth_drawing = chart and len(found.rows) > 1 and {chart.x, chart.y} <= set(found.columns)
        self.queries.append(Query(title=title, sql=sql, chart=chart if worth_drawing else None, **vars(found)))
        if found.is_cut:
            self.notes.append(
                f'"{title}" was cut at {len(found.rows):,} rows; narrow the question, or raise query_rows.'
            )
        return found.rows
