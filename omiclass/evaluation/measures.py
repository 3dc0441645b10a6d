"""Measures of held-out calls, with 95% intervals that count patients and not samples or splits."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import parallel_config
from scipy import stats
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from omiclass.core.batches import contingency, find_batches
from omiclass.core.samples import Samples
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.semantics.factor import Factor
from rbase_py.semantics.roc import Z_975, auc, roc_curve

MEASURES = ["accuracy", "sensitivity", "specificity", "balanced_accuracy", "auc"]
_CERTAIN = 1e-15
"""Probabilities closer than this to 0 or 1 are lost to rounding."""
_INFLATION_BY_ROUNDS, _INFLATION_ONE_ROUND = 2, 3
"""Fitted to `scripts.interval_coverage`, where cross-validation up to doubled the variance."""


def measure(truth: Bools, calls: Bools, scores: Floats) -> Floats:
    """The `MEASURES`, in place of the last axis, which holds the test samples.

    Those that need a sample of the class, or of the rest, are NaN without one.
    """
    with np.errstate(invalid="ignore"):
        sensitivity = (calls & truth).sum(axis=-1) / truth.sum(axis=-1)
        specificity = (~calls & ~truth).sum(axis=-1) / (~truth).sum(axis=-1)
        area = auc(scores, truth)
    accuracy, balanced = (calls == truth).mean(axis=-1), (sensitivity + specificity) / 2
    return np.stack([accuracy, sensitivity, specificity, balanced, area], axis=-1)


def specificity_at(sensitivity: float, scores: Floats, member: Bools) -> float:
    """The best specificity of a threshold that reaches `sensitivity`, in the mean round (row)."""
    if member.all() or not member.any() or np.isnan(scores).any():
        return np.nan
    curves = [roc_curve(row, member) for row in scores]
    return float(np.mean([x.specificities[x.sensitivities >= sensitivity].max() for x in curves]))


def calibration_slope(probabilities: Floats, members: Bools, weights: Floats) -> float:
    """Cox's (1958) slope: 1 if the probabilities are right, and less if they are too sure.

    It is NaN if the probabilities (rounds x samples x classes) part the classes without error.
    """
    log_odds = logit(probabilities.clip(_CERTAIN, 1 - _CERTAIN))
    if members.shape[1] == 2:  # One class mirrors the other.
        log_odds, members = log_odds[..., 1:], members[:, 1:]
    x, y, w = map(np.ravel, np.broadcast_arrays(log_odds, members, weights[:, None]))
    if not x[y].min(initial=np.inf) < x[~y].max(initial=-np.inf):
        return np.nan
    with parallel_config("sequential"):  # scikit-learn 1.6 would send the fit to a user's cluster.
        return float(LogisticRegression(C=1e9, tol=1e-8).fit(x[:, None], y, w).coef_.item())


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float

    def against(self, chance: float) -> str:
        """The figures, and how they stand to chance, as the end of a sentence."""
        verdict = "clearly above" if self.low > chance else "not clearly above"
        figures = "{:.3f} (95% interval {:.3f} to {:.3f})".format(*self)
        return f"{figures}, which is {verdict} chance ({chance:.2f})"


class Design(NamedTuple):
    """How the calls depend on each other."""

    groups: Ints
    cross_validated: bool

    def share(self, hits: Bools, weights: Floats) -> Interval:
        """The weighted share of hits (rounds x samples).

        Wilson's interval, at the effective sample size for the cluster-robust variance of a
        single round. More rounds thus do not narrow it.
        """
        if not weights.any():
            return Interval(np.nan, np.nan, np.nan)
        weights = weights / weights.sum()
        share = float(np.average(hits.mean(axis=0), weights=weights))
        variance = self._sum_of_squares(weights * (hits - share))
        # Where nearly all are hits, the data say little of how alike a patient's samples are. One
        # more patient, half right, keeps the size near the number of patients there.
        patients = 1 / self._sum_of_squares(weights[None])
        pseudo_variance = 0.25 / patients
        size = (share * (1 - share) + pseudo_variance) / (variance + pseudo_variance / patients)
        size = np.clip(size, patients, 1 / (weights @ weights))
        return _wilson(share, size / self._inflation(hits, weights))

    def auc(self, area: float, member: Bools, hits: Bools) -> Interval:
        """By Newcombe's (2006) form of the variance, for the numbers of patients on each side."""
        if np.isnan(area):
            return Interval(np.nan, np.nan, np.nan)
        cases, controls = (len(np.unique(self.groups[side])) for side in (member, ~member))
        overlap = ((cases + controls) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        inflation = self._inflation(hits, np.where(member, 1 / cases, 1 / controls))
        # Twice over, as in simulation the fits' differing scales add as much again.
        return _wilson(area, cases * controls / (1 + overlap) / inflation**2)

    def lead(self, first: Bools, second: Bools, weights: Floats) -> tuple[Interval, float]:
        """The difference of two shares of hits on the same samples, and its two-sided p-value.

        This is McNemar's test with each patient's gains summed, read from Student's t. As in
        Agresti and Min's interval, one more patient is discordant, so the width is never 0.
        """
        weights = weights / weights.sum()
        shares = [float(hits.mean(axis=0) @ weights) for hits in (first, second)]
        variance = self._sum_of_squares(np.where(first, weights, 0) - np.where(second, weights, 0))
        variance += self._sum_of_squares(weights[None]) ** 2
        variance *= (self._inflation(first, weights) + self._inflation(second, weights)) / 2
        lead, error = shares[0] - shares[1], np.sqrt(variance)
        t = stats.t(max(len(np.unique(self.groups[weights > 0])) - 1, 1))
        margin = float(t.ppf(0.975) * error)
        p_value = float(2 * t.sf(abs(lead) / error))
        return Interval(lead, max(lead - margin, -1.0), min(lead + margin, 1.0)), p_value

    def _inflation(self, hits: Bools, weights: Floats) -> float:
        """In cross-validation each sample also trains the models that call the others.

        That adds variance as far as the calls depend on the training samples, which shows in how
        they change between rounds. A single round is judged by how unsure it is.
        """
        if not self.cross_validated:
            return 1.0
        share = float(np.average(hits.mean(axis=0), weights=weights))
        binomial = share * (1 - share)
        if len(hits) == 1:
            return 1 + _INFLATION_ONE_ROUND * binomial
        between_rounds = float(np.average(hits.var(axis=0, ddof=1), weights=weights))
        total = binomial + 0.25 / np.count_nonzero(weights)
        return 1 + _INFLATION_BY_ROUNDS * between_rounds / total

    def _sum_of_squares(self, terms: Floats) -> float:
        """Of the groups' totals, in the mean round."""
        return float(np.mean([np.square(np.bincount(self.groups, one)).sum() for one in terms]))


class Truth(NamedTuple):
    """The samples that were called."""

    names: pd.Index
    classes: Factor
    groups: Ints
    splits: Ints
    """Rounds x samples: the split that held the sample out."""
    sheet: pd.DataFrame
    batches: pd.Series | None

    def take(self, rows: Ints) -> "Truth":
        classes = self.classes._replace(codes=self.classes.codes[rows])
        batches = None if self.batches is None else self.batches.iloc[rows]
        groups, splits = self.groups[rows], self.splits[:, rows]
        return Truth(self.names[rows], classes, groups, splits, self.sheet.iloc[rows], batches)

    def design(self) -> Design:
        return Design(self.groups, cross_validated=bool(self.splits.any()))

    def weights(self, priors: Any = 1) -> Floats:
        """Each sample's weight, so that the classes count by their `priors`, or else alike."""
        return (priors / np.maximum(self.classes.counts(), 1))[self.classes.codes]

    def within_batches(self, hits: Bools, codes: Ints) -> tuple[Interval, float]:
        """The balanced accuracy within the batches that have several classes, and its chance level.

        A model that sees only the batch stays at chance.
        """
        weights, n_classes = self.batch_weights(codes)
        chance = np.average(1 / n_classes, weights=weights) if weights.any() else np.nan
        return self.design().share(hits, weights), float(chance)

    def ranking(self) -> tuple[Floats, str]:
        """The weights of the measure that ranks and compares methods, and that measure's name."""
        if self.batches is not None and (within := self.batch_weights(self.classes.codes)[0]).any():
            return within, "balanced accuracy within batches"
        return self.weights(), "balanced accuracy"

    def batch_weights(self, codes: Ints) -> tuple[Floats, Ints]:
        """Each sample's weight within batches, and the number of classes in its batch.

        As in Mantel and Haenszel's estimate, a batch counts by the harmonic mean of its classes'
        sizes.
        """
        batch, table = pd.factorize(self.batches)[0], contingency(self.batches, codes)
        shares = 1 / table[batch, codes]
        n_classes = np.count_nonzero(table, axis=1)[batch]
        harmonic = n_classes / np.bincount(batch, shares**2)[batch]
        return np.where(n_classes > 1, harmonic * shares, 0), n_classes


def as_truth(samples: Samples, classes: Factor, groups: Ints, splits: Ints, batches: Any) -> Truth:
    """`batches` is the argument of `evaluate`."""
    sheet = pd.DataFrame(index=samples.rows) if samples.sheet is None else samples.sheet
    return Truth(samples.rows, classes, groups, splits, sheet, find_batches(samples, batches))


def _wilson(share: float, size: float) -> Interval:
    """SciPy's takes only whole sizes."""
    pull = Z_975**2 / size
    centre, margin = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
    low, high = (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)
    return Interval(share, float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))
