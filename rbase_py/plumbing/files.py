"""Reading files as R's connections do, compressed or not, and writing them whole."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from rbase_py.plumbing import limits

FilePath = str | os.PathLike[str]
MEGABYTE = 1 << 20
STDIN = "<stdin>"
"""The path that stands for standard input."""


def _open_zstd(file: Path) -> Any:
    import pyarrow

    return pyarrow.input_stream(str(file), compression="zstd")


_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": _open_zstd,
}


class Source(NamedTuple):
    """A file that can be read any number of times, and is unpacked on the way."""

    path: FilePath
    """As the user gave it, for messages."""
    file: Path
    unpack: Callable[[Path], Any] | None
    limit: int

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The content from its start, refused once it passes the limit."""
        with self.unpack(self.file) if self.unpack else self.file.open("rb") as stream:
            yield io.BufferedReader(_Bounded(stream, self))

    def start(self, size: int) -> bytes:
        """The first bytes of the content."""
        with self.open() as stream:
            return stream.read(size)

    def content(self) -> bytes:
        """The whole content. Much of it is held only once all is known to be within the limit."""
        with self.open() as stream:
            content = stream.read(limits.UNMEASURED_BYTES)
            rest = sum(map(len, iter(partial(stream.read, MEGABYTE), b"")))
        return self.start(len(content) + rest) if rest else content

    def random_access(self) -> str | io.BytesIO:
        """The content for a library that seeks in it."""
        return io.BytesIO(self.content()) if self.unpack else str(self.file)


class _Bounded(io.RawIOBase):
    """A stream that counts the bytes which really come out of a file."""

    def __init__(self, stream: Any, source: Source) -> None:
        self._stream, self._source, self._total = stream, source, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        path = self._source.path
        try:
            count = self._stream.readinto(buffer[: 4 * MEGABYTE])
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise damaged(path, error) from None
        self._total += count
        _check_size(self._total, self._source.limit, path)
        return count


def damaged(path: FilePath, error: Exception) -> ValueError:
    """The error for a file that a library cannot make sense of."""
    return ValueError(f"{path} is cut off or damaged ({error}); copy or save it again.")


def expand(path: FilePath) -> Path:
    """Replace a leading ~ by the home folder. Unlike pathlib, take ~old.csv for a file's name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def opened(path: FilePath, limit: int | None = None) -> Iterator[Source]:
    """Open a plain, gzip, bzip2, xz or zstd file. A pipe is first copied to a temporary file."""
    file, limit = expand(path), limit or limits.BYTES
    if path != STDIN and file.is_file():
        yield _source(path, file, limit)
        return
    with (
        nullcontext(sys.stdin.buffer) if path == STDIN else file.open("rb") as pipe,
        tempfile.TemporaryDirectory() as folder,
    ):
        with Path(folder, "copy").open("wb") as copy:
            for chunk in iter(partial(pipe.read, MEGABYTE), b""):
                copy.write(chunk)
                _check_size(copy.tell(), limit, path)
        yield _source(path, Path(folder, "copy"), limit)


def read_bytes(path: FilePath, limit: int | None = None) -> bytes:
    """The content of a file, compressed or not, refused once it passes `limit` bytes."""
    with opened(path, limit) as source:
        return source.content()


def _source(path: FilePath, file: Path, limit: int) -> Source:
    _check_size(file.stat().st_size, limit, path)
    with file.open("rb") as stream:
        start = stream.read(8)
    unpack = next((f for magic, f in _UNPACKERS.items() if start.startswith(magic)), None)
    return Source(path, file, unpack, limit)


def _check_size(size: int, limit: int, path: FilePath) -> None:
    if size > limit:
        raise ValueError(f"{path} holds more than the limit of {limit / MEGABYTE:g} MiB.")


@contextmanager
def whole_file(path: FilePath) -> Iterator[Path]:
    """Yield a draft of the same name to write to. It replaces `path` only if all went well."""
    target = expand(path)
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a file.")
    if target.exists() and not target.is_file():  # A device or pipe must not be replaced.
        yield target
        return
    target = target.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{path} cannot be written: its folder does not exist.")
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
