"""All that an estimator has learned, and the one way that a new sample takes through it.

match features -> put on the training scale -> fill gaps -> score -> calibrate -> call and note
"""

from dataclasses import replace
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from omiclass.estimators.steps.calibration import Calibration
from omiclass.estimators.steps.features import Features
from omiclass.estimators.steps.interfaces import Method, Preparation
from omiclass.estimators.steps.notes import BLANK, EMPTY, Notes, lacking, with_effect
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix, require_finite, surely_finite
from rbase_py.semantics.record import Record


class Scored(NamedTuple):
    """A block of samples at the end of the way."""

    values: Floats
    """Samples x used features, as the method saw them."""
    method: Method
    scores: Floats
    """The method's own."""
    log_odds: Floats
    """The calibrated scores, or without calibration the method's own."""
    factor: Floats
    """From a difference of scores to one of log-odds."""
    notes: Notes
    gaps: Bools | None = None
    """Which of the values were filled in, if any."""


class Fitted(Record):
    """A fitted estimator's state: records of arrays and names, and nothing else."""

    classes: Annotated[np.ndarray, "classes"]
    sizes: Annotated[Ints, "classes"]
    """The independent training samples of each class."""
    features: Features
    preparation: Preparation | None
    method: Method
    calibration: Calibration | None

    def score(self, block: Floats, samples: pd.Index, columns: Ints, method: Method) -> Scored:
        """Score new samples, given where each feature stands and the method for those present."""
        values, notes, gaps = self._prepare(self._matched(block, samples, columns))
        return self.scored(values, notes, method, self.calibration)._replace(gaps=gaps)

    def scored(
        self, values: Floats, notes: Notes, method: Method, calibration: Calibration | None
    ) -> Scored:
        """Score prepared samples."""
        scores = method.scores(values)
        if calibration is None:
            return Scored(values, method, scores, scores, np.ones(len(scores)), notes)
        log_odds, factor, more = calibration.apply(scores, values, notes, self.sizes)
        return Scored(values, method, scores, log_odds, factor, notes | more)

    def probabilities(self, log_odds: Floats) -> Floats:
        """Samples x classes."""
        rule = self.method.probabilities if self.calibration is None else Method.probabilities
        return rule(log_odds)

    def trial(self) -> Floats:
        """The log-odds of a sample at the training means."""
        return self.scored(self.features.means[None], {}, self.method, self.calibration).log_odds

    def anonymous(self) -> Self:
        """Without any training samples that the method keeps but can do without."""
        return replace(self, method=self.method.anonymous())

    def _matched(self, block: Floats, samples: pd.Index, columns: Ints) -> Floats:
        names, used = self.features.names, self.features.used
        if block.shape[1] != len(columns) or (columns != np.arange(len(columns))).any():
            block = block[:, columns]
            block[:, columns < 0] = np.nan
        if not surely_finite(block) and (infinite := np.isinf(block)).any():
            require_finite(Matrix(block[:, used], samples, names[used]), "X", allow_gaps=True)
            block = np.where(infinite, np.nan, block)
        return block

    def _prepare(self, block: Floats) -> tuple[Floats, Notes, Bools]:
        features = self.features
        notes: Notes
        if self.preparation is None:
            values, notes = block[:, features.used], {}
        else:
            values, notes = self.preparation.apply(block, features.used)
        if block.shape[1] > 2:
            notes[BLANK] = _constant(block)
        if (gaps := np.isnan(values)).any():
            shares = gaps.mean(axis=1)
            notes[EMPTY] = shares == 1
            notes[lacking(features.most_absent)] = (
                shares > features.usual_gaps + features.most_absent
            )
            values = features.fill(values)
        # Nothing else is worth saying of a sample that gets no call.
        called = ~with_effect(notes, "unclass", len(values))
        for note, marks in notes.items():
            if note.effect != "unclass":
                notes[note] = marks & called
        return values, notes, gaps


def _constant(block: Floats) -> Bools:
    """The rows whose values are all equal. A few columns rule most rows out."""
    few = block[:, :: max(1, block.shape[1] // 32)]
    constant = ~(np.fmin.reduce(few, axis=1) < np.fmax.reduce(few, axis=1))
    constant[constant] = np.fmin.reduce(block[constant], 1) == np.fmax.reduce(block[constant], 1)
    return constant


def freeze(state: Any) -> Any:
    """The same state, with every array read-only and in C order.

    The order decides how products are rounded, so a loaded model then agrees to the last bit.
    """
    if isinstance(state, Record):
        return type(state)(*map(freeze, [state[name] for name in state]))
    if type(state) in (list, tuple):
        return type(state)(map(freeze, state))
    if isinstance(state, np.ndarray) and state.dtype.kind in "fi":
        state = np.asarray(state, order="C").view()
        state.flags.writeable = False
    return state
