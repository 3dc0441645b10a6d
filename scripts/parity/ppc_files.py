"""Replay ppc_files.R: the file readers of ppc, and its functions for file names."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import ppc_py
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison


def replay(case: Case) -> Iterator[Comparison]:
    if case.call == "read_files":
        yield Comparison(*_read_files(**case.args), case.result)
    else:
        yield Comparison(case.call, getattr(ppc_py, case.call)(**case.args), case.result)


def excuse(case: Case, problem: Exception | None) -> str | None:
    """The random files are ones that R can read, so nothing may differ."""
    return None


def _read_files(reader: str, paths: Any, texts: Any, folder: Any, **more: Any) -> tuple[str, Any]:
    name = reader.replace(".", "_")
    given = {key: value for key, value in more.items() if value is not None}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for path, text in zip(map(Path, np.ravel(paths)), np.ravel(texts), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return name, getattr(ppc_py, name)(folder, **given)
