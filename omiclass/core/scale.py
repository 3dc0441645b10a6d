"""Putting a sample on the training scale, by frozen quantile normalisation.

A mapped sample takes the reference's values at its own ranks, so nothing depends on the other new
samples. The reference is the mean of the sorted training samples (Bolstad et al. 2003).
"""

from typing import Annotated

import numpy as np
import pandas as pd

from omiclass.core.features import Features
from omiclass.core.preparation import (
    ALWAYS_MAPPED,
    MAPPED,
    OFF_SCALE,
    REVERSED,
    UNLIKE,
    UNMAPPED,
    Notes,
    Preparation,
    blank_notes,
)
from omiclass.core.samples import Samples, spread_over_classes
from rbase_py.plumbing.arrays import ALL, Bools, Floats, Ints, take_columns
from rbase_py.plumbing.matrix import Matrix, surely_finite
from rbase_py.semantics.rank import rank_rows

FEWEST_TO_MAP = 20
_MOST_NEGATIVE = 1 / 3
"""Intensities less their background have up to a quarter; centred data have about half."""
_LONG_TAIL = 2.2
"""The 99.9% quantile of the positive values over their 95% quantile. In public cohorts it is at
most 1.9 for logs that are not centred, and 2.5 or more for amounts."""
_LEVELS = np.array([0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
_FEATURES_CHECKED = 1000
"""So many features, spread evenly, show a sample's distribution well enough."""
_MOST_RANKED, _RANKED_BESIDES = 5000, 2000
"""Of more features than the first, the used ones are ranked among about the second number."""
_IN_REFERENCE = 100
"""The samples whose mean gives the reference."""
_BEYOND = 0.1
"""A sample is off the scale if this share of it lies beyond the range, by this share of that."""
_AGAINST = 0.25
"""A reversed sample's correlation with the profile lies at least so far below 0, and below the
training samples'. Gene-centred samples of public cohorts seldom do."""


class Scale(Preparation):
    """The training samples' distribution of values. Comparisons are on logs if `unlogged`."""

    profile: Annotated[Floats, "features"]
    """The reference's values, given out to the features in the order of their means. The
    reference for any subset of the features is therefore their sorted profile."""
    reach: float
    """How far the features that vary most stray from their means."""
    bounds: Annotated[Floats, "2 6"]
    """2 x levels: how far a sample's quantiles may lie below and above the reference's."""
    likeness: float
    """The rank correlation with the profile that 95% of the training samples reach."""
    unlogged: bool
    """Whether the training data looked like intensities or counts."""
    log: bool
    """Whether the method sees logs of such data."""
    always: bool
    """Whether every sample is mapped, or only those off the scale."""
    unit: float = 1.0
    """What is added to unlogged values before they are logged."""
    limits: Annotated[Floats, "2"] | None = None
    """The range of the training values, widened. A model of 0.2.0 has none, and keeps its rules:
    it maps no sample of under `FEWEST_TO_MAP` features, and calls reversed ones."""

    def transform(self, values: Floats) -> Floats:
        """Prepare training samples x features, which are on the scale by definition."""
        if self.always:
            return self.map(values)
        return log_values(values, self.unit) if self.log else values

    def apply(self, block: Matrix, features: Features) -> tuple[Floats, Notes]:
        values, used = block.values, features.used
        off, unlike, against, counts = self._inspect(values)
        few = (counts < FEWEST_TO_MAP) & (self.limits is None)
        notes = {OFF_SCALE: off, UNLIKE: unlike, REVERSED: against} | blank_notes(values)
        if self.always:
            return self.map(values, used), {UNMAPPED: few, ALWAYS_MAPPED: ~few} | notes
        mapped = off & ~few
        notes = {MAPPED: mapped, UNMAPPED: off & few} | notes
        if mapped.all():
            return self.map(values, used), notes
        result = self.transform(take_columns(values, used))
        if mapped.any():
            result[mapped] = self.map(values[mapped], used)
        return result, notes

    def map(self, values: Floats, used: Ints | None = None) -> Floats:
        """Give each sample the reference's values at its own ranks, over the features it has."""
        profile = self.profile
        if used is not None and self.limits is not None and len(profile) > _MOST_RANKED:
            ranked = np.zeros(len(profile), dtype=bool)
            ranked[used] = ranked[:: len(profile) // _RANKED_BESIDES] = True
            values = take_columns(values, np.flatnonzero(ranked))
            profile, used = profile[ranked], ranked.cumsum()[used] - 1
        ranks = _ranks(values) if used is None else _ranks(values).take(used, axis=1)
        # Tied values share a rank, which may be halfway between two. A gap goes to place 0.
        places = np.fmax(2 * ranks, 0).astype(np.intp)
        for rows, columns in gap_patterns(values):
            halves = np.repeat(np.sort(profile[columns]), 2)
            table = np.r_[np.nan, np.nan, (halves[:-1] + halves[1:]) / 2]
            at = ALL if len(rows) == len(values) else rows
            ranks[at] = table.take(places[at])
        return ranks

    def _inspect(self, values: Floats) -> tuple[Bools, Bools, Bools, Ints]:
        """Which samples are off the scale, unlike the profile, or against it, and their sizes."""
        off, unlike, against = np.zeros((3, len(values)), dtype=bool)
        counts = np.zeros(len(values), dtype=np.intp)
        for rows, columns in gap_patterns(values):
            counts[rows] = count = np.count_nonzero(columns)
            checked = _spread_evenly(np.flatnonzero(columns))
            profile = _comparable(self.profile[checked], self.unlogged and not self.log, self.unit)
            found = take_columns(values if len(rows) == len(values) else values[rows], checked)
            # A quarter of many features shows whether a profile is reversed.
            step = 4 if self.limits is not None and count > _MOST_RANKED else 1
            likeness = _likeness(found[:, ::step], profile[::step])
            shifts = _comparable(_quantiles(found), self.unlogged, self.unit) - _quantiles(profile)
            # Some of the features may well rise or fall together, as a signature's do.
            absent = 1 - count / len(columns)
            slack = self.reach * (absent**2 + np.sqrt(absent / len(checked)))
            low, high = self.bounds
            off[rows] = ((shifts < low - slack) | (shifts > high + slack)).any(axis=1)
            # Chance gives a correlation of 3 standard errors to one sample in 700.
            chance = 3 / np.sqrt(len(checked))
            if self.limits is None:
                unlike[rows] = (self.likeness > chance) & (likeness < chance)
            else:
                # The quantiles of a few features vary so much that a shifted sample may pass.
                beyond = (found < self.limits[0]) | (found > self.limits[1])
                off[rows] |= beyond.mean(axis=1) > _BEYOND
                least = max(self.likeness / 2, _AGAINST - self.likeness, _AGAINST)
                against[rows] = -likeness > np.where(off[rows], least, max(least, chance * absent))
        return off, unlike, against, counts


def fit_scale(
    samples: Samples,
    rows: Ints | None = None,
    codes: Ints | None = None,
    *,
    log: bool = False,
    always: bool = False,
) -> Scale:
    """Learn the scale of the given rows, or all. With `codes`, each class weighs the same.

    With `log`, data that look unlogged are logged. With `always`, every sample is to be mapped.
    """
    rows = np.arange(len(samples.rows)) if rows is None else rows
    codes = np.zeros(len(rows), dtype=np.intp) if codes is None else codes
    checked = _spread_evenly(np.arange(len(samples.columns)))
    found = samples.gather(rows, checked)
    unlogged = looks_unlogged(found)
    log, unit = log and unlogged, pseudocount(found) if unlogged else 1.0

    reference, totals, shares = np.zeros((3, len(samples.columns)))
    few = spread_over_classes(codes, max(10, _IN_REFERENCE // (codes.max() + 1)))
    weights = 1 / np.bincount(codes[few])[codes[few]]
    weights /= weights.sum()
    for part, block in samples.blocks(rows[few]):
        block = log_values(block, unit) if log else block
        reference += weights[part] @ _sorted(block)
        if (gaps := np.isnan(block)).any():
            block = np.where(gaps, 0, block)
        totals += weights[part] @ block
        shares += weights[part] @ ~gaps if gaps.any() else weights[part].sum()
    means = np.divide(totals, shares, np.full(len(totals), np.median(reference)), where=shares > 0)
    profile = np.empty_like(reference)
    profile[np.argsort(means, kind="stable")] = reference

    typical = _comparable(profile[checked], unlogged and not log, unit)
    shifts, likeness = np.zeros((len(rows), len(_LEVELS))), np.zeros(len(rows))
    for at, columns in gap_patterns(found):
        values = found[np.ix_(at, columns)]
        shifts[at] = _comparable(_quantiles(values), unlogged, unit) - _quantiles(typical[columns])
        likeness[at] = _likeness(values, typical[columns])
    bounds = _bounds(shifts, codes, float(np.ptp(_quantiles(typical))), unlogged)
    sds = pd.DataFrame(_comparable(found[few], unlogged, unit)).std().fillna(0)
    reach = float(2 * sds.quantile(0.9))
    least_likeness = float(np.quantile(likeness, 0.05))
    extremes = _comparable(np.nanquantile(found, [0, 1]), unlogged, unit)
    limits = extremes + np.ptp(extremes) * np.array([-_BEYOND, _BEYOND])
    if unlogged:
        limits = np.copysign(unit * (np.exp2(abs(limits)) - 1), limits)
    return Scale(profile, reach, bounds, least_likeness, unlogged, log, always, unit, limits)


def looks_unlogged(values: Floats) -> bool:
    """Whether samples x features are amounts, such as counts, intensities or abundances.

    In any unit, those are mostly not negative and have a long right tail. That of logs is short,
    also where they have a floor, and beta values end at 1. Ratios lie around 1 in most features.
    """
    observed = _some_observed(values)
    if not (observed > 0).any() or (observed < 0).mean() > _MOST_NEGATIVE:
        return False
    low, middle = np.quantile(observed, [0.05, 0.5])
    high, highest = np.quantile(observed[observed > 0], [0.95, 0.999])
    if highest < _LONG_TAIL * high or highest - middle < 3 * (middle - low):
        return False
    some = pd.DataFrame(values[:, _spread_evenly(np.arange(values.shape[1]))])
    return not (low > 0 and some.median().between(1 / 2, 2).mean() > 0.9)


def pseudocount(values: Floats) -> float:
    """What is added to amounts before logging: the mean of the lowest 2% that were detected."""
    observed = _some_observed(values)
    detected = np.sort(observed[observed > 0])
    return float(detected[: 2 + len(detected) // 50].mean())


def log_values(values: Floats, unit: float = 1.0) -> Floats:
    """log2(x / unit + 1). Negative intensities are noise around 0, and count as 0."""
    logs = np.maximum(values, 0.0)
    logs /= unit
    logs += 1
    return np.log2(logs, out=logs)


def _some_observed(values: Floats) -> Floats:
    observed = values[~np.isnan(values)]
    return observed[:: max(1, len(observed) // 50_021)]  # A prime, so that no feature is favoured.


def _comparable(values: Floats, unlogged: bool, unit: float) -> Floats:
    return np.copysign(log_values(np.abs(values), unit), values) if unlogged else values


def gap_patterns(values: Floats) -> list[tuple[Ints, Bools]]:
    """Group the rows by the columns that they have. Rows with none are left out."""
    if surely_finite(values):
        return [(np.arange(len(values)), np.ones(values.shape[1], dtype=bool))]
    observed = ~np.isnan(values)
    alike: dict[bytes, list[int]] = {}
    for row, key in enumerate(np.packbits(observed, axis=1)):
        alike.setdefault(key.tobytes(), []).append(row)
    return [(np.array(at), observed[at[0]]) for at in alike.values() if observed[at[0]].any()]


def _spread_evenly(columns: Ints) -> Ints:
    return columns[:: -(-len(columns) // _FEATURES_CHECKED)]


def _sorted(values: Floats) -> Floats:
    """Each row in order, with the values of one that has gaps stretched over the whole width."""
    ordered = np.array(values, order="C")
    ordered.sort(axis=1)
    for row in np.flatnonzero(np.isnan(ordered[:, -1])):
        known = ordered[row, ~np.isnan(ordered[row])]
        places = np.linspace(0, len(known) - 1, ordered.shape[1])
        ordered[row] = np.interp(places, np.arange(len(known)), known)
    return ordered


def _quantiles(values: Floats) -> Floats:
    return np.sort(values)[..., np.rint(_LEVELS * (values.shape[-1] - 1)).astype(np.intp)]


def _ranks(values: Floats) -> Floats:
    """As `rank_rows`. Of sparse counts, only the values above 0 are sorted."""
    if np.count_nonzero(values[0]) > values.shape[1] / 3 or not values.min() >= 0:
        return rank_rows(values)
    detected = np.ascontiguousarray(values) > 0
    counts = np.count_nonzero(detected, axis=1, keepdims=True)
    filled = np.arange(max(counts.max(), 1)) < counts
    packed, zeros = np.full(filled.shape, np.nan), values.shape[1] - counts
    packed[filled] = values[detected]
    ranks = np.repeat((zeros + 1) / 2, values.shape[1], axis=1)
    ranks[detected] = (rank_rows(packed) + zeros)[filled]
    return ranks


def _likeness(values: Floats, profile: Floats) -> Floats:
    """Each row's rank correlation with the profile; 0 if either is constant."""
    middle = (len(profile) + 1) / 2
    ranks, wanted = _ranks(values) - middle, rank_rows(profile[None])[0] - middle
    return ranks @ wanted / np.sqrt(np.maximum(np.vecdot(ranks, ranks) * (wanted @ wanted), 1e-9))


def _bounds(shifts: Floats, codes: Ints, spread: float, unlogged: bool) -> Floats:
    """A prediction interval for each quantile, widened to take in the training samples.

    It also leaves room for a sample that differs from the other classes more than its own does.
    """
    from scipy.special import stdtrit

    n = len(shifts)
    centres = np.array([shifts[codes == code].mean(axis=0) for code in np.unique(codes)])
    df = max(n - len(centres), 2)
    sd = np.sqrt(((shifts - centres[np.unique(codes, return_inverse=True)[1]]) ** 2).sum(0) / df)
    room = np.minimum(np.ptp(centres, axis=0), spread)
    margin = min(stdtrit(df, 0.99999), 6) * sd + room
    if unlogged:  # Library size multiplies the scores, so even a mild change is undone.
        margin = min(stdtrit(df, 0.995), 3.5) * sd + np.where(room > 3 * sd, room, 0)
    low = np.minimum(centres.min(axis=0) - margin, shifts.min(axis=0))
    high = np.maximum(centres.max(axis=0) + margin, shifts.max(axis=0))
    # Data that were quantile-normalised leave no range at all.
    return np.array([low - 0.02 * spread, high + 0.02 * spread])
