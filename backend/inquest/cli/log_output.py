"""What `inquest logs` prints, as lines."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

import orjson
import typer

from inquest.analysis.logs.index import LogIndex, moment
from inquest.analysis.logs.summary import render_survey
from inquest.analysis.logs.survey import survey_logs
from inquest.domain.errors import BadInputError
from inquest.domain.incident import Window
from inquest.domain.masking import mask, mask_json
from inquest.sources.text import expand_paths

_TEMPLATES_SHOWN = 60
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@contextmanager
def read_with_progress(paths: list[Path], zone: str | None, reference: datetime | None) -> Iterator[LogIndex]:
    files = expand_paths(paths)
    with LogIndex(zone) as index:
        with ExitStack() as stack:
            if sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                task = bar.add_task(
                    "Reading", total=sum(file.stat().st_size for file in files if file.is_file()) or None
                )
                index.add_files(files, reference, lambda count: bar.advance(task, count))
            else:
                index.add_files(files, reference)
        if not files:
            raise BadInputError(f"{paths[0]} holds no files; name a log file, or a folder that has some.")
        if index.refusals and (len(files) == 1 or not len(index)):
            raise BadInputError(index.refusals[0])
        for note in [*(gap.why for gap in index.gaps), *index.assumptions[:10]]:
            typer.echo(_printable(note), err=True)
        yield index


def templates_table(index: LogIndex) -> Iterator[str]:
    templates = index.templates()
    # A rare error matters more than the sixty-first commonest notice.
    shown = sorted(templates, key=lambda template: -template.gravity)[:_TEMPLATES_SHOWN]
    yield f"{len(index):,} records, {len(templates):,} patterns"
    for template in shown:
        yield f"{template.count:>11,}  {template.level or '-':<8}  {_printable(template.text)[:200]}"
    if len(templates) > len(shown):
        yield f"and {len(templates) - len(shown):,} more; --json lists them all"


def templates_json(index: LogIndex) -> Iterator[str]:
    templates = [
        {"id": template.id, "template": mask(template.text), "count": template.count, "level": template.level}
        for template in index.templates()
    ]
    sources = [source.model_dump() for source in index.coverage()]
    document = {"records": len(index), "templates": templates, "sources": sources, "assumptions": index.assumptions}
    yield orjson.dumps(document, option=orjson.OPT_UTC_Z | orjson.OPT_INDENT_2).decode()


def records(index: LogIndex) -> Iterator[str]:
    columns = index.columns
    ids = [columns.templates[template].id for template in columns.template_of_kind]
    for source, row, entry in index.entries():
        record = {
            "line": source.lines[row - source.first_row],
            "time": moment(columns.times[row]) if entry.stamp or entry.stack else None,
            "level": entry.level,
            "service": entry.service,
            "message": mask(entry.message),
            "template": ids[columns.kind_of_row[row]],
            "source": source.name,
        }
        yield orjson.dumps(record, option=orjson.OPT_UTC_Z).decode()


def changes(index: LogIndex, window: Window, as_json: bool) -> Iterator[str]:
    survey = survey_logs(index, window)
    if as_json:
        yield orjson.dumps(mask_json(survey.model_dump(mode="json")), option=orjson.OPT_INDENT_2).decode()
    else:
        yield _printable(render_survey(survey))


def _printable(text: str) -> str:
    return _CONTROL.sub(" ", mask(text))
