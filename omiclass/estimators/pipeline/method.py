"""The step that differs most between estimators: scoring a prepared sample."""

from typing import NamedTuple, Self

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.semantics.record import Record


class Method(Record):
    """A fitted method. Its `values` are prepared samples x used features, without gaps."""

    def scores(self, values: Floats) -> Floats:
        """Samples x classes, all finite. The largest is the call."""
        raise NotImplementedError

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        """What each feature adds to a sample's score for `called`, less that for `other`.

        A feature halfway between the two classes should add nothing. Whatever the parts leave of
        the difference, such as a prior, is shared among them afterwards.
        """
        raise NotImplementedError

    def importances(self) -> Floats:
        """How much each used feature matters, from 0 up."""
        raise NotImplementedError

    def over(self, present: Bools) -> Self:
        """The method for data that have only these of the used features."""
        return self

    def holds_samples(self) -> bool:
        """Whether the method cannot work without the training samples' own values."""
        return False

    def anonymous(self) -> Self:
        """The method without any training samples that it keeps but can do without."""
        return self

    @staticmethod
    def probabilities(scores: Floats) -> Floats:
        """The probabilities of uncalibrated scores: by default, the softmax."""
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


class HeldOut(NamedTuple):
    """Scores of training samples, each from a model that did not see the sample's group."""

    rows: Ints
    scores: Floats
    """Rows x classes."""


class Trained(NamedTuple):
    """What fitting a method gives."""

    method: Method
    used: Ints
    """The positions of the features that it scores."""
    held_out: HeldOut | None
    """Needed if `Training.validate` is on."""
    by_fold: dict[int, Ints] | None = None
    """The features that were chosen without each fold, if the method chooses any."""
