"""Reading files as R's connections do, compressed or not, and writing them whole."""

import bz2
import gzip
import io
import lzma
import os
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from rbase_py.plumbing import limits

FilePath = str | os.PathLike[str]
MEGABYTE = 1 << 20
STDIN = "<stdin>"
"""The path that stands for standard input."""


_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: import_module("pyarrow").input_stream(file, "zstd"),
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
            yield io.BufferedReader(_Bounded(stream, self.path, self.limit))

    def start(self, size: int) -> bytes:
        """The first bytes of the content."""
        with self.open() as stream:
            return stream.read(size)

    def content(self) -> bytes:
        """The whole content. Much of it is held only once all is known to be within the limit."""
        with self.open() as stream:
            size = len(content := stream.read(limits.UNMEASURED_BYTES))
            for piece in iter(partial(stream.read, MEGABYTE), b""):
                size, content = size + len(piece), b""
        return content or self.start(size)

    def random_access(self) -> str | io.BytesIO:
        """The content for a library that seeks in it."""
        return io.BytesIO(self.content()) if self.unpack else str(self.file)


class _Bounded(io.RawIOBase):
    """A stream that counts the bytes which really come out of another."""

    def __init__(self, stream: Any, path: FilePath, limit: int) -> None:
        self._stream, self._path, self._limit, self._total = stream, path, limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._stream.readinto(memoryview(buffer)[: 4 * MEGABYTE])
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise damaged(self._path, error) from None
        self._total += count
        limits.check(self._total / MEGABYTE, self._limit // MEGABYTE, "MiB", self._path)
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
    with ExitStack() as stack:
        if path == STDIN or not file.is_file():
            pipe = sys.stdin.buffer if path == STDIN else stack.enter_context(file.open("rb"))
            file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
            with file.open("wb") as copy:
                shutil.copyfileobj(_Bounded(pipe, path, limit), copy)
        limits.check(file.stat().st_size / MEGABYTE, limit // MEGABYTE, "MiB", path)
        start = Source(path, file, None, limit).start(8)
        unpack = next((f for magic, f in _UNPACKERS.items() if start.startswith(magic)), None)
        yield Source(path, file, unpack, limit)


def read_bytes(path: FilePath, limit: int | None = None) -> bytes:
    """The content of a file, compressed or not, refused once it passes `limit` bytes."""
    with opened(path, limit) as source:
        return source.content()


@contextmanager
def whole_file(path: FilePath) -> Iterator[Path]:
    """Yield a draft with the same suffix, beside `path`. It replaces that only if all went well."""
    target = expand(path)
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a file.")
    if target.exists() and not target.is_file():  # A device or pipe must not be replaced.
        yield target
        return
    target = target.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{path} cannot be written: its folder does not exist.")
    # Not in a private folder, whose permissions would follow the file on Windows.
    draft = target.with_name(f".draft-{secrets.token_hex(4)}-{target.name[-50:]}")
    try:
        draft.touch(0o600 if target.exists() else 0o666)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
