"""`AutoClassifier`'s fitted state: beside the usual one, a model for samples of other studies."""

import numpy as np
import pandas as pd

from omiclass.core.scale import Scale
from omiclass.estimators.auto.linear import Linear
from omiclass.estimators.steps.calibration import Calibration
from omiclass.estimators.steps.fitted import Fitted, Scored
from omiclass.estimators.steps.interfaces import Method
from omiclass.estimators.steps.notes import MAPPED, UNLIKE
from rbase_py.plumbing.arrays import Bools, Floats, Ints

_UNUSUAL = 1.5
"""A remoteness that few samples of the training study exceed."""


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
        values, notes, gaps = self._prepare(block)
        own = self.scored(values, notes, method, self.calibration)
        foreign, centroids = notes[MAPPED], self.calibration.centroids
        if self.ranks_suffice and centroids is not None:
            # Another study may have the same quantiles, and yet other levels feature by feature.
            foreign = foreign | notes[UNLIKE] | (centroids.remoteness(values) > _UNUSUAL)
            if (unmapped := foreign & ~notes[MAPPED]).any():
                mapped = self.preparation.map(block[unmapped], self.features.used)
                values[unmapped] = self.features.fill(mapped)
        if not foreign.any():
            return own._replace(gaps=gaps)
        other = self.scored(values, notes, self.transfer, self.transfer_calibration)
        return Scored(
            values,
            _Either(method, self.transfer, foreign),
            np.where(foreign[:, None], other.scores, own.scores),
            np.where(foreign[:, None], other.log_odds, own.log_odds),
            np.where(foreign, other.factor, own.factor),
            {note: np.where(foreign, other.notes[note], own.notes[note]) for note in own.notes},
            gaps,
        )

    def trial(self) -> Floats:
        values = self.features.means[None]
        other = self.scored(values, {}, self.transfer, self.transfer_calibration)
        return super().trial() + other.log_odds


class _Either(Method):
    """Explains a block in which each sample was scored by one of two methods."""

    own: Method
    transfer: Method
    foreign: Bools

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        own, transfer = (one.parts(values, called, other) for one in (self.own, self.transfer))
        return np.where(self.foreign[:, None], transfer, own)
