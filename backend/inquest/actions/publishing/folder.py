"""A folder of Markdown files, which several installations may share."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from inquest.actions.publishing.destination import Document, NumberTakenError, highest_among
from inquest.domain.errors import SourceError


@dataclass(frozen=True)
class Folder:
    path: Path
    prefix: str

    def highest_number(self) -> int:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            return highest_among((file.name for file in self.path.iterdir()), self.prefix)
        except OSError as error:
            raise self._unwritable(error) from error

    def publish(self, document: Document) -> str:
        file = self.path / f"{document.name}.md"
        try:
            with tempfile.TemporaryDirectory(dir=self.path, prefix=".writing-") as aside:
                whole = Path(aside, file.name)
                whole.write_text(document.markdown, encoding="utf-8")
                _put_in_place(whole, file, document.id)
        except OSError as error:
            raise self._unwritable(error) from error
        return str(file)

    def _unwritable(self, error: OSError) -> SourceError:
        return SourceError(f"{self.path} cannot be written ({error.strerror}); mend it, or set postmortems.folder.")


def _put_in_place(whole: Path, file: Path, document_id: str) -> None:
    """A link appears whole or not at all, and only one of two writers can make it."""
    try:
        os.link(whole, file)
    except OSError:
        if file.exists() and document_id.encode() not in file.read_bytes():
            raise NumberTakenError(f"{file} is another document; move it away.") from None
        whole.replace(file)
