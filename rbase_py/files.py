"""Reading files as R's connections do, compressed or not, and writing them whole."""

import bz2
import gzip
import io
import lzma
import math
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FilePath = str | os.PathLike[str]
MEGABYTE = 1 << 20

_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# Given a free choice, a table's few accented letters are often taken for Big5 or Czech.
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Past this much, a file's size is found out before more of it is held in memory.
_HELD_ON_TRUST = 256 * MEGABYTE


def expand(path: FilePath) -> Path:
    """Replace a leading ~ by the home folder. Unlike pathlib, take ~old.csv for a file's name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: FilePath, limit: int = 1024 * MEGABYTE) -> bytes:
    """The content of a plain, gzip, bzip2 or xz file, refused once it passes `limit` bytes."""
    content = io.BytesIO()
    with expand(path).open("rb") as file:
        start = file.peek(8)
        unpack = next((f for magic, f in _UNPACKERS.items() if start.startswith(magic)), None)
        stream = unpack(file) if unpack else file
        try:
            while chunk := stream.read(MEGABYTE):
                content.write(chunk)
                look_ahead = content.tell() == _HELD_ON_TRUST and file.seekable()
                if content.tell() > limit or (look_ahead and _runs_past(stream, limit)):
                    raise ValueError(
                        f"{path} holds more than the limit of {limit / MEGABYTE:g} MiB."
                    )
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{path} is cut off or damaged ({error}); copy it again.") from None
    return content.getvalue()


def _runs_past(stream: io.BufferedIOBase, limit: int) -> bool:
    """Whether there is a byte past `limit`. Seeking unpacks what it passes, but keeps none."""
    place = stream.tell()
    stream.seek(limit)
    if stream.read(1):
        return True
    stream.seek(place)
    return False


def as_text(content: bytes, path: FilePath, encoding: str | None = None) -> str:
    """Decode the content of a file. Without `encoding`: UTF-8, UTF-16 or Windows-1252."""
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"{path} cannot be read as {encoding}: {error}.") from None
    from charset_normalizer import from_bytes

    # A table is no prose, so the library's ranking by plausibility would only mislead.
    readings = from_bytes(content, cp_isolation=_USUAL_ENCODINGS, threshold=math.inf)
    text = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if text is None:
        raise ValueError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text; name its encoding.")
    return str(text)


def read_text(path: FilePath, encoding: str | None = None, limit: int = 1024 * MEGABYTE) -> str:
    """The text of a file, compressed or not, with its line ends as they are."""
    return as_text(read_bytes(path, limit), path, encoding)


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
