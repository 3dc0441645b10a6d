"""The fitted state of LPS, PRPS and PS: one signature for each class against the rest."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from lps_py._for_omiclass import LEAST_SD, Family, Signature, log_odds, standardize
from omiclass.estimators.pipeline.method import Method
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.semantics.record import Record

_PRIOR_SAMPLES = 10
"""A group's sd is drawn towards the other's, as if so many more samples had their mean."""
_MOST_SDS_APART = 20
"""Bounds the slope of a score whose groups hardly vary."""


class Contrast(Record):
    """One class against the rest. Each pair is in that order."""

    features: Annotated[Ints, "chosen < used"]
    weights: Annotated[Floats, "chosen"]
    means: Annotated[Floats, "2 chosen"]
    sds: Annotated[Floats, "2 chosen"]
    """0 but for PRPS, which alone needs them."""
    counts: Annotated[Floats, "2"]
    score_means: Annotated[Floats, "2"]
    score_sds: Annotated[Floats, "2"]

    def signature(self, family: Family, keep_constant: bool) -> Signature:
        """R's PRPS discards a feature that is constant in a group, as a perfect marker may be.

        With `keep_constant` that group borrows the other's sd, or a tenth of their distance.
        """
        if family == "LPS":
            return Signature(family, self.weights, np.empty((len(self.weights), 0)))
        if family == "PS":
            return Signature(family, self.weights, self.means.mean(axis=0)[:, None])
        sds = self.sds
        if keep_constant:
            stand_in = np.maximum(sds.max(axis=0), np.abs(self.means[0] - self.means[1]) / 10)
            sds = np.where(sds < LEAST_SD, stand_in, sds)
        test_df, ref_df = np.maximum(self.counts - 1, 1).tolist()
        return Signature(family, self.weights, np.vstack([self.means, sds]).T, (test_df, ref_df))

    def boundary(self) -> float:
        """The score that lies equally many sds from both groups' means."""
        variances, dfs = self.score_sds**2, np.maximum(self.counts - 1, 0)
        squares = dfs * variances + _PRIOR_SAMPLES * variances.mean()
        sds = np.sqrt(squares / (dfs + _PRIOR_SAMPLES))
        return float(self.score_means @ sds[::-1] / sds.sum())

    def slope(self) -> float:
        """What turns a score into sds, and makes it rise towards the class."""
        gap = self.score_means[0] - self.score_means[1]
        return float(np.copysign(1 / max(self.score_sds.mean(), abs(gap) / _MOST_SDS_APART), gap))


class Signatures(Method):
    """With two classes there is one contrast, of the second against the first."""

    family: Family
    contrasts: Annotated[tuple[Contrast, ...], "contrasts"]
    scaling: Annotated[Floats, "2 used"] | None
    """Each feature's training mean and sd, if the features are standardised."""
    linear: bool
    """Whether a class's score is its distance from the boundary. R takes the log-odds of two
    normals instead, of which the wider one wins again far out on the other side."""

    def raw_scores(self, values: Floats, as_in_r: bool = False) -> Floats:
        """Samples x contrasts; NaN where PS has no vote."""
        model = replace(self, linear=False) if as_in_r else self
        scores = np.empty((len(values), len(self.contrasts)))
        for k, one in enumerate(self.contrasts):
            signature = one.signature(self.family, model.linear)
            scores[:, k] = signature.score(model._chosen(values, one))
        return scores

    def from_raw(self, raw: Floats) -> Floats:
        """Turn samples x contrasts into samples x classes."""
        odds = np.empty(raw.shape)
        for k, one in enumerate(self.contrasts):
            if self.linear:
                odds[:, k] = one.slope() * (raw[:, k] - one.boundary())
            else:
                odds[:, k] = log_odds(raw[:, k], np.r_[one.score_means, one.score_sds])
        odds[np.isnan(odds)] = 0
        return odds * [-0.5, 0.5] if len(self.contrasts) == 1 else odds

    def scores(self, values: Floats) -> Floats:
        return self.from_raw(self.raw_scores(values))

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        parts = np.zeros(values.shape)
        tested = [1] if len(self.contrasts) == 1 else range(len(self.contrasts))
        for code, one in zip(tested, self.contrasts, strict=True):
            signs = np.select([called == code, other == code], [1, -1])
            if not len(rows := np.flatnonzero(signs)):
                continue
            chosen = self._chosen(values[rows], one)
            if self.family == "LPS":
                chosen = chosen - one.means.mean(axis=0)[:, None]
            terms = one.signature(self.family, self.linear).parts(chosen)
            parts[np.ix_(rows, one.features)] += one.slope() * signs[rows, None] * terms
        return parts

    def weights(self) -> Floats:
        """Used features x contrasts, with 0 where a contrast does not use a feature."""
        n_used = max(one.features.max() for one in self.contrasts) + 1
        weights = np.zeros((n_used, len(self.contrasts)))
        for column, one in zip(weights.T, self.contrasts, strict=True):
            column[one.features] = one.weights
        return weights

    def holds_samples(self) -> bool:
        """The mean and sd of two values give both away."""
        return self.family == "PRPS" and any(one.counts.min() < 3 for one in self.contrasts)

    def importances(self) -> Floats:
        return np.abs(self.weights()).max(axis=1)

    @staticmethod
    def probabilities(scores: Floats) -> Floats:
        """Each class's probability against the rest, scaled to sum to 1."""
        if scores.shape[1] == 2:  # Each holds half of the log-odds.
            return Method.probabilities(scores)
        chances = Method.probabilities(-np.logaddexp(0, -scores))
        # Log-odds of 50 and 500 both round to a probability of 1. A last bit keeps the winner.
        winners = np.arange(len(scores)), scores.argmax(axis=1)
        chances[winners] = np.nextafter(chances.max(axis=1), 1)
        return chances

    def _chosen(self, values: Floats, one: Contrast) -> Floats:
        """A contrast's features x samples."""
        chosen = values[:, one.features].T
        if self.scaling is not None:
            chosen = standardize(chosen, *self.scaling[:, one.features])
        if self.family == "PRPS" and self.linear:
            # Further out than a group's own values, each feature would vote for the wider group.
            lower, upper = np.argsort(one.means, axis=0)[:, None]
            low = np.take_along_axis(one.means - one.sds, lower, axis=0)
            high = np.take_along_axis(one.means + one.sds, upper, axis=0)
            chosen = chosen.clip(low.T, high.T)
        return chosen
