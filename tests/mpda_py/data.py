"""Small data sets that several test files use."""

import numpy as np
import pandas as pd

from mpda_py import predict_pda

y = list("aaaabbbb")
u, v, w = np.array([[1, 2, 3, 7, 6, 7, 8, 9], [2, 1, 4, 3, 3, 6, 4, 5], [5, 3, 4, 1, 2, 2, 6, 1.0]])
g = np.repeat([0.0, 1.0], 4)
X = np.column_stack([u, v, w])
FRAME = pd.DataFrame(X, index=[f"s{i}" for i in range(8)], columns=list("uvw"))

y3 = [*y, *"cccc"]
X3 = np.vstack([X, np.transpose([[4, 5, 3, 6], [9, 8, 7, 9], [1, 3, 2, 5]])])
FRAME3 = pd.DataFrame(X3, columns=list("uvw"))

CLEAN = [0.009914028654, 0.607509154081]
"""`two_posteriors` of `pda(y, X)` in R."""


def two_posteriors(model, newdata=None):
    """The posterior of b for samples 0 and 3, at the last dimension."""
    return predict_pda(model, newdata)[-1].Posteriors.to_numpy()[[0, 3], 1]


def simulate(n_samples, n_variables, n_classes=2, seed=0):
    """Overlapping classes of unequal size, with correlated variables."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(n_samples) % (n_classes + 1) % n_classes)
    factors = rng.normal(size=(n_samples, 4)) + 0.7 * rng.normal(size=(n_classes, 4))[labels]
    noise = rng.normal(size=(n_samples, n_variables))
    return labels, factors @ rng.normal(size=(4, n_variables)) + noise
