"""How the calls of the training samples agree with their labels."""

import math

import numpy as np
import pandas as pd

from lps_py._api.records import ClassCompare
from lps_py._kernels.calls import UNCLASS
from rbase_py.plumbing.arrays import Bools, Ints
from rbase_py.semantics.mcnemar import mcnemar_p
from rbase_py.semantics.session import collation_key, dictionary_key, r_session


def compare_classes(
    calls: np.ndarray, is_test: Bools, labels: tuple[str, str], name: str
) -> tuple[ClassCompare, pd.DataFrame]:
    """R's `classCompare` and `classTable`. `name` is that of the column of calls."""
    test, ref = labels
    names = [ref, test, UNCLASS]
    counts = np.array([np.bincount(is_test[calls == call], minlength=2) for call in names])
    groups = pd.Index([ref, test])
    table = pd.DataFrame(counts[:2], groups.rename("Prediction"), groups.rename("Reference"))
    overall, by_class = _overall(counts[:2]), _by_class(counts[:2])
    summary = ClassCompare(test, table, overall, by_class, "sens_spec", [])
    key = collation_key if r_session() else dictionary_key
    seen = sorted(np.flatnonzero(counts.any(axis=1)), key=lambda i: key(names[i]))
    columns = pd.Index([names[i] for i in seen], name=name)
    return summary, pd.DataFrame(counts[seen].T, groups.rename("groupInfo"), columns)


def _overall(table: Ints) -> pd.Series:
    from scipy.special import betainc, betaincinv

    (tn, fn), (fp, tp) = table.tolist()
    right, wrong = tn + tp, fn + fp
    n = right + wrong
    by_chance = (tn + fn) * (tn + fp) + (tp + fp) * (tp + fn)
    larger_share = _ratio(max(tn + fp, tp + fn), n)
    figures = {
        "Accuracy": _ratio(right, n),
        "Kappa": _ratio(n * right - by_chance, n * n - by_chance),
        "AccuracyLower": betaincinv(right, wrong + 1, 0.025) if right else 0.0,
        "AccuracyUpper": betaincinv(right + 1, wrong, 0.975) if wrong else 1.0,
        "AccuracyNull": larger_share,
        "AccuracyPValue": betainc(right, wrong + 1, larger_share) if right else 1.0,
        "McnemarPValue": mcnemar_p(fp, fn),
    }
    return pd.Series(figures if n else dict.fromkeys(figures, math.nan))


def _by_class(table: Ints) -> pd.Series:
    (tn, fn), (fp, tp) = table.tolist()
    n = tn + fn + fp + tp
    sensitivity, specificity = _ratio(tp, tp + fn), _ratio(tn, tn + fp)
    # caret reaches the predictive values through both of these, so it lacks them if either is 0/0.
    both_groups = not math.isnan(sensitivity + specificity)
    figures = {
        "Sensitivity": sensitivity,
        "Specificity": specificity,
        "Pos Pred Value": _ratio(tp, tp + fp) if both_groups else math.nan,
        "Neg Pred Value": _ratio(tn, tn + fn) if both_groups else math.nan,
        "Precision": _ratio(tp, tp + fp),
        "Recall": sensitivity,
        "F1": 2 * tp / (2 * tp + fp + fn) if tp else math.nan,
        "Prevalence": _ratio(tp + fn, n),
        "Detection Rate": _ratio(tp, n),
        "Detection Prevalence": _ratio(tp + fp, n),
        "Balanced Accuracy": (sensitivity + specificity) / 2,
    }
    return pd.Series(figures)


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
