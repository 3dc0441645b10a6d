"""The checks of values that every estimator and the clustering share.

None depends on the unit of the data. They find values that are no measurements, samples on two
scales, and missing values that mean "too low to detect".
"""

from typing import Annotated

import numpy as np
import pandas as pd

from omiclass.core.features import Layout
from omiclass.core.moments import group_means
from omiclass.core.samples import Samples
from omiclass.core.scale import FEWEST_TO_MAP, fit_scale, looks_unlogged
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.semantics.record import Record

_FAR = 10
"""A value is far out if it lies this many times as far from the centre as all others on its side.
In public cohorts, logged or not, no measurement comes near that."""
_MOST_LEVELS = 5
"""Data with no more distinct values are calls, such as mutations, genotypes or copy numbers."""
_SCALES_APART = 0.3
"""The least difference of two scales, in log size. Logs to base e and to base 2 differ by 0.37."""
_SDS_APART = 4
"""A gap of so many standard deviations does not open within one normal sample."""
_FEWEST_TO_TEST = 5
"""The usual least count for a test. Fewer zeros, missing values or samples show nothing."""
_CHANCE = 2.5
"""In standard errors: what under one table in a hundred reaches if values are missing at random."""
_DOWN_SHIFT = 3
"""An undetected value lies this many standard deviations below its feature's observed mean."""
_UNLOGGED_SHARE = 1 / 4
"""The same for unlogged data, as a share of the mean: 3 standard deviations of 2/3 in log2."""


class ValueChecks(Record):
    """What the training values were like, to check those of new samples against."""

    centre: float
    reach: Annotated[Floats, "2"]
    """How far ordinary values lie below and above the centre."""
    unlogged: bool
    """If so, no value is too high: counts and intensities have no upper limit."""
    discrete: bool
    """Whether the values are calls. Those have no scale, and may well be all equal."""
    expressed: Annotated[Ints, "expressed < inputs"]
    """The features in the upper half by mean that are never 0."""

    def far_out(self, values: Floats) -> Bools:
        """The cells that lie far outside their sample's other values, and the training values.

        A sample on another scale has none: its values are many and different, with no gap below.
        """
        far = np.zeros(values.shape, dtype=bool)
        sides = [(-1, np.fmin)] if self.unlogged else [(-1, np.fmin), (1, np.fmax)]
        for (sign, extreme), reach in zip(sides, self.reach, strict=False):
            rows = sign * (extreme.reduce(values, axis=1) - self.centre) > _FAR * reach
            for row in np.flatnonzero(rows):
                distances = sign * (values[row] - self.centre) / reach
                beyond = (distances > 2) & (values[row] != 0)
                if beyond.any() and distances[beyond].min() > _FAR:
                    far[row] |= beyond & _are_few(values[row, beyond], values.shape[1] / 100)
        return far

    def without_far_out(self, block: Matrix, used: Ints) -> tuple[Matrix, Bools]:
        """New samples with far-out values of the `used` features as missing, and who had any."""
        extremes = np.fmin.reduce(block.values, axis=None), np.fmax.reduce(block.values, axis=None)
        if not self.may_be_far(*extremes):
            return block, np.zeros(len(block.rows), dtype=bool)
        rows, columns = np.nonzero(self.far_out(block.values[:, used]))
        if len(rows):
            _warn_of_far_out(block, rows, used[columns], len(rows))
            block = block._replace(values=block.values.copy())
            block.values[rows, used[columns]] = np.nan
        return block, np.isin(np.arange(len(block.rows)), rows)

    def may_be_far(self, lowest: float, highest: float) -> bool:
        """Whether data with these extremes need a closer look."""
        too_high = highest > self.centre + _FAR * self.reach[1] and not self.unlogged
        return too_high or lowest < self.centre - _FAR * self.reach[0]

    def warn_of_zeros(self, new: Samples, layout: Layout) -> None:
        """Name the used features that are `expressed` in training, and 0 in every new sample."""
        expressed = columns = layout.columns[np.intersect1d(self.expressed, layout.used)]
        columns = columns[columns >= 0]
        # The first few samples mostly settle it, and the others are then not read.
        for rows in (slice(0, 5), slice(5, 100), slice(100, 1000)):
            if len(columns) and len(new.rows[rows]):
                columns = columns[~new.read(rows, columns).any(axis=0)]
        if len(columns) * len(new.rows) >= _FEWEST_TO_TEST and len(columns) < len(expressed):
            warn(
                f"{len(columns)} feature(s) that are well expressed in the training data are 0 in "
                f"every new sample ({a_few(new.columns[columns])}). If they were not measured, "
                "leave them out of the table or write NA, so that they count as missing."
            )


def check_values(samples: Samples) -> tuple[Samples, ValueChecks]:
    """Describe training samples, and take their far-out values as missing."""
    n_samples, n_features = samples.shape
    some = samples.read(slice(None, None, -(-n_samples // max(20, 200_000 // n_features))))
    some = np.where(np.isfinite(some), some, np.nan)
    centre, reach = _ordinary_range(some)
    some[(some < centre - 2 * reach[0]) | (some > centre + 2 * reach[1])] = np.nan
    means = pd.DataFrame(some).mean()
    expressed = np.flatnonzero((means >= means.median()) & (some > 0).all(axis=0))
    discrete = len(pd.unique(some[~np.isnan(some)])) <= _MOST_LEVELS
    checks = ValueChecks(centre, reach, looks_unlogged(some), discrete, expressed)
    if not checks.may_be_far(*samples.extremes()):
        return samples, checks
    found = [(at.start, *np.nonzero(checks.far_out(block))) for at, block in samples.blocks()]
    rows, columns = np.hstack([(start + rows, columns) for start, rows, columns in found])
    if not len(rows):
        return samples, checks
    first = Matrix(samples.read(rows[:3]), samples.rows[rows[:3]], samples.columns)
    _warn_of_far_out(first, np.arange(len(first.rows)), columns, len(rows))
    return samples.map(lambda block: np.where(checks.far_out(block), np.nan, block)).held(), checks


def on_one_scale(samples: Samples, codes: Ints) -> Samples:
    """If the samples fall into two scales, map the fewer onto the quantiles of the others."""
    few = samples.thinned(1000)
    sizes = np.concatenate([_log_sizes(block) for _, block in few.blocks()])
    large = _larger_scale(sizes)
    if not large.any():
        return samples
    small = ~large & ~np.isnan(sizes)
    odd, usual = (large, small) if large.sum() <= small.sum() else (small, large)
    found = (
        f"{odd.sum()} of the {len(odd)} training samples ({a_few(samples.rows[odd])}) are on "
        "another scale than the others"
    )
    # Samples may differ in size because their classes do, or on a small panel by chance.
    can_map = len(samples.columns) >= FEWEST_TO_MAP
    if not (can_map and np.isin(codes[odd], codes[usual]).any()):
        groups = np.select([small, large], [0, 1], -1)
        if not _are_logs_of(*group_means(few, groups)):
            return samples
    if not can_map:
        raise ValueError(f"{found}; give logs for all of them, or for none.")
    warn(f"{found}, and were mapped onto their quantiles.")
    scale = fit_scale(samples, np.flatnonzero(usual))
    return samples.map(scale.map, odd).held()


def detection_limits(samples: Samples, means: Floats, codes: Ints | None = None) -> Floats:
    """The value for each feature's missing cells if they were too low to detect, or else NaN.

    The data show that if missing values gather in the features of low mean, or in some classes.
    One warning says how many are missing, and what becomes of them.
    """
    codes = np.zeros(len(samples.rows), dtype=np.intp) if codes is None else codes
    sizes = np.bincount(codes)
    by_class = group_means(samples.map(lambda block: np.isnan(block).astype(float)), codes)
    shares = sizes @ by_class / sizes.sum()
    seen, partly = shares < 1 - 1e-9, (shares > 1e-9) & (shares < 1 - 1e-9)
    found = f"{round(shares.sum() * sizes.sum())} value(s) are missing ({shares.mean():.1%})"
    by_level = _follow_level(shares[seen], means[seen])
    if not (by_level or _follow_class(by_class[:, partly], shares[partly], sizes)):
        warn(f"{found}; each takes its feature's mean.")
        return np.full(len(means), np.nan)
    cause = "features of low abundance" if by_level else "some classes"
    warn(f"{found}, mostly in {cause}; they are taken as too low to detect, and given low values.")
    some = samples.read(slice(None, None, -(-len(samples.rows) // 100)))
    if looks_unlogged(some):
        return np.where(partly, _UNLOGGED_SHARE * means, np.nan)
    return np.where(partly, means - _DOWN_SHIFT * pd.DataFrame(some).std().median(), np.nan)


def _ordinary_range(values: Floats) -> tuple[float, Floats]:
    """The centre of the values, and how far they reach on each side before any wide gap."""
    observed = values[~np.isnan(values)]
    if not len(observed) or not np.ptp(observed):
        return 0.0, np.full(2, np.finfo(np.float32).max, dtype=float)
    # The lowest and highest values may be codes for a missing value, however often they occur.
    inner = observed[(observed > observed.min()) & (observed < observed.max())]
    centre = float(np.median(inner if len(inner) else observed))
    offsets = np.unique(observed) - centre
    least = np.quantile(abs(offsets[offsets != 0]), 0.25, method="lower")
    reach = np.empty(2)
    for side, distances in enumerate([-offsets[::-1], offsets]):
        distances = np.r_[least, distances[distances > least]]
        gaps = np.flatnonzero(distances[1:] > _FAR * distances[:-1])
        wide = [at for at in gaps if _are_few(distances[at + 1 :], len(values) / 4)]
        reach[side] = distances[wide[0] if wide else -1]
    step = 10 ** np.floor(np.log10(reach.min() / 10))  # Rounded, they are no sample's own values.
    return float(np.rint(centre / step) * step), np.ceil(reach / step) * step


def _are_few(values: Floats, most: float) -> bool:
    """Codes and slips are a few distinct values. Many are a feature or sample in another unit."""
    return len(np.unique(values)) <= max(2, most)


def _warn_of_far_out(block: Matrix, rows: Ints, columns: Ints, count: int) -> None:
    cells = [
        f"{block.values[i, j]:g} for {a_few(block.columns[[j]])} in {a_few(block.rows[[i]])}"
        for i, j in zip(rows[:3], columns, strict=False)
    ]
    warn(
        f"{count} value(s) lie far outside all others, and are taken as missing: "
        f"{'; '.join(cells)}{'; ...' if count > 3 else ''}. If they are measurements, give logs."
    )


@np.errstate(invalid="ignore")
def _log_sizes(values: Floats) -> Floats:
    """The log of the geometric mean size of each sample's values other than 0; NaN without any."""
    sizes = abs(values)
    detected = sizes > 0
    return np.log(sizes, np.zeros(sizes.shape), where=detected).sum(axis=1) / detected.sum(axis=1)


def _larger_scale(sizes: Floats) -> Bools:
    """The samples above a gap in their log sizes, if there is one that chance does not explain."""
    logs = np.sort(sizes[~np.isnan(sizes)])
    if len(logs) < _FEWEST_TO_TEST:
        return np.zeros(len(sizes), dtype=bool)
    at = np.diff(logs).argmax() + 1
    spread = max(logs[:at].std(), logs[at:].std())
    is_wide = logs[at] - logs[at - 1] > max(_SCALES_APART, _SDS_APART * spread)
    return is_wide & (sizes >= logs[at])


def _are_logs_of(small: Floats, large: Floats) -> bool:
    """Whether one mean profile follows the logs of the other, and far better than its values."""
    table = pd.DataFrame({"small": small, "large": large, "logs": np.log1p(large.clip(0))})
    _, plain, logged = table.corr(min_periods=_FEWEST_TO_TEST)["small"]
    return bool(1 - logged < min((1 - plain) / 2, 0.1))


def _follow_level(shares: Floats, means: Floats) -> bool:
    """Whether the share of missing values falls with the rank of a feature's mean."""
    table = pd.DataFrame({"share": shares.round(9), "rank": pd.Series(means).rank()})
    return bool(table.corr().iloc[0, 1] * np.sqrt(len(table)) < -_CHANCE)


def _follow_class(by_class: Floats, shares: Floats, sizes: Ints) -> bool:
    """Whether some feature's missing values go with the class: chi-squared, Bonferroni's bound."""
    from scipy.special import chdtrc, ndtr

    if len(sizes) < 2 or not len(shares):
        return False
    statistics = sizes @ (by_class - shares) ** 2 / (shares * (1 - shares))
    # A feature with a handful of missing values is too sparse for the approximation.
    statistics[shares * sizes.sum() < _FEWEST_TO_TEST] = 0
    return bool(chdtrc(len(sizes) - 1, statistics.max()) * len(shares) < ndtr(-_CHANCE))
