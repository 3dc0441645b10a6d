"""Two-class LDA on PLS scores, in closed form.

LDA points the same way as the regression of the 0/1 response on the scores, and PLS has made
that regression already. So the centred PLS prediction and two sums of squares decide everything.
"""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mpda_py._pls import EXACT_FIT
from rbase_py.plumbing.arrays import Floats

METHODS = ("plug-in", "predictive", "debiased")
_TIE = 1e-13  # A prediction this near the boundary lies on it, whichever way it was rounded.


class Discriminant(NamedTuple):
    """The fields are numbers or arrays that broadcast, so one value can hold many models."""

    n0: Any
    n1: Any
    prior0: Any
    prior1: Any
    explained: Any
    rss: Any

    @property
    def total(self) -> Any:
        """The response's sum of squares."""
        return self.n0 * self.n1 / (self.n0 + self.n1)

    @property
    def r_squared(self) -> Any:
        """The distance between the class means of the prediction."""
        return self.explained / self.total

    @property
    def slope(self) -> Any:
        """Log-odds per unit of prediction. At an exact fit it is vast, but finite."""
        return np.maximum(self.n0 + self.n1 - 2, 1) / np.maximum(self.rss, EXACT_FIT * self.total)

    @property
    def precision(self) -> Any:
        """One over the standard deviation of the prediction within classes."""
        return np.sqrt(self.slope / self.r_squared)

    def margin(self, prediction: Floats) -> Floats:
        """The prediction, measured from halfway between the class means."""
        return prediction - self.r_squared * (self.n0 - self.n1) / (2 * (self.n0 + self.n1))

    def log_odds(self, prediction: Floats, method: str = "plug-in", dimensions: Any = 1) -> Floats:
        """Log-odds of the second class, by the methods of `predict.lda` in R's MASS."""
        n0, n1, n = self.n0, self.n1, self.n0 + self.n1
        prior = np.log(self.prior1 / self.prior0)
        if method == "predictive":
            return prior + self._log_t_ratio(prediction, dimensions)
        margin = self.margin(prediction)
        evidence = self.slope * np.where(np.abs(margin) < _TIE, 0, margin)
        if method == "debiased":
            return prior + evidence * (n - 4) / np.maximum(n - 2, 1) + 1 / n0 - 1 / n1
        return prior + evidence

    def _log_t_ratio(self, prediction: Floats, dimensions: Any) -> Floats:
        """The log ratio of the classes' Student densities, about the prior-weighted centre."""
        n = self.n0 + self.n1
        mean0, mean1 = -self.r_squared * self.n1 / n, self.r_squared * self.n0 / n
        centre = self.prior0 * mean0 + self.prior1 * mean1
        position = (prediction - centre) * np.sqrt(n / np.maximum(n - 2, 1))

        def log_density(size: Any, mean: Any) -> Floats:
            shrink, distance = size / (size + 1), self.precision * (position - (mean - centre))
            spread = np.hypot(1, distance * np.sqrt(shrink / n))
            return dimensions / 2 * np.log(shrink) - (n - 1) * np.log(spread)

        return log_density(self.n1, mean1) - log_density(self.n0, mean0)


def posteriors(log_odds: Floats) -> Floats:
    """Both classes' probabilities on a new last axis. The smaller one keeps all its digits."""
    odds = np.exp(-np.abs(log_odds))
    both = np.stack([np.where(log_odds > 0, odds, 1), np.where(log_odds > 0, 1, odds)], axis=-1)
    return both / (1 + odds)[..., None]


def class_pairs(n_classes: int) -> list[tuple[int, int]]:
    """(0, 1), (0, 2), ..., (1, 2), ...: the order of the models of several classes."""
    return list(combinations(range(n_classes), 2))


def pair_names(levels: pd.Index) -> pd.MultiIndex:
    """Label each pair with its two classes."""
    codes = np.transpose(class_pairs(len(levels)))
    return pd.MultiIndex([levels, levels], codes, verify_integrity=False)


def mean_posteriors(log_odds: Floats, n_classes: int) -> Floats:
    """Average each class's posteriors over its pairs, given log-odds of samples x pairs."""
    both = posteriors(log_odds)
    return by_class(both[..., 0], both[..., 1], n_classes, 0).sum(axis=2) / (n_classes - 1)


def by_class(first: Floats, second: Floats, n_classes: int, diagonal: float) -> Floats:
    """Samples x classes x rivals, from samples x pairs for each pair's first and second class."""
    table = np.full((len(first), n_classes, n_classes), float(diagonal))
    low, high = np.triu_indices(n_classes, 1)
    table[:, low, high], table[:, high, low] = first, second
    return table
