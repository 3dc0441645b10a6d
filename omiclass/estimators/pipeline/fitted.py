"""All that an estimator has learned, and the one pipeline that a new sample takes through it.

match features -> prepare -> impute -> the method's scores -> calibrate -> call and note
"""

from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from omiclass.core.features import Features, Layout
from omiclass.core.preparation import (
    BLANK,
    EMPTY,
    FAR_OUT,
    MAPPED,
    UNLIKE,
    Notes,
    Preparation,
    lacking,
    with_effect,
)
from omiclass.core.scale import Scale
from omiclass.core.values import ValueChecks
from omiclass.estimators.pipeline.calibration import Calibration
from omiclass.estimators.pipeline.method import Method
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix
from rbase_py.semantics.record import Record

_UNUSUAL = 1.5
"""A remoteness that few samples of the training study exceed, as seen in public cohorts."""


class BlockScores(NamedTuple):
    """A block of samples at the end of the pipeline."""

    values: Floats
    """Samples x scored features, as the method saw them."""
    method: Method
    scores: Floats
    """The method's own."""
    log_odds: Floats
    """The calibrated scores, or without calibration the method's own."""
    factor: Floats
    """From a difference of scores to one of log-odds."""
    notes: Notes
    imputed: Bools = np.zeros((0, 0), dtype=bool)
    """Which of the values were missing."""


class Transfer(Record):
    """A second model, trained on mapped samples, for those that seem to be from another study."""

    method: Method
    calibration: Calibration
    ranks_suffice: bool
    """Whether mapping keeps most of the signal. If not, only samples off the scale are mapped."""


class Pipeline(Record):
    """A fitted estimator's state: records of arrays and names, and nothing else."""

    classes: Annotated[np.ndarray, "classes"]
    sizes: Annotated[Ints, "classes"]
    """The independent training samples of each class."""
    features: Features
    preparation: Preparation
    method: Method
    calibration: Calibration | None
    transfer: Transfer | None = None
    checks: ValueChecks | None = None

    def score_block(
        self, block: Floats, samples: pd.Index, layout: Layout, method: Method
    ) -> BlockScores:
        """Score new samples, given where each feature stands and the method for those present."""
        matched = layout.select(block, samples)
        far_out = np.zeros(len(block), dtype=bool)
        if self.checks is not None:
            matched, far_out = self.checks.without_far_out(matched, layout.used)
        values, notes = self.preparation.apply(matched, self.features)
        notes[FAR_OUT] = far_out
        if self.checks is not None and self.checks.discrete:
            notes.pop(BLANK, None)
        if (undetected := self.features.undetected) is not None:
            measured = ~np.isnan(matched.values).all(axis=1, keepdims=True)
            values = undetected.impute(values, measured & (layout.columns[layout.used] >= 0))
        imputed = np.isnan(values)
        if imputed.any():
            missing, most = imputed.mean(axis=1), self.features.most_absent
            notes[EMPTY] = missing == 1
            notes[lacking(most)] = missing > self.features.usual_gaps + most
            values = self.features.impute(values)
        # Nothing else is worth saying of a sample that gets no call.
        called = ~with_effect(notes, "unclass", len(values))
        for note, marks in notes.items():
            if note.effect != "unclass":
                notes[note] = marks & called
        scored = self.score_prepared(values, notes, method, self.calibration)
        if self.transfer is not None:
            scored = self._transferred(self.transfer, matched, notes, scored)
        return scored._replace(imputed=imputed)

    def score_prepared(
        self, values: Floats, notes: Notes, method: Method, calibration: Calibration | None
    ) -> BlockScores:
        """Score samples that are prepared and have no missing values."""
        scores = method.scores(values)
        if calibration is None:
            return BlockScores(values, method, scores, scores, np.ones(len(scores)), notes)
        log_odds, factor, more = calibration.apply(scores, values, notes, self.sizes)
        return BlockScores(values, method, scores, log_odds, factor, notes | more)

    def probabilities(self, log_odds: Floats) -> Floats:
        """Samples x classes."""
        rule = self.method.probabilities if self.calibration is None else Method.probabilities
        return rule(log_odds)

    def _transferred(
        self, transfer: Transfer, matched: Matrix, notes: Notes, own: BlockScores
    ) -> BlockScores:
        """Let the second model score the samples that seem to be from another study."""
        assert isinstance(self.preparation, Scale)
        assert self.calibration is not None
        values, elsewhere, centroids = own.values, notes[MAPPED], self.calibration.centroids
        if transfer.ranks_suffice and centroids is not None:
            # Another study may have the same quantiles, and yet other levels feature by feature.
            elsewhere = elsewhere | notes[UNLIKE] | (centroids.remoteness(values) > _UNUSUAL)
            if (unmapped := elsewhere & ~notes[MAPPED]).any():
                mapped = self.preparation.map(matched.values[unmapped], self.features.used)
                values[unmapped] = np.where(np.isnan(mapped), values[unmapped], mapped)
        if not elsewhere.any():
            return own
        other = self.score_prepared(values, notes, transfer.method, transfer.calibration)
        return BlockScores(
            values,
            _Either(own.method, transfer.method, elsewhere),
            np.where(elsewhere[:, None], other.scores, own.scores),
            np.where(elsewhere[:, None], other.log_odds, own.log_odds),
            np.where(elsewhere, other.factor, own.factor),
            {note: np.where(elsewhere, other.notes[note], own.notes[note]) for note in own.notes},
        )


class _Either(Method):
    """Explains a block in which each sample was scored by one of two methods."""

    own: Method
    transfer: Method
    elsewhere: Bools

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        own, transfer = (one.parts(values, called, other) for one in (self.own, self.transfer))
        return np.where(self.elsewhere[:, None], transfer, own)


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
