"""Replay maldiquant.R: the steps of the preprocessing that MALDIquant has too."""

from collections.abc import Iterator

import numpy as np

from rbase_py.plumbing.spectra.filters import smooth, snip
from rbase_py.plumbing.spectra.preprocessing import fit_preprocessing
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison


def replay(case: Case) -> Iterator[Comparison]:
    mz, intensity = np.asarray(case.args["mz"]), np.asarray(case.args["intensity"])
    smoothing, baseline = int(case.args["smoothing"]), int(case.args["baseline"])
    smoothed, step = smooth(np.sqrt(intensity), smoothing), np.median(np.diff(mz))
    fit, prepared = fit_preprocessing(
        mz, intensity[None], 2 * smoothing * step, 2 * baseline * step, max_drift=0
    )
    ours = {
        "smoothed": smoothed,
        "baseline": snip(smoothed, baseline),
        "scaled": prepared.values[0] / fit.ion_current,  # MALDIquant scales to an area of 1.
    }
    yield Comparison("preprocessing", ours, case.result)


def excuse(case: Case, problem: Exception | None) -> str | None:
    """Nothing may differ."""
    return None
