"""Counts, means and variances of two groups, for every feature in one pass."""

from typing import NamedTuple

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats, blocks
from rbase_py.semantics.sums import mean_variance

# Ratios of variances at which one pass in float64 has lost three digits.
_TIGHT = 1e-3
_FAR = 1e-6


class Moments(NamedTuple):
    """Each array but `shift` has two rows, test and reference, and a column per feature."""

    counts: Floats
    shift: Floats
    """A value of each feature. Measuring from it keeps the precision of data far from zero."""
    offsets: Floats
    """The group means, less `shift`."""
    variances: Floats
    """0 in a group with under two values."""

    def within_squares(self) -> Floats:
        """The sum of squared deviations from the group means."""
        return (self.variances * (self.counts - 1)).sum(axis=0)

    def difference(self) -> Floats:
        """The test mean less the reference mean."""
        return self.offsets[0] - self.offsets[1]

    def between_squares(self) -> Floats:
        """The part of the total sum of squares that the groups explain."""
        return self.difference() ** 2 * self.counts.prod(axis=0) / self.counts.sum(axis=0)

    def total_squares(self) -> Floats:
        """The sum of squared deviations from the common mean; NaN if a group is empty."""
        return self.within_squares() + self.between_squares()

    def take(self, features: Bools) -> "Moments":
        """The moments of some of the features."""
        return self if features.all() else Moments(*(part[..., features] for part in self))


@np.errstate(all="ignore")
def group_moments(values: Floats, is_test: Bools) -> Moments:
    """Summarise features x samples by group, skipping gaps."""
    members = np.array([is_test, ~is_test])
    indicator = members.astype(float)
    counts, sums, raw = np.empty((3, 2, len(values)))
    counts[:] = indicator.sum(axis=1, keepdims=True)
    shift = values[:, 0].copy()
    unset = np.isnan(shift)
    shift[unset] = np.fmax.reduce(values[unset], axis=1)
    for rows in blocks(*values.shape):
        block = values[rows] - shift[rows, None]
        if (gaps := np.isnan(block)).any():
            np.copyto(block, 0.0, where=gaps)
            counts[:, rows] -= indicator @ gaps.T.astype(float)
        sums[:, rows] = indicator @ block.T
        block *= block
        raw[:, rows] = indicator @ block.T
    offsets = sums / counts
    variances = np.where(counts > 1, (raw - sums * offsets) / (counts - 1), 0.0)
    # Two kinds of group get an exact second pass. In a tight one far from the shift, the
    # subtraction cancels. In one far from zero, the score magnifies the weight's last bit.
    spread = raw / counts
    delicate = (variances < _TIGHT * spread) | (spread < _FAR * shift**2)
    for group, unsure in enumerate(delicate & (spread > 0) & (counts > 1)):
        again = np.flatnonzero(unsure)
        for part in blocks(len(again), len(is_test)):
            at = again[part]
            variances[group, at] = mean_variance(values[at][:, members[group]])[1]
    return Moments(counts, shift, offsets, variances)
