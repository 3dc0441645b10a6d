"""The checks of values that every estimator and the clustering share.

None depends on the unit of the data. They find values that are no measurements, samples on two
scales, and missing values that mean "too low to detect".
"""

from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd

from omiclass.core.features import Layout
from omiclass.core.moments import group_means
from omiclass.core.samples import Samples
from omiclass.core.scale import FEWEST_TO_MAP, fit_scale, looks_unlogged
from rbase_py.plumbing.arrays import Bools, Floats, Ints, take_columns
from rbase_py.plumbing.matrix import Matrix
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.semantics.record import Record

_GAP, _GAP_OF_CALLS, _GAP_IN_A_TAIL = 0.9, 2, 30
"""A value is far out beyond an empty gap of this many times the range of all others. The first
finds -1 among beta values, and the second 9 among genotypes. The third is for the long tail of
amounts, where no public cohort has a gap that comes near it."""
_BEYOND_LOGS = 900.0
"""Far beyond any logs or cycles of qPCR, and short of the code 999."""
_HUGE = 1e30
_MOST_LEVELS = 5
"""Data with no more distinct values are calls, such as mutations, genotypes or copy numbers."""
_SCALES_APART = 0.3
"""The least difference of two scales, in log size. Logs to base e and to base 2 differ by 0.37."""
_BEYOND_CHANCE = 10
"""The ratio of two scales that even a few features of public cohorts hardly reach by chance."""
_SDS_APART = 4
"""A gap of so many standard deviations does not open within one normal sample."""
_FEWEST_TO_TEST = 5
"""The usual least count for a test. Fewer missing values or samples show nothing."""
_FEWEST_ZEROS = 3
"""Fewer zeros among well-expressed genes may well be dropouts."""
_CHANCE = 2.5
"""In standard errors: what under one table in a hundred reaches if values are missing at random."""
_DOWN_SHIFT = 3
"""An undetected value lies this many standard deviations below its feature's observed mean."""
_UNLOGGED_SHARE = 1 / 4
"""The same for unlogged data, as a share of the mean: 3 standard deviations of 2/3 in log2."""


class ValueChecks(Record):
    """What the training values were like, to check those of new samples against."""

    ordinary: Annotated[Floats, "2"]
    """The range of the values, with some room."""
    limits: Annotated[Floats, "2"]
    """The range beyond which a value may be far out."""
    discrete: bool
    """Whether the values are calls. Those have no scale, and may well be all equal."""
    expressed: Annotated[Ints, "expressed < inputs"]
    """The features in the upper half by mean that are never 0."""

    def far_out(self, values: Floats) -> Bools:
        """The cells that lie far outside their sample's other values, and the training values.

        A sample on another scale has none: its values are many and different, with no gap below.
        """
        far, (low, high) = np.zeros(values.shape, dtype=bool), self.ordinary
        lowest, highest = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        # A blank is no set of codes, nor is the floor of logs given to a model of amounts.
        in_range = highest > low + (high - low) / 100
        # A few values mostly show that a sample is on another scale, and spare it a closer look.
        few = np.sort(values[:, :: 1 + values.shape[1] // 64])
        distinct = ((few < low) | (few > high))[:, 1:] & (few[:, 1:] > few[:, :-1])
        in_range &= distinct.sum(axis=1) <= _FEWEST_TO_TEST
        for row in np.flatnonzero(self.may_be_far(lowest, highest) & in_range):
            for outside in values[row] < low, values[row] > high:
                found = np.unique(values[row, outside])
                if len(found) <= max(2, len(outside) / 100) and self.may_be_far(found, found).all():
                    far[row] |= outside & np.isfinite(values[row])  # Infinities are refused.
        return far

    def without_far_out(self, block: Matrix, used: Ints) -> tuple[Matrix, Bools]:
        """New samples with far-out values of the `used` features as missing, and who had any."""
        far = self.far_out(take_columns(block.values, used))
        if far.any():
            rows, columns = np.nonzero(far)
            _warn_of_far_out(block, rows, used[columns], len(rows))
            block = block._replace(values=block.values.copy())
            block.values[rows, used[columns]] = np.nan
        return block, np.asarray(far.any(axis=1))

    def for_any_scale(self) -> Self:
        """The checks for a model that takes logs with any shift, and counts of any depth."""
        limits = np.array([-_BEYOND_LOGS, max(_BEYOND_LOGS, self.limits[1])])
        return replace(self, ordinary=np.array([limits[0], self.ordinary[1]]), limits=limits)

    def may_be_far(self, lowest: Any, highest: Any) -> Any:
        """Whether data with these extremes need a closer look."""
        return (lowest < self.limits[0]) | (highest > self.limits[1])

    def warn_of_zeros(self, new: Samples, layout: Layout) -> None:
        """Name the used features that are `expressed` in training, and 0 in every new sample."""
        expressed = columns = layout.columns[np.intersect1d(self.expressed, layout.used)]
        columns = columns[columns >= 0]
        # The first few samples mostly settle it, and the others are then not read.
        for rows in (slice(0, 5), slice(5, 100), slice(100, 1000)):
            if len(columns) and len(new.rows[rows]):
                columns = columns[~new.read(rows, columns).any(axis=0)]
        if len(columns) * len(new.rows) >= _FEWEST_ZEROS and len(columns) < len(expressed):
            warn(
                f"{len(columns)} feature(s) that are well expressed in the training data are 0 in "
                f"every new sample ({a_few(new.columns[columns])}). If they were not measured, "
                "leave them out of the table or write NA, so that they count as missing."
            )


def check_values(samples: Samples) -> tuple[Samples, ValueChecks]:
    """Describe training samples, and take their far-out values as missing."""
    n_samples, n_features = samples.shape
    some = samples.read(slice(None, None, -(-n_samples // max(20, 200_000 // n_features))))
    checks = _describe(np.where(np.isfinite(some), some, np.nan))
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
    measures = np.hstack([_scale_measures(block) for _, block in samples.thinned(250).blocks()])
    settled = np.zeros(len(codes), dtype=bool)
    for found in measures:
        found[settled | np.isinf(found)] = np.nan
        large = _larger_scale(found)
        small = ~large & ~np.isnan(found)
        odd, usual = (large, small) if large.sum() <= small.sum() else (small, large)
        if odd.any() and _differ_in_scale(samples, codes, odd, usual):
            samples, settled = _mapped_onto(samples, odd, usual), odd
    return samples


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


def _describe(values: Floats) -> ValueChecks:
    """The checks, from some training samples, in which codes are set to NaN on the way."""
    for sign in -1, 1:
        values[_beyond_gap(sign * values)] = np.nan
    amounts = np.where(values < 0, np.nan, values)
    # Codes such as -999 lie close to amounts, of which none is negative.
    are_amounts = len(np.unique(values[values < 0])) <= 2 and looks_unlogged(amounts)
    values = amounts if are_amounts else values
    levels = np.unique(values[~np.isnan(values)])
    levels = levels if len(levels) > 1 else np.array([-_HUGE, _HUGE])
    middle = _middle(values, levels)
    gaps = np.array([-_least_gap(-levels[::-1], -middle), _least_gap(levels, middle)])
    ordinary = levels[[0, -1]] + np.ptp(levels) * np.array([-0.25, 0.25])
    limits = levels[[0, -1]] + gaps
    if are_amounts:
        ordinary[0] = limits[0] = 0
    totals = np.nansum(values, axis=0)
    expressed = np.flatnonzero((totals >= np.median(totals)) & (values > 0).all(axis=0))
    return ValueChecks(ordinary, limits, len(levels) <= _MOST_LEVELS, expressed)


def _beyond_gap(values: Floats) -> Bools:
    """The cells above a wide gap, if they hold a few distinct values, as codes and slips do."""
    levels, most = np.unique(values[~np.isnan(values)]), max(2, len(values) // 4)
    if len(levels) < 3:
        return np.zeros(values.shape, dtype=bool)
    middle = _middle(values, levels)
    bottom = 0 if len(levels) <= 4 * most else most  # The lowest may be codes too.
    for top in range(max(len(levels) - 1 - most, 1), len(levels) - 1):
        if levels[top + 1] - levels[top] > _least_gap(levels[bottom : top + 1], middle):
            beyond = values > levels[top]
            # A feature that lies there as a whole is in another unit, and many zeros are a floor.
            shared = (values <= levels[top]).any(axis=0)[beyond.any(axis=0)].mean() > 1 / 2
            if shared and (beyond & (values == 0)).mean() < 1 / 3:
                return beyond
    return np.zeros(values.shape, dtype=bool)


def _middle(values: Floats, levels: Floats) -> float:
    """The median, but for the lowest and highest value: a floor or a code can be most of all."""
    values = values[:, :: 1 + values.shape[1] // 1000]
    inner = values[(values > levels[0]) & (values < levels[-1])]
    return float(np.median(inner if len(inner) else levels))


def _least_gap(levels: Floats, middle: float) -> float:
    """The gap above these ascending distinct values beyond which another would be far out."""
    low, high = levels[0], levels[-1]
    if len(levels) <= _MOST_LEVELS:
        return (high - low) * _GAP_OF_CALLS
    has_tail = high - middle > 3 * (middle - low) or len(levels) < FEWEST_TO_MAP
    return (high - low) * (_GAP_IN_A_TAIL if has_tail else _GAP)


def _warn_of_far_out(block: Matrix, rows: Ints, columns: Ints, count: int) -> None:
    cells = [
        f"{block.values[i, j]:g} for {a_few(block.columns[[j]])} in {a_few(block.rows[[i]])}"
        for i, j in zip(rows[:3], columns, strict=False)
    ]
    warn(
        f"{count} value(s) lie far outside all others, and are taken as missing: "
        f"{'; '.join(cells)}{'; ...' if count > 3 else ''}. To keep them, cap them "
        "near the highest or lowest of the others."
    )


@np.errstate(invalid="ignore", divide="ignore")
def _scale_measures(values: Floats) -> Floats:
    """2 x samples, in logs: how widely the sizes of the values other than 0 vary, and their mean.

    The first tells logs from amounts, whatever the depth. The second tells units and bases apart.
    """
    sizes = abs(values)
    detected = sizes > 0
    logs, counts = np.log(sizes, np.zeros(sizes.shape), where=detected), detected.sum(axis=1)
    means = logs.sum(axis=1) / counts
    return np.array([np.log(np.vecdot(logs, logs) / counts - means**2) / 2, means])


def _differ_in_scale(samples: Samples, codes: Ints, odd: Bools, usual: Bools) -> bool:
    """Samples may also differ because their classes do, or on a few features by chance."""
    across_classes = pd.Series(usual).groupby(codes).transform("mean")[odd].mean() > 1 / 4
    first, second = group_means(samples.thinned(500), np.select([odd, usual], [0, 1], -1))
    small, large = sorted(pd.Series(abs(means)).median() for means in (first, second))
    if across_classes and (len(first) >= FEWEST_TO_MAP or large > _BEYOND_CHANCE * small > 0):
        return True
    return _are_logs_of(first, second) or _are_logs_of(second, first)


def _mapped_onto(samples: Samples, odd: Bools, usual: Bools) -> Samples:
    found = (
        f"{odd.sum()} of the {len(odd)} training samples ({a_few(samples.rows[odd])}) are on "
        "another scale than the others"
    )
    if len(samples.columns) < FEWEST_TO_MAP:
        raise ValueError(f"{found}; give logs for all of them, or for none.")
    warn(f"{found}, and were mapped onto their quantiles.")
    return samples.map(fit_scale(samples, np.flatnonzero(usual)).map, odd).held()


def _larger_scale(sizes: Floats) -> Bools:
    """The samples above a gap in a measure of scale, if chance does not explain it."""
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
    return bool(large.max() > 3 * small.max() and 1 - logged < min((1 - plain) / 2, 0.1))


def _follow_level(shares: Floats, means: Floats) -> bool:
    """Whether the share of missing values falls with the rank of a feature's mean."""
    table = pd.DataFrame({"share": shares.round(9), "rank": pd.Series(means).rank()})
    return bool(table.corr().iloc[0, 1] * np.sqrt(len(table)) < -_CHANCE)


def _follow_class(by_class: Floats, shares: Floats, sizes: Ints) -> bool:
    """Whether missing values go with the class: the features' chi-squared tests, pooled."""
    from scipy.special import chdtrc, ndtr

    # A feature with fewer missing values than this is too sparse for the approximation.
    tested = shares * sizes.sum() > np.clip(sizes.min(), 3, _FEWEST_TO_TEST) - 0.5
    if len(sizes) < 2 or not tested.any():
        return False
    statistics = sizes @ (by_class - shares) ** 2 / (shares * (1 - shares)) * (1 - 1 / sizes.sum())
    df = (len(sizes) - 1) * tested.sum()
    return bool(chdtrc(df, statistics[tested].sum()) < ndtr(-_CHANCE))
