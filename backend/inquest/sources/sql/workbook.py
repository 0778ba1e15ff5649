"""Turns the sheets of an xlsx workbook into CSV files, which the table reader then treats like any other."""

import csv
import warnings
import zipfile
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from xml.etree.ElementTree import ParseError

from inquest.domain.errors import BadInputError

MAX_UNPACKED_MEGABYTES = 500


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(4)
    if head == b"\xd0\xcf\x11\xe0":
        raise BadInputError(f"{path} is an old or password-protected workbook; save it as a plain .xlsx or as CSV.")
    return head == b"PK\x03\x04"


def export_sheets(path: Path, folder: Path) -> dict[str, Path]:
    """Each visible sheet that holds a table, by its title. A formula gives the value that was saved with it."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_MEGABYTES << 20:
                raise BadInputError(f"{path} unpacks to over {MAX_UNPACKED_MEGABYTES} MB; export it as CSV.")
        sheets = {}
        with (
            path.open("rb") as file,
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook,
        ):
            for number, sheet in enumerate(workbook.worksheets):
                target = folder / f"sheet-{number}.csv"
                # Some exporters state a wrong size, at which reading would stop.
                sheet.reset_dimensions()
                if sheet.sheet_state == "visible" and _write(sheet.iter_rows(values_only=True), target) > 1:
                    sheets[sheet.title] = target
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, OSError, ParseError) as error:
        raise BadInputError(f"{path} is not a readable xlsx workbook ({error}); save it again, or as CSV.") from error
    if not sheets:
        raise BadInputError(f"{path} has no sheet with a table; give one with a header row and data.")
    return sheets


def _write(rows: Iterable[Iterable[object]], target: Path) -> int:
    """Returns how many rows have two cells or more."""
    full = 0
    with target.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write("sep=,\n")
        writer = csv.writer(file, lineterminator="\n")
        for row in rows:
            cells = [_text(value) for value in row]
            full += sum(map(bool, cells)) > 1
            writer.writerow(cells)
    return full


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
