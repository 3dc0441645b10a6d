"""The tests for foreign samples that models of format 1 carry, so that they keep their calls."""

import numpy as np

from omiclass.core.preparation import NO_CLASS, UNLIKE, Note, Notes
from omiclass.estimators.pipeline.distance import (
    UNSURE_ODDS,
    ClassMeans,
    Verdict,
    squared_distances,
    unit_rows,
)
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.semantics.record import Record

_FAR = Note("far from the training samples")


class Remoteness(ClassMeans):
    """Judges by the distance from the nearest class mean, and the correlation with the called."""

    least_likeness: float

    def judge(
        self, values: Floats, imputed: Bools, called: Ints, notes: Notes
    ) -> tuple[Verdict, Notes]:
        strongest, origin = values[:, self.features], self.means.mean(axis=0)
        distances = squared_distances(
            (strongest - origin) / self.sds, (self.means - origin) / self.sds
        )
        remoteness = np.maximum(distances.min(axis=1) / self.usual, 1)
        unlike = notes.get(UNLIKE, np.False_)
        distant, untested = unlike | (remoteness > 1.5), np.full(distances.shape, np.nan)
        verdict = Verdict(remoteness**0.25, distant, untested)
        fails = ~unlike & (self.likeness(values, called) < self.least_likeness)
        return verdict, {_FAR: remoteness > 4, NO_CLASS: fails}

    @staticmethod
    def restraint(log_odds: Floats) -> Floats:
        second, first = np.sort(log_odds)[:, -2:].T
        return np.hypot(1, (first - second) / np.log(UNSURE_ODDS))


class ReferenceSpectra(Record):
    """Tells spectra of the training kind from foreign ones, and from noise that has peaks."""

    heights: Floats
    """References x columns."""
    least_likeness: float
    """A spectrum is foreign if its cosine with every reference is below this."""
    centred: bool
    """Whether the means are taken off first, which makes the cosine a correlation."""

    def foreign(self, spectra: Floats, least_lengths: Floats | float = 0) -> Bools:
        """`least_lengths` lets peaks count against a spectrum that are in none of its columns."""
        references = unit_rows(self.heights, self.centred)
        likeness = unit_rows(spectra, self.centred, least_lengths) @ references.T
        return likeness.max(axis=1).clip(-1, 1) < self.least_likeness
