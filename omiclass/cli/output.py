"""Where results go: whole or not at all, never over an input, and safe in a spreadsheet."""

from __future__ import annotations

import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from rbase_py.files import whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".tif", ".tiff", ".eps")
# A plain number or a lone sign, such as the classes -1 and +, is no formula.
_FORMULA = re.compile(r"(?![-+][\d.]*\Z)\s*[-=+@\t\r]")


def check_destinations(args: Namespace) -> None:
    """Refuse a bad -o or --plot before any work is done."""
    given = [getattr(args, name, None) for name in ("matrix", "labels", "test")]
    inputs = [Path(path) for path in given if path]
    targets = {
        flag: Path(path)
        for flag, path in {"-o": args.output, "--plot": args.plot}.items()
        if path is not None
    }
    for flag, target in targets.items():
        if target.is_dir() or not target.parent.is_dir():
            raise ValueError(f"{flag} is {str(target)!r}; name a file in a folder that exists.")
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise ValueError(
                f"{flag} is {str(target)!r}, which is read-only; choose another place."
            )
        if any(_belongs_to(target, source) for source in inputs):
            raise ValueError(f"{flag} is {str(target)!r}, among the inputs; choose another place.")
    if len({target.resolve() for target in targets.values()}) < len(targets):
        raise ValueError("-o and --plot name the same file; give each its own.")
    if "--plot" in targets and targets["--plot"].suffix.lower() not in _FIGURE_SUFFIXES:
        raise ValueError(
            f"--plot is {args.plot!r}; end it in one of {', '.join(_FIGURE_SUFFIXES)}."
        )
    if "-o" in targets and targets["-o"].suffix.lower() in (
        ".xlsx",
        ".xls",
        ".gz",
        *_FIGURE_SUFFIXES,
    ):
        raise ValueError(f"-o is {args.output!r}, but the output is plain text; end it in .csv.")


def as_csv(table: pd.DataFrame, output: str | None) -> str:
    """The table for `output`, with an apostrophe before text that a spreadsheet would run."""
    separator = "\t" if output and output.lower().endswith(".tsv") else ","
    texts = table.select_dtypes(exclude="number").columns
    safe = table.assign(**{name: table[name].map(_as_text) for name in texts})
    return safe.rename(columns=_as_text).to_csv(sep=separator, index=False, lineterminator="\n")


def deliver(args: Namespace, text: str, draw: Callable[[], Figure]) -> None:
    """Write the text and, if asked for, the figure. If either fails, neither file appears."""
    with ExitStack() as files:
        if args.plot is not None:
            import matplotlib

            matplotlib.use("agg")
            draft = files.enter_context(whole_file(args.plot))
            draw().savefig(draft, dpi=150, bbox_inches="tight")
        if args.output is not None:
            files.enter_context(whole_file(args.output)).write_bytes(text.encode())
    if args.output is None:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _belongs_to(target: Path, source: Path) -> bool:
    if not source.is_dir():
        return target.is_file() and source.exists() and target.samefile(source)
    return target.resolve().is_relative_to(source.resolve()) or (
        target.is_file()
        and any(_belongs_to(target, file) for file in source.rglob("*") if file.is_file())
    )
