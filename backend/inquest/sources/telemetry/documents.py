"""JSON exports: one document, an array of them, or one a line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from inquest.domain.errors import BadInputError
from inquest.sources.tables import is_parquet
from inquest.sources.text import read_text, text_chunks


def is_json(path: Path) -> bool:
    if is_parquet(path):
        return False
    return bool(re.match(r'\s*(\{|\[\s*[\[\]{"])', next(text_chunks(path), "")))


def read_documents(path: Path) -> list[Any]:
    text = read_text(path)
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        try:
            return [orjson.loads(line) for line in text.split("\n") if line.strip()]
        except orjson.JSONDecodeError:
            raise BadInputError(
                f"{path}, line {error.lineno}: not valid JSON ({error.msg}); export it again."
            ) from error
    return document if isinstance(document, list) else [document]


@contextmanager
def shaped_as(path: Path, expected: str) -> Iterator[None]:
    """Turn the error that a document of another shape causes into a message."""
    try:
        yield
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:100]
        raise BadInputError(f"{path} cannot be read ({reason}); give {expected}.") from error
