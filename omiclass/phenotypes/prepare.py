"""From a user's matrix to values that can be clustered, and the outliers among its samples."""

import math
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omiclass.core.features import survey
from omiclass.core.samples import ALL, Samples, constant_rows
from omiclass.core.scale import fit_scale
from omiclass.core.values import check_values, detection_limits, on_one_scale
from rbase_py.plumbing.arguments import as_flag
from rbase_py.plumbing.arrays import BULK, Bools, Ints, blocks
from rbase_py.plumbing.messages import progress

Singles = NDArray[np.float32]

FEWEST_GENES = 50
"""With fewer features, ranks within a sample lose too much, and none is left out of a view."""

_SHARED_PROFILE = 0.5
"""Samples of expression data correlate with their mean profile by far more than this."""
_OUTLIER_NEIGHBOURS = 2
_OUTLIER_RADII = 1.5
"""An outlier's nearest neighbour is further away than so many usual distances between neighbours,
and so many median distances from the centre. Both were chosen on public cohorts."""


def prepare(
    samples: Samples, normalize: str, scale: bool, batches: Ints | None = None
) -> tuple[Singles, float, Bools]:
    """Check and normalise, impute, centre within each batch, and with `scale` standardise.

    Returns samples x genes in single precision, the unit that they are multiples of, and which
    samples are blank: expression data with one value throughout, as failed libraries have.
    """
    has_missing = survey(samples)[2] > 0  # It refuses infinite values, and samples with no value.
    blank, continuous = np.zeros(len(samples.rows), dtype=bool), False
    # Among mixed units, a value far from the other features' is no fault.
    if not as_flag(scale, "scale"):
        checked, checks = check_values(samples)
        has_missing |= checked is not samples
        samples, continuous = checked, not checks.discrete
    if normalize == "always" or (normalize == "auto" and continuous):
        samples, blank = _normalised(samples, always=normalize == "always")
    parts = samples.blocks()
    if has_missing:
        lows = detection_limits(samples, survey(samples)[0])
        parts = ((rows, np.where(np.isnan(block), lows, block)) for rows, block in parts)

    # Single precision halves time and memory. It is safe once the offset and unit are taken out.
    first = next(parts)
    origin = np.nan_to_num(np.fmin.reduce(first[1]))
    unit = float(np.nan_to_num(first[1] - origin).max()) or 1.0
    values = np.empty(samples.shape, dtype=np.float32)
    for rows, block in progress(chain([first], parts), "Normalising"):
        values[rows] = (block - origin) / unit

    members: list[slice | Bools] = [ALL]
    if batches is not None:  # Blanks would pull their batch's mean.
        members = [blank, *((batches == batch) & ~blank for batch in np.unique(batches))]
    for genes in blocks(*values.shape[::-1], BULK):
        _centre(values[:, genes], members, scale)
    if not values.any():
        raise ValueError("X has only constant genes, so nothing tells its samples apart.")
    return values, 1.0 if scale else unit, blank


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
    part = X.iloc[:: math.ceil(n / 1000)]
    spread = np.nanvar(part.to_numpy()) / 4
    return part.mean().var(ddof=0) < spread and (n > 10 * p or part.mean(axis=1).var() > spread)


def _normalised(samples: Samples, always: bool) -> tuple[Samples, Bools]:
    """Log amounts, and give expression data one set of quantiles. Also return the blanks."""
    # Any sample may be a class of its own, so only a mix of logs and amounts counts as two scales.
    samples = on_one_scale(samples, np.arange(len(samples.rows)))
    constant = np.concatenate([constant_rows(block) for _, block in samples.blocks()])
    rows = None if constant.all() else np.flatnonzero(~constant)
    fitted = fit_scale(samples, rows, log=True)
    # Samples that share no profile of high and low genes are centred already, or are not
    # expression. A shift of a whole sample is then a signal, which ranks would erase.
    is_expression = fitted.unlogged or fitted.likeness > _SHARED_PROFILE
    if fitted.unlogged and all(np.nanmin(block) > 0 for _, block in samples.blocks(rows)):
        # Without zeros no pseudocount is needed, and it would flatten the weak genes.
        samples = samples.map(lambda block: np.log2(block.clip(np.finfo(float).tiny)))
        fitted = fit_scale(samples, rows)
    if always or (is_expression and samples.shape[1] >= FEWEST_GENES):
        return samples.map(fitted.map), constant
    return samples.map(fitted.transform), np.zeros_like(constant)


def _centre(genes: Singles, batches: list[slice | Bools], scale: bool) -> None:
    """Centre the columns in place, with 0 for a missing value."""
    missing = np.isnan(genes)
    genes[missing] = 0
    for rows in batches:
        genes[rows] -= genes[rows].sum(axis=0, dtype=float) / (~missing[rows]).sum(axis=0).clip(1)
    genes[missing] = 0
    if scale:
        sd = genes.std(axis=0, dtype=float)
        genes /= np.where(sd > 0, sd, 1)
