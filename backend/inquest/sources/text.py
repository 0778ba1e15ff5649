"""Turns files as people save them into clean text: packed or not, in any common encoding, with any line ends."""

import bz2
import codecs
import glob
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from io import BufferedIOBase, BufferedReader, RawIOBase
from pathlib import Path
from typing import Any, cast

from inquest.domain.errors import BadInputError

STANDARD_INPUT = Path("-")
MAX_UNPACKED_BYTES = 16 << 30
MAX_PACKING_RATIO = 250
MAX_DOCUMENT_CHARACTERS = 256 << 20
MAX_LINE_CHARACTERS = 4 << 20

_CHUNK_BYTES = 1 << 19
_RATIO_APPLIES_FROM = 32 << 20
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
_CONTROL_BYTES = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])
_BYTE_ORDER_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}

Progress = Callable[[int], None]
"""Is told how many more bytes of the stored file have been read."""


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    broken = cast(UnicodeDecodeError, error)
    return broken.object[broken.start : broken.end].decode("cp1252", "replace"), broken.end


codecs.register_error("windows-text", _as_windows_text)


def expand_paths(paths: Iterable[Path]) -> list[Path]:
    """The files that these files, folders and globs name, each once. Hidden files in folders are left out."""
    files: dict[Path, Path] = {}
    for path in paths:
        named = path == STANDARD_INPUT or path.exists()
        matches = [path] if named else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not matches:
            raise BadInputError(f"{path} does not exist; check the path.")
        for match in matches:
            for file in _files_under(match) if match.is_dir() else [match]:
                files.setdefault(file.resolve(), file)
    return list(files.values())


def read_text(path: Path, limit: int = MAX_DOCUMENT_CHARACTERS) -> str:
    return join_chunks(text_chunks(path), str(path), limit)


def read_lines(path: Path) -> Iterator[str]:
    """The file's lines, without their ends."""
    return (line for piece in whole_lines(text_chunks(path), str(path)) for line in piece.split("\n"))


def whole_lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    """The same text in pieces that end where a line does, less that line end."""
    held = ""
    for chunk in chunks:
        first_end = chunk.find("\n")
        if len(held) + (len(chunk) if first_end < 0 else first_end) > MAX_LINE_CHARACTERS:
            raise BadInputError(f"{name} has a line past the limit of {MAX_LINE_CHARACTERS:,} characters; cut it.")
        text, newline, held = (held + chunk).rpartition("\n")
        if newline:
            yield text
    if held:
        yield held


def join_chunks(chunks: Iterable[str], name: str, limit: int = MAX_DOCUMENT_CHARACTERS) -> str:
    kept, size = [], 0
    for chunk in chunks:
        size += len(chunk)
        if size > limit:
            raise BadInputError(f"{name} is longer than the limit of {limit:,} characters; split it.")
        kept.append(chunk)
    return "".join(kept)


def text_chunks(path: Path, progress: Progress = lambda count: None) -> Iterator[str]:
    """The file's text in pieces of any length, with `\\n` line ends and no NUL. `-` is standard input."""
    decoder, held = None, ""
    for data in _unpacked_chunks(path, progress):
        if decoder is None:
            encoding = _encoding_of(data, path)
            decoder = codecs.getincrementaldecoder(encoding)("windows-text" if encoding == "utf-8" else "replace")
            # Where lines end in \n, a lone \r is a progress bar's, and must not shift the line numbers.
            lone_return = " " if b"\n" in data else "\n"
        text = (held + decoder.decode(data)).replace("\0", "").replace("\ufeff", "")
        if "\r" in text:
            body = text.rstrip("\r")
            held = text[len(body) :][:2]
            text = body.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", lone_return)
        yield text


def _files_under(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )


class _CountingReader(RawIOBase):
    def __init__(self, stream: BufferedIOBase, progress: Progress) -> None:
        self._stream, self._progress, self.count = stream, progress, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self.count += count
        self._progress(count)
        return count


def _unpacked_chunks(path: Path, progress: Progress) -> Iterator[bytes]:
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
            stored = _CountingReader(cast(BufferedIOBase, file), progress)
            stream = BufferedReader(stored)
            head = stream.peek()
            if unpack := next((unpack for magic, unpack in _UNPACKERS.items() if head.startswith(magic)), None):
                stream = stack.enter_context(unpack(stream))
            size, held = 0, []
            for data in _read_to_the_cut(stream):
                size += len(data)
                if size > MAX_UNPACKED_BYTES or size > max(_RATIO_APPLIES_FROM, stored.count * MAX_PACKING_RATIO):
                    raise BadInputError(
                        f"{path} unpacks past the limit of {MAX_UNPACKED_BYTES >> 30} GiB or {MAX_PACKING_RATIO} times "
                        "its size; pass the part that matters, unpacked."
                    )
                # What may yet be refused is held back, so that no time is spent on parsing it.
                held.append(data)
                if size <= stored.count * MAX_PACKING_RATIO / 4 or size > _RATIO_APPLIES_FROM:
                    yield from held
                    held.clear()
            yield from held
    except (OSError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise BadInputError(f"{path} cannot be read ({reason}); check the file and its permissions.") from error


def _read_to_the_cut(stream: BufferedIOBase) -> Iterator[bytes]:
    """An archive that is still being written ends early; what it holds so far is kept."""
    data = bytearray()
    try:
        while piece := stream.read1(_CHUNK_BYTES):
            data += piece
            if len(data) >= _CHUNK_BYTES:
                yield bytes(data)
                data.clear()
    except EOFError:
        pass
    if data:
        yield bytes(data)


def _encoding_of(head: bytes, path: Path) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    sample = head[:8192]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) * 0.4 and min(even, odd) < len(sample) * 0.02:
        return "utf-16-be" if even > odd else "utf-16-le"
    # Rotation by copy-and-truncate leaves a run of NULs at the start of a good log.
    sample = head.lstrip(b"\0")[:8192]
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    if not sample or controls > max(4, len(sample) * 0.02) or sample.startswith((b"PK\x03\x04", b"\x28\xb5\x2f\xfd")):
        raise BadInputError(
            f"{path} is binary, not text; export it as text, or unpack it unless it is gzip, bz2 or xz."
        )
    return "utf-8"
