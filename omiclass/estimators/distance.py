"""How far a sample lies from the training samples."""

from typing import Annotated

import numpy as np

from omiclass.estimators.training import Training
from rbase_py.arrays import Floats, Ints
from rbase_py.record import Record


class Centroids(Record):
    """The class means of the used features."""

    means: Annotated[Floats, "classes used"]
    sds: Annotated[Floats, "used"]
    """Within classes, and moderated so that a feature that hardly varies cannot decide alone."""
    usual: float
    """The squared distance from its own centroid that most training samples stay within."""

    def remoteness(self, values: Floats) -> Floats:
        """Each sample's squared distance from the nearest centroid, as a multiple of `usual`."""
        origin = self.means.mean(axis=0)
        samples, centroids = values - origin, (self.means - origin) / self.sds
        samples /= self.sds
        rest = np.vecdot(centroids, centroids) - 2 * samples @ centroids.T
        return (np.einsum("ij,ij->i", samples, samples) + rest.min(axis=1)) / self.usual


def fit_centroids(training: Training, used: Ints) -> Centroids:
    """Describe the training samples on the features that the method uses."""
    rows, n_classes = training.checked, len(training.classes)
    codes = training.codes[rows]
    counts = np.bincount(codes, minlength=n_classes)
    means, squares = np.zeros((n_classes, len(used))), np.zeros(len(used))
    for part, block in training.samples.blocks(rows, used):
        means += (codes[part] == np.c_[:n_classes]) / counts[:, None] @ block
    for part, block in training.samples.blocks(rows, used):
        squares += ((block - means[codes[part]]) ** 2).sum(axis=0)
    variances = squares / max(len(rows) - n_classes, 1)
    varying = variances[variances > 1e-20 * (means**2).max()]
    sds = np.sqrt(variances + (np.median(varying) if len(varying) else means.var() or 1))
    own = np.concatenate(
        [
            ((block - means[codes[part]]) ** 2) @ sds**-2
            for part, block in training.samples.blocks(rows, used)
        ]
    )
    # A sample draws its class's centroid towards itself; a new one does not.
    own *= (counts / np.maximum(counts - 1, 1))[codes] ** 2
    return Centroids(means, sds, float(np.quantile(own, 0.75)) or float(len(used)))
