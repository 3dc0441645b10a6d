"""How far a sample lies from the training samples."""

from typing import Annotated

import numpy as np

from omiclass.core.moments import group_means
from omiclass.core.samples import as_samples
from omiclass.estimators.pipeline.training import Training
from rbase_py.plumbing.arrays import Bools, Floats, Ints, blocks
from rbase_py.semantics.record import Record

_MOST_FEATURES = 2000
_CHANCE = 2.33
"""In standard errors: what one sample of noise in a hundred reaches."""


class ClassMeans(Record):
    """The class means of the method's strongest features."""

    features: Annotated[Ints, "strongest < scored"]
    means: Annotated[Floats, "classes strongest"]
    sds: Annotated[Floats, "strongest"]
    """Within classes, and moderated so that a feature that hardly varies cannot decide alone."""
    usual: float
    """The squared distance from its own centroid that most training samples stay within."""
    least_likeness: float
    """The correlation with a centroid that chance reaches; -1 if training samples fall short."""

    def remoteness(self, values: Floats) -> Floats:
        """Each sample's squared distance from the nearest centroid, as a multiple of `usual`."""
        origin = self.means.mean(axis=0)
        samples, centroids = values[:, self.features], (self.means - origin) / self.sds
        samples -= origin
        samples /= self.sds
        rest = np.vecdot(centroids, centroids) - 2 * samples @ centroids.T
        return (np.einsum("ij,ij->i", samples, samples) + rest.min(axis=1)) / self.usual

    def resemble(self, values: Floats, called: Ints) -> Bools:
        """Whether each sample correlates with its class's centroid more than noise would."""
        found = np.empty(len(values))
        for part in blocks(len(values), len(self.features), least=16):
            found[part] = likeness(values[part, self.features], self.means[called[part]])
        return found >= self.least_likeness


def fit_centroids(training: Training, used: Ints, importances: Floats | None = None) -> ClassMeans:
    """Describe the training samples on the used features: the most important, if they are many."""
    features = np.arange(len(used))
    if importances is not None:
        features = np.sort(np.argsort(-importances, kind="stable")[:_MOST_FEATURES])
    rows, n_classes = training.checked, len(training.classes)
    codes = training.codes[rows]
    counts = np.bincount(codes, minlength=n_classes)
    values = np.concatenate([block for _, block in training.samples.blocks(rows, used[features])])
    means = group_means(as_samples(values), codes)
    # Without the sample's own share in its centroid, which would make noise look alike.
    alike = likeness(values, (means * counts[:, None])[codes] - values)
    chance = _CHANCE / np.sqrt(len(features))
    squares = np.square(np.subtract(values, means[codes], out=values), out=values)
    variances = squares.sum(axis=0) / max(len(rows) - n_classes, 1)
    varying = variances[variances > 1e-20 * (means**2).max()]
    sds = np.sqrt(variances + (np.median(varying) if len(varying) else means.var() or 1))
    # A sample draws its class's centroid towards itself; a new one does not.
    own = squares @ sds**-2 * (counts / np.maximum(counts - 1, 1))[codes] ** 2
    usual = float(np.quantile(own, 0.75)) or float(len(features))
    return ClassMeans(features, means, sds, usual, chance if np.median(alike) > chance else -1.0)


def likeness(first: Floats, second: Floats) -> Floats:
    """The correlation of each row with its partner; 0 if either is constant."""
    first, second = (rows - rows.mean(axis=1, keepdims=True) for rows in (first, second))
    lengths = np.sqrt(np.einsum("ij,ij->i", first, first) * np.einsum("ij,ij->i", second, second))
    return (np.einsum("ij,ij->i", first, second) / np.where(lengths > 0, lengths, np.inf)).clip(
        -1, 1
    )
