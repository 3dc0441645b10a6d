"""The fitted state of PLS-DA: a linear model for each pair of classes."""

from typing import Annotated

import numpy as np
import pandas as pd

from mpda_py._for_omiclass import (
    Discriminant,
    by_class,
    class_pairs,
    fit_pls,
    importance,
    mean_posteriors,
    one_pair,
    posteriors,
    two_classes,
)
from omiclass.estimators.pipeline.method import Method
from rbase_py.plumbing.arrays import BULK, Floats, Ints, blocks
from rbase_py.plumbing.matrix import as_matrix
from rbase_py.semantics.factor import Factor
from rbase_py.semantics.record import Record


class Directions(Record):
    """The PLS coefficients of all pairs, in one of two forms."""

    def project(self, centred: Floats) -> Floats:
        """Samples x pairs."""
        raise NotImplementedError

    def coefficients(self, pairs: Ints) -> Floats:
        """Some pairs x features."""
        raise NotImplementedError

    def vips(self, dimensions: Ints) -> Floats:
        """Pairs x features: the importance in projection."""
        raise NotImplementedError


class Primal(Directions):
    """A coefficient for each feature."""

    weights: Annotated[Floats, "pairs used"]
    vip: Annotated[Floats, "pairs used"]

    def project(self, centred: Floats) -> Floats:
        return centred @ self.weights.T

    def coefficients(self, pairs: Ints) -> Floats:
        return self.weights[pairs]

    def vips(self, dimensions: Ints) -> Floats:
        return self.vip.copy()


class Dual(Directions):
    """Coefficients as combinations of the training samples, for when pairs outnumber those."""

    samples: Annotated[Floats, "samples used"]
    """float32 if the training data were."""
    codes: Annotated[Ints, "samples < classes"]
    duals: Annotated[Floats, "samples classes"]
    """Each sample's share in the pair of its own class with each other. A pair's sum to 0."""

    def project(self, centred: Floats) -> Floats:
        n_classes = self.duals.shape[1]
        parts = blocks(len(self.samples), centred.shape[1], least=64)
        products = np.vstack([self.samples[part] @ centred.T for part in parts])
        members = (self.codes == code for code in range(n_classes))
        halves = np.array([self.duals[rows].T @ products[rows] for rows in members])
        low, high = np.triu_indices(n_classes, 1)
        return (halves[low, high] + halves[high, low]).T

    def coefficients(self, pairs: Ints) -> Floats:
        result = np.empty((len(pairs), self.samples.shape[1]))
        ends = np.transpose(np.triu_indices(self.duals.shape[1], 1))[pairs]
        for row, (a, b) in zip(result, ends, strict=True):
            rows = np.flatnonzero((self.codes == a) | (self.codes == b))
            row[:] = self.duals[rows, np.where(self.codes[rows] == a, b, a)] @ self.samples[rows]
        return result

    def vips(self, dimensions: Ints) -> Floats:
        data = as_matrix(self.samples, "samples", convert=False)
        labels = Factor(self.codes, pd.RangeIndex(self.duals.shape[1]))
        result = np.empty((len(dimensions), self.samples.shape[1]))
        for k, pair in enumerate(class_pairs(len(labels.levels))):
            rows, both, _ = one_pair(labels, pair, None)
            problem = two_classes(data, both, None, None, rows)
            fit = fit_pls(problem.data, problem.second, dimensions[k])
            result[k] = importance(fit.weights, fit.explained())
        return result


class PairModels(Method):
    """The pairs (0, 1), (0, 2), ..., (1, 2), ... Predictions are positive for the second class.

    Without `boundaries` the scores are R's: log-odds for two classes, and mean posteriors for
    more. With them, a class scores its margin over its closest rival.
    """

    centres: Annotated[Floats, "classes used"]
    directions: Directions
    offsets: Annotated[Floats, "pairs"]
    """Where each pair's training mean is projected, from the mean of the `centres`."""
    dimensions: Annotated[Ints, "pairs"]
    lda: Annotated[Floats, "6 pairs"]
    """The fields of `Discriminant`."""
    boundaries: Annotated[Floats, "pairs"] | None
    """The margin halfway between the two classes' held-out samples."""
    bonus: Annotated[Floats, "classes"]
    """What priors add to each class's margin."""

    def __post_init__(self) -> None:
        n_classes, counts = len(self.centres), {len(self.offsets)}
        if isinstance(self.directions, Primal):
            counts.add(len(self.directions.weights))
        if counts != {n_classes * (n_classes - 1) // 2}:
            raise ValueError(f"its pairs are not those of {n_classes} classes")

    def predictions(self, values: Floats) -> Floats:
        """Samples x pairs: the PLS prediction of the 0/1 response, less its mean."""
        return self.directions.project(values - self.centres.mean(axis=0)) - self.offsets

    def margins(self, values: Floats) -> Floats:
        """The predictions, measured from halfway between the classes' training samples."""
        return Discriminant(*self.lda).margin(self.predictions(values))

    def posteriors(self, values: Floats) -> Floats:
        """Samples x classes: R's posteriors, or for more than two classes their means."""
        n_classes = len(self.centres)
        return np.vstack([mean_posteriors(self._log_odds(x), n_classes) for x in self._cut(values)])

    def scores(self, values: Floats) -> Floats:
        if self.boundaries is not None:
            return np.vstack([self.from_margins(self.margins(x)) for x in self._cut(values)])
        if len(self.centres) == 2:
            return self._log_odds(values) * [-0.5, 0.5]
        return self.posteriors(values)

    def from_margins(self, margins: Floats) -> Floats:
        """Turn samples x pairs into scores, samples x classes."""
        return self._duels(margins).min(axis=2) + self.bonus

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        if self.boundaries is None:
            scores, rows = self.scores(values), np.arange(len(values))
            lead = scores[rows, called] - scores[rows, other]
            terms = self._terms(values, called, other)
            total = terms.sum(axis=1)
            return terms * (lead / np.where(total > 0, total, np.inf))[:, None]
        rivals = np.vstack([self._duels(self.margins(x)).argmin(axis=2) for x in self._cut(values)])
        ours, theirs = (rivals[np.arange(len(values)), codes] for codes in (called, other))
        return self._terms(values, called, ours) - self._terms(values, other, theirs)

    def importances(self) -> Floats:
        """The root mean square of the pairs' coefficients, each pair's scaled to length 1."""
        total, pairs = np.zeros(self.centres.shape[1]), np.arange(len(self.offsets))
        for part in blocks(len(pairs), len(total)):
            squares = self.directions.coefficients(pairs[part]) ** 2
            total += (1 / squares.sum(axis=1)) @ squares
        return np.sqrt(total / len(pairs))

    def holds_samples(self) -> bool:
        return isinstance(self.directions, Dual)

    @staticmethod
    def probabilities(scores: Floats) -> Floats:
        """The posteriors of two classes, or the mean posteriors as shares of their sum."""
        if scores.shape[1] == 2:
            return posteriors(scores[:, 1] - scores[:, 0])
        return scores / (scores.shape[1] / 2)

    def _log_odds(self, values: Floats) -> Floats:
        return Discriminant(*self.lda).log_odds(self.predictions(values))

    def _duels(self, margins: Floats) -> Floats:
        """Samples x classes x rivals: by how much the class wins."""
        assert self.boundaries is not None
        margins = margins - self.boundaries
        return by_class(-margins, margins, len(self.centres), np.inf)

    def _terms(self, values: Floats, own: Ints, rival: Ints) -> Floats:
        """What each feature adds to each sample's margin for the class `own` over `rival`."""
        numbers = np.arange(len(self.offsets), dtype=float)[None]
        pairs = by_class(numbers, numbers, len(self.centres), 0)[0, own, rival].astype(np.intp)
        weights = self.directions.coefficients(pairs) * np.sign(own - rival)[:, None]
        return weights * (values - (self.centres[own] + self.centres[rival]) / 2)

    def _cut(self, values: Floats) -> list[Floats]:
        """Blocks whose tables of classes x rivals stay small."""
        return [values[part] for part in blocks(len(values), len(self.centres) ** 2, BULK)]
