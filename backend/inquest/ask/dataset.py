"""The tables and playbooks that one conversation is about."""

from dataclasses import dataclass
from pathlib import Path

from inquest.ask.metrics import Metric, metrics_of, row_count, volume_of
from inquest.ask.playbook import Playbook
from inquest.ask.profiling import profile
from inquest.ask.recipes import Recipes, recipes_for
from inquest.ask.sheet import Sheet
from inquest.domain.errors import BadInputError, SourceError
from inquest.settings.ask import RemoteNote
from inquest.settings.project import Project
from inquest.sources.sql import QueryLimits
from inquest.sources.sql.files import DataFiles
from inquest.sources.text import expand_paths, read_text

MAX_NOTE_CHARACTERS = 1_000_000
NOTE_SUFFIXES = {".md", ".markdown", ".txt"}


@dataclass
class Subject:
    """One table, with all that is known about it."""

    sheet: Sheet
    metrics: list[Metric]
    recipes: Recipes
    volume: str | None
    """The number that says how many events a row of totals stands for."""

    @property
    def size(self) -> Metric | None:
        """What makes something busy, or big."""
        if self.sheet.lists_events:
            return row_count(self.sheet)
        sums = [metric for metric in self.metrics if metric.adds_up]
        return next((metric for metric in sums if metric.column == self.volume or len(sums) == 1), None)


@dataclass
class Dataset:
    database: DataFiles
    subjects: list[Subject]
    """The largest first."""
    playbook: Playbook
    notes: list[str]


def open_dataset(project: Project) -> Dataset:
    settings = project.ask
    if not settings.data:
        raise BadInputError("There is no data to ask about; give a CSV, Parquet or xlsx file with --data.")
    playbook, notes = _read_playbook(project)
    database = DataFiles(settings.data, QueryLimits(settings.query_seconds, settings.query_rows), project.timezone)
    names = {table.name for table in database.tables}
    subjects = []
    for table in sorted(database.tables, key=lambda table: -table.rows):
        notes += table.notes
        notes += [f"Column {name} is left out of all figures: {why}." for name, why in table.unread.items()]
        if table.rows:
            sheet = profile(database, table)
            recipes = recipes_for(sheet, playbook.blocks, names)
            volume = volume_of(sheet, playbook)
            subjects.append(Subject(sheet, metrics_of(sheet, volume, recipes.formulas, playbook), recipes, volume))
            notes += sheet.notes
    if not subjects:
        raise BadInputError(f"{settings.data[0]} has a header but no rows; give a table with data.")
    notes += [
        why
        for name, why in subjects[0].recipes.unusable.items()
        if all(name in subject.recipes.unusable for subject in subjects)
    ]
    return Dataset(database, subjects, playbook, notes)


def note_files(project: Project) -> list[Path]:
    paths = project.ask.docs or project.docs
    return [file for file in expand_paths(paths) if file in paths or file.suffix.lower() in NOTE_SUFFIXES]


def _read_playbook(project: Project) -> tuple[Playbook, list[str]]:
    playbook, failures = Playbook(), []
    for file in note_files(project):
        name = f"{file.parent.name}/{file.name}" if file.name in playbook.documents else file.name
        playbook.add(name, read_text(file, MAX_NOTE_CHARACTERS))
    for note in project.ask.remote_docs:
        name = "/".join([note.server, note.tool, *map(str, note.arguments.values())])
        try:
            playbook.add(name, _fetch(project, note)[:MAX_NOTE_CHARACTERS])
        except SourceError as error:
            failures.append(f"{name} could not be read. {error}")
    return playbook, failures


def _fetch(project: Project, note: RemoteNote) -> str:
    from inquest.sources.mcp_client import connect_to_server

    server = project.mcp.get(note.server)
    if server is None or note.tool not in server.allow:
        raise SourceError(f"Describe the server under mcp.{note.server}, with {note.tool} in its allow list.")
    with connect_to_server(note.server, server) as connection:
        return connection.call(note.tool, note.arguments)
