"""Find genes whose expression has a low and a high state."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rbase_py.plumbing.arguments import as_number
from rbase_py.plumbing.arrays import Floats, blocks
from rbase_py.plumbing.matrix import as_matrix, require_finite
from rbase_py.semantics.quantile import quantile

_MIN_VALUES = 5
"""One more than the mixture has parameters."""
_STARTS = (0.15, 0.5, 0.85)
"""EM starts from splits at these quantiles, to find a rare low or high state too."""
_MAX_STEPS = 200
_MIN_GAIN = 1e-6
"""EM stops after so many steps, or once one adds less than this to the log likelihood."""
_MIN_VARIANCE = 1e-4
"""As a share of the gene's. It keeps the likelihood finite for a gene with only two values."""
_STATISTICS = ("mean_low", "mean_high", "sd", "fraction_high", "separation", "threshold", "lr")


def bimodal_genes(
    X: Any, *, min_fraction: float = 0.1, min_separation: float = 2.0
) -> pd.DataFrame:
    """Fit two normals with one shared variance to each gene, and say where they beat one normal.

    Parameters
    ----------
    X : DataFrame or array of shape (n_samples, n_genes)
        On a log-like scale, as skew passes for a second mode. Missing values are skipped.
    min_fraction : float, default 0.1
        The least weight of the smaller component.
    min_separation : float, default 2.0
        The means must be more than this many standard deviations apart.

    Returns
    -------
    DataFrame with one row per gene
        `n`, the number of values; the fit's `mean_low`, `mean_high`, `sd` and `fraction_high`;
        `separation`, the distance of the means in `sd`; `threshold`, where both components are
        equally probable; `lr`, twice the gain in log likelihood over one normal; `delta_bic`,
        which is `lr - 2 log(n)`; and `bimodal`, true if `delta_bic` is positive and both limits
        are met. A constant gene, or one with under 5 values, has NaN statistics.

    Examples
    --------
    >>> gene = pd.DataFrame({"switch": [-1, 0, 1, -1, 0, 1, 9, 10, 11, 10]})
    >>> bimodal_genes(gene)[["fraction_high", "threshold", "bimodal"]].round(2)
            fraction_high  threshold  bimodal
    switch            0.4       5.02     True
    """
    min_fraction = as_number(min_fraction, "min_fraction", 0, 0.5)
    min_separation = as_number(min_separation, "min_separation", 0)
    data = as_matrix(X, "X")
    require_finite(data, "X", allow_gaps=True)
    n_samples, n_genes = data.values.shape

    counts = np.empty(n_genes, dtype=np.intp)
    statistics = np.full((len(_STATISTICS), n_genes), np.nan)
    for part in blocks(n_genes, n_samples):
        values = data.values[:, part]
        counts[part] = n_samples - np.isnan(values).sum(axis=0)
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        fitted = np.flatnonzero(varies & (counts[part] >= _MIN_VALUES))
        if len(fitted):
            statistics[:, part.start + fitted] = _fit_genes(values[:, fitted])

    table = pd.DataFrame(statistics.T, index=data.columns, columns=_STATISTICS)
    table.insert(0, "n", counts)
    table["delta_bic"] = table.lr - 2 * np.log(np.maximum(counts, 1))
    balanced = np.minimum(table.fraction_high, 1 - table.fraction_high) >= min_fraction - 1e-9
    table["bimodal"] = (table.delta_bic > 0) & balanced & (table.separation > min_separation)
    return table


class _TwoNormals(NamedTuple):
    """Two normals for each of some genes of mean 0 and variance 1."""

    low: Floats
    high: Floats
    variance: Floats
    weight: Floats
    """Of the high component."""

    @classmethod
    def from_moments(cls, weight: Floats, moment: Floats) -> "_TwoNormals":
        """The M step, from the means of P(high) and of P(high) times the value."""
        low, high = moment / (weight - 1), moment / weight
        return cls(low, high, np.maximum(1 + low * high, _MIN_VARIANCE), weight)

    def log_odds(self) -> tuple[Floats, Floats]:
        """The log odds of the high component are a line in the value: its intercept and slope."""
        slope = (self.high - self.low) / self.variance
        return np.log(self.weight / (1 - self.weight)) - slope * (self.low + self.high) / 2, slope


def _fit_genes(values: Floats) -> Floats:
    """The `_STATISTICS` (rows) of genes that vary (columns), from the best of the starts."""
    n = (~np.isnan(values)).sum(axis=0)
    centre, top = np.nanmean(values, axis=0), np.nanmax(values, axis=0)
    span = top - np.nanmin(values, axis=0)
    z = np.nan_to_num((values - centre) / span, copy=False)  # By the span, so no square overflows.
    z -= np.where(np.isnan(values), 0, z.sum(axis=0) / n)  # What rounding left of a large mean.
    sd = np.sqrt((z * z).sum(axis=0) / n)
    z /= sd

    upper = [(values > cut) | (values == top) for cut in quantile(values.T, _STARTS).T]
    weight = np.concatenate([part.sum(axis=0) / n for part in upper])
    moment = np.concatenate([z.sum(axis=0, where=part) / n for part in upper])
    fits = _em(np.tile(z, len(upper)), np.tile(n, len(upper)), weight, moment)
    fits = fits.reshape(len(fits), len(upper), -1)
    weight, moment, gain = fits[:, fits[-1].argmax(axis=0), np.arange(len(n))]

    mixture, unit = _TwoNormals.from_moments(weight, moment), sd * span
    intercept, slope = mixture.log_odds()
    low, high = centre + unit * mixture.low, centre + unit * mixture.high
    spread, threshold = np.sqrt(mixture.variance), centre - unit * intercept / slope
    separation, lr = (mixture.high - mixture.low) / spread, np.maximum(2 * gain, 0)
    return np.array([low, high, unit * spread, weight, separation, threshold, lr])


def _em(z: Floats, n: np.ndarray, weight: Floats, moment: Floats) -> Floats:
    """Run EM on standardised columns, in which a missing value is 0.

    Returns three rows: the last `weight` and `moment`, and their log likelihood over one normal's.
    """
    fits = np.empty((3, len(n)))
    columns, previous = np.arange(len(n)), np.full(len(n), -np.inf)
    for _ in range(_MAX_STEPS):
        gain, next_weight, next_moment = _e_step(z, n, _TwoNormals.from_moments(weight, moment))
        fits[:, columns] = weight, moment, gain
        running = gain - previous >= _MIN_GAIN
        if not running.any():
            break
        weight, moment, previous = next_weight[running], next_moment[running], gain[running]
        z, n, columns = z.compress(running, axis=1), n[running], columns[running]
    return fits


def _e_step(z: Floats, n: np.ndarray, mixture: _TwoNormals) -> tuple[Floats, Floats, Floats]:
    """The gain in log likelihood over one normal, and the moments for the next M step.

    With h half the log odds and t = tanh(h), P(high) is (1 + t) / 2 and the mixture's density is
    the low component's times 2 exp(h + |h|) / (1 + |t|). Nothing there overflows, and the last
    factors can be multiplied before their logarithm is taken, which halves the time.
    """
    intercept, slope = (x / 2 for x in mixture.log_odds())
    sums = np.zeros((4, len(n)))
    for rows in blocks(len(z), 1, cells=1000):  # A product of 1000 factors up to 2 is finite.
        h = z[rows] * slope + intercept
        t = np.tanh(h)
        sums[0] += t.sum(axis=0)
        sums[1] += np.einsum("ij,ij->j", t, z[rows])
        sums[2] += np.abs(h).sum(axis=0)
        sums[3] += np.log((1 + np.abs(t)).prod(axis=0))
    missing, at_zero = len(z) - n, np.tanh(intercept)  # They were summed as zeros: take them out.
    excess = sums[2] - sums[3] - missing * (np.abs(intercept) - np.log1p(np.abs(at_zero)))
    deviance = np.log(mixture.variance) + (1 + mixture.low**2) / mixture.variance - 1
    low_density = np.log1p(-mixture.weight) - deviance / 2
    gain = n * (low_density + np.log(2) + intercept) + excess
    return gain, 0.5 + (sums[0] - missing * at_zero) / (2 * n), sums[1] / (2 * n)
