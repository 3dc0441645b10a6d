"""Replay maldiquant_files.R: mzML, mzXML and Bruker flex, as MALDIquantForeign reads them."""

import base64
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import omiclass
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison


def replay(case: Case) -> Iterator[Comparison]:
    files = zip(np.ravel(case.args["paths"]), np.ravel(case.args["contents"]), strict=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files:
            path = Path(scratch, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(content))
        table = omiclass.read_spectra(scratch)
    ours = {"mz": table.columns.to_numpy(), "intensity": table.to_numpy().T}
    yield Comparison("read_spectra", ours, case.result)


def excuse(case: Case, problem: Exception | None) -> str | None:
    """Nothing may differ."""
    return None
