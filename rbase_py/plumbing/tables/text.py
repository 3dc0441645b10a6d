"""A file as blocks of whole lines in UTF-8, so that no more than a block is held at a time."""

import codecs
import math
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain, count, islice
from typing import NamedTuple, Self

import numpy as np

from rbase_py.plumbing import limits
from rbase_py.plumbing.files import FilePath, Source
from rbase_py.plumbing.tables.lines import Line, has_content

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_GARBLED = re.compile("[£¥³¹¼¾][a-zà-ÿ]")  # Signs in words: letters of another code page.
_LINE = re.compile(rb"([^\r\n]*+)(?:\r\n?|\n)")
_TOP_LINES = 10_000


class Block(NamedTuple):
    """Whole lines, with their line ends."""

    content: bytes
    numbers: range
    """Of its lines."""


class Text:
    """Lines to look at from the top, and then the blocks below any one of them."""

    def __init__(self, path: FilePath, read: Callable[[], Iterable[bytes]]) -> None:
        """`read` gives the text from its start, as UTF-8 in pieces of any size."""
        self.path, self._read = path, read
        self._unread = self._blocks()
        self._held: list[Block] = []

    @classmethod
    def of(cls, source: Source, encoding: str | None = None) -> Self:
        """The text of a file. Without `encoding`: UTF-8, UTF-16 or Windows-1252."""
        return cls(source.path, lambda: as_utf8(source, encoding))

    def top(self) -> Iterator[Line]:
        """The first lines that hold more than separators."""
        return (line for line in islice(self._lines(), _TOP_LINES) if has_content(line.text))

    def below(self, number: int) -> Iterator[Block]:
        """All that follows the line of this number, which `top` has given. For use once."""
        while self._held:
            content, numbers = self._held.pop(0)
            if (skipped := number + 1 - numbers.start) <= 0:
                yield Block(content, numbers)
            elif skipped < len(numbers):
                last = next(islice(_LINE.finditer(content), skipped - 1, None))
                yield Block(content[last.end() :], numbers[skipped:])
        yield from self._unread

    def check_size(self, width: int) -> None:
        """Go through the whole text, holding none, to refuse it if it is past a limit."""
        for block in self._blocks():
            limits.check(block.numbers[-1] * width, limits.CELLS, "cells", self.path)

    def close(self) -> None:
        """Let go of the file."""
        self._unread.close()

    def _lines(self) -> Iterator[Line]:
        for at in count():
            if at == len(self._held):
                held = sum(len(block.content) for block in self._held)
                if held > limits.UNMEASURED_BYTES or not (block := next(self._unread, None)):
                    return
                self._held.append(block)
            content, numbers = self._held[at]
            for number, found in zip(numbers, _LINE.finditer(content), strict=True):
                yield Line(number, found[1].decode())

    def _blocks(self) -> Generator[Block, None, None]:
        first = 1
        for content in _whole_lines(self._read(), self.path):
            numbers = range(first, first := first + _count_lines(content))
            limits.check(numbers[-1], limits.LINES, "lines", self.path)
            yield Block(content, numbers)


def _count_lines(content: bytes) -> int:
    """The number of line ends, of whichever kind."""
    codes = np.frombuffer(content, np.uint8)
    ends = codes == ord("\n")
    if b"\r" in content:
        returns = np.flatnonzero(codes == ord("\r"))
        ends[returns] = ~ends[np.minimum(returns + 1, len(codes) - 1)]
    return int(np.count_nonzero(ends))


def as_utf8(source: Source, encoding: str | None = None) -> Iterator[bytes]:
    """A file's text in pieces. The first piece that is not ASCII shows the encoding."""
    chunks = source.chunks()
    for chunk in chunks:
        if encoding is None and chunk.isascii():
            yield chunk
            continue
        while chunk[-1] > 127 and len(chunk) < limits.LINE_BYTES and (more := next(chunks, b"")):
            chunk += more  # It may have ended inside a character.
        encoding = encoding or _encoding(chunk, source.path)
        try:
            "".encode(encoding)  # Raises for a codec such as zlib, which gives no text.
            for at, text in enumerate(codecs.iterdecode(chain([chunk], chunks), encoding)):
                yield (text if at else text.removeprefix("\ufeff")).encode()
        except (UnicodeError, LookupError) as error:
            raise ValueError(
                f"{source.path} cannot be read as {encoding} ({error}); give the right encoding "
                "(--encoding), or save it as UTF-8."
            ) from None


def _encoding(sample: bytes, path: FilePath) -> str:
    from charset_normalizer import from_bytes

    # A table is no prose, so the library's ranking by plausibility would only mislead.
    readings = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if best is None or (best.encoding == "cp1252" and _GARBLED.search(str(best))):
        raise ValueError(
            f"{path} is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8, or give its "
            "encoding (--encoding), such as cp1250."
        )
    return best.encoding


def _whole_lines(pieces: Iterable[bytes], path: FilePath) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        if b"\0" in piece:
            raise ValueError(
                f"{path} has a NUL character, so it is damaged or is not text; "
                "save the table as CSV, TSV or xlsx."
            )
        # A carriage return at the very end may be half of a line end.
        if end := (piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1):
            yield rest + memoryview(piece)[:end]
            rest = b""
        rest += piece[end:]
        limits.check(len(rest), limits.LINE_BYTES, "bytes in a line", path)
    if rest := rest.rstrip(b"\x1a"):  # Old software ends a file with Ctrl-Z.
        yield rest + b"\n"
