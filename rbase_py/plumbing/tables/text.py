"""A file as text, read a few lines or a block of lines at a time."""

import io
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import dropwhile, islice
from typing import BinaryIO, NamedTuple, Self, TextIO

from rbase_py.plumbing import limits
from rbase_py.plumbing.files import MEGABYTE, FilePath, Source
from rbase_py.plumbing.tables.lines import Line, has_content

LARGEST_BLOCK = 128 * MEGABYTE
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MEGABYTES_SEARCHED = 256
_TOP_LINES = 10_000


class Block(NamedTuple):
    """Whole lines, as UTF-8, each ending in a line feed; and their numbers."""

    content: bytes
    numbers: range


class Text(NamedTuple):
    """Text that can be read any number of times."""

    path: FilePath
    open_bytes: Callable[[], AbstractContextManager[BinaryIO]]
    encoding: str

    @classmethod
    def of(cls, source: Source, encoding: str | None = None) -> Self:
        """The text of a file. Without `encoding`: UTF-8, UTF-16 or Windows-1252."""
        return cls(source.path, source.open, encoding or _encoding(source))

    @classmethod
    def holding(cls, path: FilePath, content: bytes) -> Self:
        """Text that is in memory, as UTF-8."""
        return cls(path, lambda: io.BytesIO(content), "utf_8")

    def read(self) -> str:
        """The whole text."""
        with self._open() as stream:
            return self._whole_lines(stream, -1)

    def top(self) -> Iterator[Line]:
        """The first lines that hold more than separators."""
        with self._open() as stream:
            for number in range(1, _TOP_LINES):
                if not (line := self._whole_lines(stream, 0)):
                    return
                if has_content(line):
                    yield Line(number, line[:-1])

    def blocks(self, first: int = 1, size: int = 4 * MEGABYTE) -> Iterator[Block]:
        """The text from the line of this number on. No block ends inside a quoted cell."""
        with self._open() as stream:
            for _ in range(first - 1):
                stream.readline()
            pieces = iter(lambda: self._whole_lines(stream, size).encode(), b"")
            for content in pieces:
                while content.count(b'"') % 2 and len(content) < LARGEST_BLOCK:
                    if not (more := next(pieces, None)):
                        break
                    content += more
                numbers = range(first, first + content.count(b"\n"))
                limits.check(numbers[-1], limits.LINES, "lines", self.path)
                yield Block(content, numbers)
                first = numbers.stop

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            with self.open_bytes() as stream, io.TextIOWrapper(stream, self.encoding) as text:
                yield text
        except (UnicodeError, LookupError) as error:
            raise ValueError(
                f"{self.path} cannot be read as {self.encoding} ({error}); give its encoding "
                "(--encoding), such as cp1252 or cp1250, or save it as UTF-8."
            ) from None

    def _whole_lines(self, stream: TextIO, size: int) -> str:
        """So many characters (-1 for all), and the rest of the line that they end in."""
        content, rest = stream.read(size), stream.readline(limits.LINE_BYTES + 1)
        limits.check(len(rest), limits.LINE_BYTES, "characters in a line", self.path)
        # A byte-order mark may start the file, and old software ends it with Ctrl-Z.
        content = (content + rest).strip("\ufeff\x1a")
        if "\0" in content:
            raise ValueError(f"{self.path} has a NUL character; save it as CSV, TSV or xlsx.")
        return content + "\n" if content and content[-1] != "\n" else content


def _encoding(source: Source) -> str:
    """The first of the usual encodings that fits the first piece of a file that is not ASCII."""
    with source.open() as stream:
        pieces = iter(lambda: stream.read(MEGABYTE) + stream.readline(MEGABYTE), b"")
        piece = next(dropwhile(bytes.isascii, islice(pieces, _MEGABYTES_SEARCHED)), None)
    if piece is None:
        return "utf_8"
    from charset_normalizer import from_bytes

    # The cut may have split a unit of UTF-16. A table is no prose, so plausibility is no guide.
    whole = piece[: len(piece) // 2 * 2] if len(piece) > MEGABYTE else piece
    readings = from_bytes(whole, cp_isolation=_ENCODINGS, threshold=math.inf)
    return min((each.encoding for each in readings), key=_ENCODINGS.index, default="utf_8")
