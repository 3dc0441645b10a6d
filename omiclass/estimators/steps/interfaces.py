"""The two steps that differ between estimators: preparing a sample, and scoring it."""

from typing import NamedTuple, Self

import numpy as np

from omiclass.estimators.steps.calibration import HeldOut
from omiclass.estimators.steps.notes import Notes
from omiclass.estimators.steps.training import Training
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.semantics.record import Record


class Preparation(Record):
    """Brings each sample, by itself, into the form that the method was trained on."""

    def transform(self, values: Floats) -> Floats:
        """Prepare training samples x features. `values` must not be changed."""
        raise NotImplementedError

    def apply(self, values: Floats, used: Ints) -> tuple[Floats, Notes]:
        """Prepare new samples x features, and keep the `used` features. Gaps may stay."""
        raise NotImplementedError

    def changes_training(self) -> bool:
        """Whether `transform` does anything."""
        return True

    def signal_kept(self, training: Training, method: "Method", used: Ints) -> float:
        """The share of the class signal that is left in a sample noted as mapped."""
        return 1.0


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


class Trained(NamedTuple):
    """What fitting a method gives."""

    method: Method
    used: Ints
    """The positions of the features that it scores."""
    held_out: HeldOut | None
    """Needed if `Training.validate` is on."""
