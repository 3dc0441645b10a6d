"""Where results go: whole or not at all, never over an input, and safe in a spreadsheet."""

from __future__ import annotations

import io
import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

from omiclass.cli.arguments import InputPath, OutputPath
from rbase_py.plumbing.files import whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Content: TypeAlias = str | pd.DataFrame | Callable[[Path], object]
"""Text, a table whose index is left out, or a function that writes to the path it is given."""

# A plain number or a lone sign, such as the classes -1 and +, is no formula.
_FORMULA = re.compile(r"(?![-+][\d.]*\Z)\s*[-=+@\t\r]")


def check_destinations(args: Namespace) -> None:
    """Refuse a bad place for any result before any work is done."""
    inputs = [Path(path) for path in vars(args).values() if isinstance(path, InputPath)]
    taken: dict[Path, str] = {}
    for name, path in vars(args).items():
        if not isinstance(path, OutputPath):
            continue
        target, flag = Path(path), "-o" if name == "output" else f"--{name}"
        if target.is_dir() or not target.parent.is_dir():
            raise ValueError(f"{flag} is {path!r}; name a file in a folder that exists.")
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise ValueError(f"{flag} is {path!r}, which is read-only; choose another place.")
        if any(_belongs_to(target, source) for source in inputs):
            raise ValueError(f"{flag} is {path!r}, among the inputs; choose another place.")
        if (other := taken.setdefault(target.resolve(), flag)) != flag:
            raise ValueError(f"{other} and {flag} name the same file; give each its own.")
        named = tuple(filter(None, path.suffixes))
        if target.suffix not in path.suffixes and not path.lower().endswith(named):
            raise ValueError(f"{flag} is {target.name!r}; end it in one of {', '.join(named)}.")


def as_csv(table: pd.DataFrame, output: str | None, to: Path | None = None) -> str:
    """The table for `output`, with an apostrophe before text that a spreadsheet would run.

    With `to`, it is written there a piece at a time, and not returned.
    """
    separator = "\t" if output and output.lower().endswith(".tsv") else ","
    texts = table.select_dtypes(exclude="number").columns
    safe = table.assign(**{name: table[name].map(_as_text) for name in texts})
    return safe.rename(columns=_as_text).to_csv(to, sep=separator, index=False, lineterminator="\n")


def deliver(
    args: Namespace, output: Content, draw: Callable[[], Figure] | None = None, **more: Content
) -> None:
    """Write every result that was asked for. If any fails, no file appears.

    `output` goes to -o or else stdout, and `draw` makes the figure for --plot. Each keyword is the
    name of a further option, such as `markers` for --markers.
    """
    contents = {"output": output, **more}
    if draw is not None:
        contents["plot"] = lambda path: path.write_bytes(_render(draw, args.plot))
    with ExitStack() as drafts:
        for name, content in contents.items():
            if (path := getattr(args, name)) is None:
                continue
            try:
                _write(content, path, drafts.enter_context(whole_file(path)))
            except OSError as error:
                raise OSError(f"{path} could not be written: {error.strerror or error}.") from error
    if args.output is None:
        assert not callable(output), "Only text and tables can go to stdout."
        write_stdout(output if isinstance(output, str) else as_csv(output, None))


def write_stdout(text: str) -> None:
    """Write UTF-8. A reader that has seen enough, such as `head`, is no error."""
    try:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    except OSError as error:
        # As Python's manual advises, since it flushes again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise OSError(f"stdout could not be written: {error.strerror}.") from error


def _write(content: Content, path: str, draft: Path) -> None:
    if callable(content):
        content(draft)
    elif isinstance(content, str):
        draft.write_bytes(content.encode())
    else:
        as_csv(content, path, draft)


def _render(draw: Callable[[], Figure], path: str) -> bytes:
    import matplotlib

    matplotlib.use("agg")
    # Drawn in memory, as matplotlib's PDF writer hides a failed write behind errors of its own.
    image = io.BytesIO()
    draw().savefig(image, format=Path(path).suffix[1:].lower(), dpi=150, bbox_inches="tight")
    return image.getvalue()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _belongs_to(target: Path, source: Path) -> bool:
    if not source.is_dir():
        return target.is_file() and source.exists() and target.samefile(source)
    return target.resolve().is_relative_to(source.resolve()) or (
        target.is_file()
        and any(_belongs_to(target, file) for file in source.rglob("*") if file.is_file())
    )
