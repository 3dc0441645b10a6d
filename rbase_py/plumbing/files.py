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
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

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

    def chunks(self, size: int = 4 * MEGABYTE) -> Generator[bytes, None, None]:
        """The content from its start, refused once it passes the limit."""
        total = 0
        with self.unpack(self.file) if self.unpack else self.file.open("rb") as stream:
            try:
                while chunk := stream.read(size):
                    total += len(chunk)
                    _check_size(total, self.limit, self.path)
                    yield chunk
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                raise ValueError(
                    f"{self.path} is cut off or damaged ({error}); copy it again."
                ) from None

    def content(self) -> bytes:
        """The whole content. Much of it is held only once all is known to be within the limit."""
        content, measured = io.BytesIO(), self.unpack is None
        for chunk in self.chunks(MEGABYTE):
            content.write(chunk)
            if not measured and content.tell() > limits.UNMEASURED_BYTES:
                measured = sum(map(len, self.chunks(MEGABYTE))) > 0
        return content.getvalue()

    def random_access(self) -> str | io.BytesIO:
        """The content for a library that seeks in it."""
        return io.BytesIO(self.content()) if self.unpack else str(self.file)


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
