"""The measures of one class against the rest, on one split."""

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.semantics.roc import auc

MEASURES = ["accuracy", "sensitivity", "specificity", "balanced_accuracy", "auc"]


def measure(truth: Bools, calls: Bools, scores: Floats) -> Floats:
    """The `MEASURES`, in place of the last axis, which holds the test samples.

    Those that need a sample of the class, or of the rest, are NaN without one.
    """
    with np.errstate(invalid="ignore"):
        sensitivity = (calls & truth).sum(axis=-1) / truth.sum(axis=-1)
        specificity = (~calls & ~truth).sum(axis=-1) / (~truth).sum(axis=-1)
        area = auc(scores, truth)
    accuracy, balanced = (calls == truth).mean(axis=-1), (sensitivity + specificity) / 2
    return np.stack([accuracy, sensitivity, specificity, balanced, area], axis=-1)
