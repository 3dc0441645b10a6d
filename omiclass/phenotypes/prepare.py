"""From a user's matrix to values that can be clustered, and the outliers among its samples."""

from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omiclass.core.samples import Samples
from omiclass.core.scale import fit_scale
from rbase_py.plumbing.arrays import BULK, Bools, Floats, Ints, blocks
from rbase_py.plumbing.matrix import Matrix, require_finite
from rbase_py.plumbing.messages import a_few, progress, warn

Singles = NDArray[np.float32]

FEWEST_GENES = 50
"""With fewer features, ranks within a sample lose too much, and none is left out of a view."""

_SHARED_PROFILE = 0.5
"""Samples of expression data correlate with their mean profile by far more than this."""
_LARGEST_SCORE = 40
"""Small whole numbers on few features are more often grades than counts, and stay unlogged."""
_WILD_RANGE = 10
"""A sample of this many times the usual range has a slip, such as -9999 for a missing value."""
_OUTLIER_NEIGHBOURS = 2
_OUTLIER_RADII = 1.5
"""An outlier's nearest neighbour is further away than so many usual distances between neighbours,
and so many median distances from the centre. Both were chosen on public cohorts."""


class CentredData(NamedTuple):
    """Samples x genes in single precision, each gene centred, in multiples of `unit`."""

    values: Singles
    unit: float
    blank: Bools
    """The samples of expression data that have one value throughout, as failed libraries do."""


def prepare(samples: Samples, normalize: str, scale: bool) -> CentredData:
    """Normalise, impute the genes' means, centre, and with `scale` standardise."""
    lowest, highest = _extremes(samples)
    ranges, parts, mapped = highest - lowest, samples.blocks(), False
    if normalize == "always" or (normalize == "auto" and not scale):
        # Through the reference, one wild value would reach every sample.
        usual = np.quantile(ranges, 0.75, method="lower") or np.inf
        ordinary = np.flatnonzero((ranges <= _WILD_RANGE * usual) & ((ranges > 0) | ~ranges.any()))
        are_scores = highest.max() <= _LARGEST_SCORE and samples.shape[1] < 2 * FEWEST_GENES
        fitted = fit_scale(samples, ordinary, log=normalize == "always" or not are_scores)
        # Samples that share no profile of high and low genes are centred already, or are not
        # expression. A shift of a whole sample is then a signal, which ranks would erase.
        is_expression = fitted.unlogged or fitted.likeness > _SHARED_PROFILE
        mapped = normalize == "always" or (is_expression and samples.shape[1] >= FEWEST_GENES)
        transform = fitted.map if mapped else fitted.transform
        parts = ((rows, transform(block)) for rows, block in parts)

    # Single precision halves time and memory. It is safe once the offset and unit are taken out.
    first = next(parts)
    origin = np.nan_to_num(np.fmin.reduce(first[1]))
    unit = float(np.nan_to_num(first[1] - origin).max()) or 1.0
    values = np.empty(samples.shape, dtype=np.float32)
    for rows, block in progress(chain([first], parts), "Normalising"):
        values[rows] = (block - origin) / unit

    n_missing = sum(_centre(values[:, genes], scale) for genes in blocks(*values.shape[::-1], BULK))
    if not values.any():
        raise ValueError("X has only constant genes, so nothing tells its samples apart.")
    if n_missing:
        warn(f"{n_missing} missing value(s) take their gene's mean.")
    return CentredData(values, 1.0 if scale else unit, (ranges == 0) & mapped)


def find_outliers(values: Singles, blank: Bools) -> tuple[Bools, Singles, Ints]:
    """A noisy sample lies far out alone, whereas a distinct class lies far out together.

    Returns three things for each sample: whether it is an outlier, as all `blank` ones are; the
    factor that draws it towards the centre, if it is only somewhat noisy; and the sample whose
    cluster it takes, which for an outlier is the nearest ordinary one, and otherwise itself.
    """
    squares = values @ values.T
    lengths = squares.diagonal().copy()
    squares *= -2
    squares += lengths  # Now the squared distances, less the squared length of each row's sample.
    closest = np.array([np.partition(row, 2)[:3].copy() for row in squares])
    _, nearest, second = np.sqrt((np.sort(closest) + lengths[:, None]).clip(0)).T
    # Among few features, or replicates, neighbours are so close that the cohort's size must count.
    usual, radius = np.median(second[~blank]), np.sqrt(np.median(lengths[~blank & (lengths > 0)]))
    outlier = blank | (nearest > max(_OUTLIER_NEIGHBOURS * usual, _OUTLIER_RADII * radius))
    stand_in = np.arange(len(values))
    stand_in[outlier] = np.where(outlier, np.inf, squares[outlier]).argmin(axis=1)
    allowed = max(usual, radius)
    return outlier, allowed / np.maximum(second, allowed), stand_in


def looks_transposed(X: pd.DataFrame) -> bool:
    """Genes usually outnumber samples, and differ far more in their means than samples do."""
    n, p = X.shape
    if n <= p:
        return False
    part = X.iloc[:: -(-n // 1000)]
    spread = np.nanvar(part.to_numpy()) / 4
    return part.mean().var(ddof=0) < spread and (n > 10 * p or part.mean(axis=1).var() > spread)


def _extremes(samples: Samples) -> Floats:
    """Each sample's lowest and highest value. Refuse infinite values, and samples with none."""
    extremes = np.empty((2, len(samples.rows)))
    for rows, block in samples.blocks():
        if not np.isfinite(block).all():
            require_finite(Matrix(block, samples.rows[rows], samples.columns), "X", allow_gaps=True)
            if len(empty := samples.rows[rows][np.isnan(block).all(axis=1)]):
                raise ValueError(f"X has no values for sample(s) {a_few(empty)}; remove them.")
        extremes[:, rows] = np.nanmin(block, axis=1), np.nanmax(block, axis=1)
    return extremes


def _centre(genes: Singles, scale: bool) -> int:
    """Centre the columns in place, with 0 for a missing value. Return how many were missing."""
    missing = np.isnan(genes)
    genes[missing] = 0
    genes -= genes.sum(axis=0, dtype=float) / np.maximum(len(genes) - missing.sum(axis=0), 1)
    genes[missing] = 0
    if scale:
        sd = genes.std(axis=0, dtype=float)
        genes /= np.where(sd > 0, sd, 1)
    return int(missing.sum())
