"""Labelled samples, and the inner folds on which a model is validated."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from omiclass.core.samples import Samples
from omiclass.estimators.steps.features import fill_gaps, survey
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.folds import deal_folds

N_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Training:
    """What a method learns from."""

    samples: Samples
    classes: np.ndarray
    codes: Ints
    """Each sample's position in `classes`."""
    groups: Ints
    """Replicates share a number. Without groups, every sample has its own."""
    validate: bool
    """Whether out-of-fold scores are wanted."""
    means: Floats
    unseen: Bools
    """The features that have no value in any sample. Their mean is given as 0."""
    most_gaps: float
    """The largest share of gaps that a sample came with."""

    def transformed(self, func: Callable[[Floats], Floats]) -> Self:
        """With each sample passed through `func`."""
        samples = self.samples.map(func)
        means, unseen, _ = survey(samples)
        return replace(self, samples=samples, means=means, unseen=unseen)

    def filled(self, by_rank: bool = False) -> Self:
        """With the gaps filled as those of new samples will be."""

        def fill(values: Floats) -> Floats:
            result, seen = np.zeros(values.shape), ~self.unseen
            result[:, seen] = fill_gaps(values[:, seen], self.means[seen], by_rank)
            return result

        return replace(self, samples=self.samples.map(fill)) if self.most_gaps else self

    @cached_property
    def sizes(self) -> Ints:
        """The number of groups in each class."""
        cells = np.unique(self.groups * len(self.classes) + self.codes)
        return np.bincount(cells % len(self.classes), minlength=len(self.classes))

    @cached_property
    def folds(self) -> Ints:
        """The fold in which each sample is held out, or -1 if its class cannot spare it."""
        return deal_folds(self.codes, N_FOLDS, self.groups)

    def cells(self) -> tuple[Ints, int]:
        """Number the samples by class and then by fold, -1 last. Also give each class's span.

        The span is 1 if a few sums for each cell and feature would outgrow the data, as with many
        small classes. Each fold must then be read again.
        """
        width = N_FOLDS + 1
        sums = 3 * width * len(self.classes) * len(self.samples.columns)
        if not (self.validate and self.samples.can_hold(sums)):
            return self.codes, 1
        return self.codes * width + self.folds % width, width

    def subsample(self, most: int, least: int = 30) -> Ints:
        """About `most` rows, spread evenly over each class, which gives `least` if it has them."""
        return spread_over_classes(self.codes, max(least, most // len(self.classes)))

    @cached_property
    def checked(self) -> Ints:
        """The rows that validation looks at. More would hardly change what it finds."""
        if len(self.codes) <= 1000:
            return np.arange(len(self.codes))
        # Folds are dealt in turn, so evenly spaced samples could all be of one fold.
        by_fold = np.argsort(self.folds, kind="stable")
        return np.sort(by_fold[replace(self, codes=self.codes[by_fold]).subsample(1000)])

    def neutral(self, features: Ints) -> Floats:
        """What fills new samples' gaps. The plain means would speak for the largest class."""
        if not self.validate or np.ptp(np.bincount(self.codes)) == 0:
            return self.means[features]
        weights, parts = self.weights(self.checked), self.samples.blocks(self.checked, features)
        return np.sum([weights[part] @ block for part, block in parts], axis=0)

    def weights(self, rows: Ints) -> Floats:
        """Weights that sum to 1, and are equal for each class and for each group within it."""
        codes = self.codes[rows]
        _, cell, replicates = np.unique(
            self.groups[rows] * len(self.classes) + codes, return_inverse=True, return_counts=True
        )
        weights = 1 / replicates[cell]
        weights /= np.bincount(codes, weights)[codes]
        return weights / weights.sum()


def spread_over_classes(codes: Ints, each: int) -> Ints:
    """Positions of up to `each` samples of every class, evenly spaced."""
    picked = []
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        picked.append(rows if len(rows) <= each else rows[np.arange(each) * len(rows) // each])
    return np.sort(np.concatenate(picked))
