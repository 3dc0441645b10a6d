"""The three scores. Arrays are features x samples, and pairs are (test, reference)."""

from typing import Literal, NamedTuple

import numpy as np

from lps_py._kernels.student import log_tail
from rbase_py.plumbing.arrays import Bools, Floats, blocks
from rbase_py.semantics.sums import mean_sd, row_means, row_sums

Family = Literal["LPS", "PRPS", "PS"]

# PRPS's own constants, from its `weightedLogProbClass`.
LEAST_SD = 1e-4
"""A feature that varies less in either group is left out."""
_OFFSET = 0.01
"""Added to each deviation and each sd."""


class Signature(NamedTuple):
    """All that a score needs."""

    family: Family
    weights: Floats
    traits: Floats
    """One row per feature. PRPS: test mean, reference mean, test sd, reference sd.
    PS: midpoint, reference mean, test mean, of which only the first counts. LPS: no columns."""
    dfs: tuple[float, float] = (np.nan, np.nan)
    """For PRPS."""

    def usable(self) -> Bools:
        """The features that can add to a score."""
        if self.family == "PRPS":
            return self.traits[:, 2:].min(axis=1) >= LEAST_SD
        return ~np.isnan(self.traits[:, :1].sum(axis=1))

    @np.errstate(all="ignore")
    def score(self, values: Floats) -> Floats:
        """Score each sample on its observed features; NaN if none of them is usable."""
        scores = np.empty(values.shape[1])
        for samples in blocks(*values.T.shape):
            terms = self._terms(values.T[samples])
            scores[samples] = row_sums(terms)
            if self.family == "PS":
                scores[samples] /= row_sums(np.abs(terms))
        return scores

    @np.errstate(all="ignore")
    def parts(self, values: Floats) -> Floats:
        """Samples x features: what each feature adds to the score, which is 0 for a gap."""
        terms = self._terms(values.T)
        if self.family == "PS":
            terms /= row_sums(np.abs(terms))[:, None]
        return np.where(np.isnan(terms), 0.0, terms)

    def is_outside(self, values: Floats, sds: float) -> Bools:
        """For PRPS: the samples in which most features lie so many sds outside both groups."""
        usable = self.usable()
        means, margins = self.traits[:, :2], sds * self.traits[:, 2:]
        low = np.where(usable, (means - margins).min(axis=1), -np.inf)[:, None]
        high = np.where(usable, (means + margins).max(axis=1), np.inf)[:, None]
        return ((values < low) | (values > high)).sum(axis=0) > usable.sum() / 2

    def _terms(self, block: Floats) -> Floats:
        """Of samples x features; NaN where a feature is missing or unusable."""
        weights = np.where(self.usable(), self.weights, np.nan)
        if self.family == "LPS":
            return block * weights
        if self.family == "PRPS":
            return self._log_ratios(block) * np.abs(weights)
        return (block - self.traits[:, 0]) * weights

    def _log_ratios(self, block: Floats) -> Floats:
        means, sds = self.traits.T.reshape(2, 2, 1, -1)
        test, ref = (block - means + _OFFSET) / (sds + _OFFSET)
        return log_tail(test, self.dfs[0]) - log_tail(ref, self.dfs[1])


def fit_signature(
    family: Family, values: Floats, weights: Floats, is_test: Bools, is_ref: Bools
) -> Signature:
    """Describe each feature in the two groups. A sample may be in neither."""
    if family == "LPS":
        return Signature(family, weights, np.empty((len(weights), 0)))
    if family == "PS":
        test, ref = row_means(values[:, is_test]), row_means(values[:, is_ref])
        return Signature(family, weights, np.column_stack([(test + ref) / 2, ref, test]))
    dfs = int(is_test.sum()) - 1, int(is_ref.sum()) - 1
    return Signature(family, weights, group_meansds(values, is_test, is_ref), dfs)


def group_meansds(values: Floats, is_test: Bools, is_ref: Bools) -> Floats:
    """Test mean, reference mean, test sd and reference sd: of scores, or of each row."""
    rows = np.atleast_2d(values)
    (test_mean, test_sd), (ref_mean, ref_sd) = mean_sd(rows[:, is_test]), mean_sd(rows[:, is_ref])
    return np.column_stack([test_mean, ref_mean, test_sd, ref_sd]).reshape(*values.shape[:-1], 4)
