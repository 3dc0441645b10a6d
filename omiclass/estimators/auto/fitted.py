"""`AutoClassifier`'s fitted state: beside the usual one, a model for samples of other studies."""

import numpy as np
import pandas as pd

from omiclass.estimators.auto.linear import Linear
from omiclass.estimators.calibration import Calibration
from omiclass.estimators.fitted import Fitted, Scored
from omiclass.estimators.notes import MAPPED, UNLIKE, Notes
from omiclass.estimators.scale import Scale
from omiclass.estimators.steps import Method
from rbase_py.arrays import Bools, Floats, Ints

_UNUSUAL = 1.5
"""The remoteness that about one in twenty samples of the training study exceeds."""


class FittedWithTransfer(Fitted):
    """`transfer` was trained on mapped samples, and calls those that seem to be from elsewhere."""

    preparation: Scale
    calibration: Calibration
    transfer: Linear
    transfer_calibration: Calibration
    ranks_suffice: bool
    """Whether mapping keeps most of the signal. If not, only samples off the scale are mapped."""

    def score(self, block: Floats, samples: pd.Index, columns: Ints, method: Method) -> Scored:
        block = self._matched(block, samples, columns)
        values, notes = self._prepare(block)
        own = calibrated(values, notes, method, self.calibration, self.sizes)
        foreign, centroids = notes[MAPPED], self.calibration.centroids
        if self.ranks_suffice and centroids is not None:
            # Another study may have the same quantiles, and yet other levels feature by feature.
            foreign = foreign | notes[UNLIKE] | (centroids.remoteness(values) > _UNUSUAL)
            if (unmapped := foreign & ~notes[MAPPED]).any():
                mapped = self.preparation.map(block[unmapped])
                values[unmapped] = self.features.fill(mapped[:, self.features.used])
        if not foreign.any():
            return own
        transfer = self.transfer.over(columns[self.features.used] >= 0)
        other = calibrated(values, notes, transfer, self.transfer_calibration, self.sizes)
        return Scored(
            values,
            _Either(method, transfer, foreign),
            np.where(foreign[:, None], other.scores, own.scores),
            np.where(foreign[:, None], other.log_odds, own.log_odds),
            np.where(foreign, other.factor, own.factor),
            {note: np.where(foreign, other.notes[note], own.notes[note]) for note in own.notes},
        )

    def trial(self) -> Floats:
        values = self.features.means[None]
        other = calibrated(values, {}, self.transfer, self.transfer_calibration, self.sizes)
        return super().trial() + other.log_odds


def calibrated(
    values: Floats, notes: Notes, method: Method, calibration: Calibration, sizes: Ints
) -> Scored:
    """Score prepared samples."""
    scores = method.scores(values)
    log_odds, factor, more = calibration.apply(scores, values, notes, sizes)
    return Scored(values, method, scores, log_odds, factor, notes | more)


class _Either(Method):
    """Explains a block in which each sample was scored by one of two methods."""

    own: Method
    transfer: Method
    foreign: Bools

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        own, transfer = (one.parts(values, called, other) for one in (self.own, self.transfer))
        return np.where(self.foreign[:, None], transfer, own)
