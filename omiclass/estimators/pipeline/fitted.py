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
    OFF_SCALE,
    REVERSED,
    STRAYED,
    UNPLACED,
    Notes,
    Preparation,
    lacking,
    with_effect,
)
from omiclass.core.scale import Scale
from omiclass.core.values import ValueChecks
from omiclass.estimators.pipeline.calibration import Calibration
from omiclass.estimators.pipeline.distance import Verdict
from omiclass.estimators.pipeline.method import Method
from omiclass.estimators.pipeline.placing import cannot_place, mirrored
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix
from rbase_py.semantics.record import Record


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
    imputed: Bools
    """Which of the values were missing."""
    verdict: Verdict | None = None
    """None without calibration."""

    def measured(self) -> Floats:
        """The values, with gaps where they were missing."""
        return np.where(self.imputed, np.nan, self.values)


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
    class_means: Annotated[Floats, "classes used"] | None = None
    """Of expression, on the training scale."""

    def score_block(
        self, block: Floats, samples: pd.Index, layout: Layout, method: Method
    ) -> BlockScores:
        """Score new samples, given where each feature stands and the method for those present."""
        matched = layout.select(block, samples)
        far_out = np.zeros(len(block), dtype=bool)
        if self.checks is not None:
            matched, far_out = self.checks.without_far_out(matched, layout.used)
        values, notes = self.preparation.apply(matched, self.features)
        if isinstance(self.preparation, Scale) and self.class_means is not None:
            notes[REVERSED] |= mirrored(self, matched.values, values, notes[OFF_SCALE])
            notes[UNPLACED] = cannot_place(self, method, matched.values, notes)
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
        calibration, transfer = self.calibration, self.transfer
        if transfer is not None and notes[MAPPED].all():
            method, calibration, transfer = transfer.method, transfer.calibration, None
        scored = self.score_prepared(values, imputed, notes, method, calibration)
        if transfer is None:
            return scored
        return self._transferred(transfer, matched, values, notes, scored)

    def score_prepared(
        self,
        values: Floats,
        imputed: Bools,
        notes: Notes,
        method: Method,
        calibration: Calibration | None,
    ) -> BlockScores:
        """Score samples that are prepared and have no missing values."""
        if calibration is None:
            scores = method.scores(values)
            return BlockScores(values, method, scores, scores, np.ones(len(scores)), notes, imputed)
        if (local := calibration.adaptation) is not None:
            shifted = self.preparation.shifted(values, calibration.centroids.features, local.offset)
            values = np.where(imputed, values, shifted)
        scores = method.scores(values)
        factor, verdict, notes = calibration.apply(scores, values, imputed, notes, self.sizes)
        log_odds = factor[:, None] * (scores - scores.mean(axis=1, keepdims=True))
        return BlockScores(values, method, scores, log_odds, factor, notes, imputed, verdict)

    def probabilities(self, log_odds: Floats) -> Floats:
        """Samples x classes."""
        rule = self.method.probabilities if self.calibration is None else Method.probabilities
        return rule(log_odds)

    def _transferred(
        self, transfer: Transfer, matched: Matrix, values: Floats, notes: Notes, own: BlockScores
    ) -> BlockScores:
        """Let the second model score the samples that seem to be from another study."""
        assert isinstance(self.preparation, Scale)
        assert own.verdict is not None
        elsewhere = notes[MAPPED]
        if transfer.ranks_suffice:
            # Another study may have the same quantiles, and yet other levels feature by feature.
            elsewhere = elsewhere | own.verdict.distant
        if not len(rows := np.flatnonzero(elsewhere)):
            return own
        values, notes = values[rows], {note: marks[rows] for note, marks in notes.items()}
        if (unmapped := ~notes[MAPPED]).any():
            mapped = self.preparation.map(matched.values[rows[unmapped]], self.features.used)
            values[unmapped] = np.where(np.isnan(mapped), values[unmapped], mapped)
        other = self.score_prepared(
            values,
            own.imputed[rows],
            notes | {STRAYED: unmapped},
            transfer.method,
            transfer.calibration,
        )
        for ours, theirs in zip(_by_sample(own), _by_sample(other), strict=True):
            ours[rows] = theirs
        for note, marks in own.notes.items():
            marks[rows] = other.notes[note]
        return own._replace(method=_Either(own.method, transfer.method, elsewhere))


def _by_sample(scored: BlockScores) -> list[np.ndarray]:
    """The arrays that depend on the model, each with a row for every sample."""
    return [scored.values, scored.scores, scored.log_odds, scored.factor, *(scored.verdict or ())]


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
