"""Plan what is trained on and what is called: within one cohort, or between two."""

import os
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omiclass.core.axis import holds_spectra
from omiclass.core.groups import group_cohorts, require_groups
from omiclass.core.jobs import spawn_seeds
from omiclass.core.samples import Samples, as_samples
from omiclass.evaluation.measures import Truth
from omiclass.evaluation.splits import draw_folds, plan_rounds
from omiclass.readers.align import align_features
from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import by_name, locate_features, match
from rbase_py.semantics.factor import Factor


class Plan(NamedTuple):
    """The training samples with their classes and groups, and what is to be called."""

    samples: Samples
    classes: Factor
    groups: Ints
    new: Samples | None
    splits: list[tuple[Ints, Ints]]
    """The rows to train on, and those to call: of `new`, if there is a second cohort."""
    truth: Truth


def within_cohort(samples: Samples, y: Any, groups: Any, n_splits: Any, seed: Any) -> Plan:
    """Rounds of cross-validation."""
    classes = samples.labels(y, "y")
    groups = group_cohorts([samples], [classes], [groups])
    require_groups(classes, groups)
    n_splits = None if n_splits is None else as_count(n_splits, "n_splits")
    rounds, n_folds = plan_rounds(classes, groups, n_splits)
    folds = draw_folds(classes, groups, n_folds, spawn_seeds(seed, rounds))
    width = folds.max() + 1
    splits = [
        (np.flatnonzero(row != k), np.flatnonzero(row == k)) for row in folds for k in range(width)
    ]
    numbers = folds + width * np.arange(rounds)[:, None]
    return Plan(
        samples, classes, groups, None, splits, Truth(samples.rows, classes, groups, numbers)
    )


def between_cohorts(samples: Samples, y: Any, groups: Any, test: Any, layer: str | None) -> Plan:
    """Train on all of one cohort, and call those of the other that are new."""
    if not (isinstance(test, tuple | list) and len(test) in (2, 3)):
        raise TypeError("test must be the second cohort's (X, y) or (X, y, groups).")
    new = as_samples(test[0], layer if _has_layers(test[0]) else None).loaded()
    classes, known = samples.labels(y, "y"), new.labels(test[1], "The test cohort's y")
    among = match(known.levels, classes.levels)
    if (among < 0).any():
        raise ValueError(
            f"The test cohort has class(es) {a_few(known.levels[among < 0])}, which training lacks "
            f"(it has {a_few(classes.levels)}); name them alike, or leave those samples out."
        )
    samples, new = _on_shared_features(samples, new)
    same_column = isinstance(groups, str) and new.sheet is not None and groups in new.sheet
    new_groups = test[2] if len(test) == 3 else groups if same_column else None
    numbers = group_cohorts([samples, new], [classes, known], [groups, new_groups])
    groups, new_groups = np.split(numbers, [len(samples.rows)])

    seen = np.isin(new_groups, groups)
    advice = "If the cohorts merely number their patients or groups alike, rename those of one."
    if seen.all():
        raise ValueError(
            "Every test sample is a copy of a training sample, or has the same patient or group; "
            f"test on other patients. {advice}"
        )
    if seen.any():
        warn(
            f"Left out {seen.sum()} test sample(s) that are copies of training samples, or have "
            f"the same patient or group: {a_few(new.rows[seen])}. {advice}"
        )
    rows = np.flatnonzero(~seen)
    known = Factor(among[known.codes[rows]], classes.levels)
    truth = Truth(new.rows[rows], known, new_groups[rows], np.zeros((1, len(rows)), dtype=np.intp))
    splits = [(np.arange(len(groups)), rows)]
    return Plan(samples, classes, groups, replace(new, sheet=None), splits, truth)


def _has_layers(X: Any) -> bool:
    return hasattr(X, "layers") or isinstance(X, str | os.PathLike)


def _on_shared_features(known: Samples, new: Samples) -> tuple[Samples, Samples]:
    """Cut both cohorts to the features that they share, under the names of the first."""
    if known.columns.equals(new.columns) or (holds_spectra(known) and holds_spectra(new)):
        return known, new  # Models of spectra take new ones on any m/z axis.
    if not by_name(new.columns, known.columns, frames=known.is_frame and new.is_frame):
        locate_features(known.columns, new.columns, "The test cohort", frames=False)
        return known, replace(new, columns=known.columns)
    places = (pd.DataFrame({"at": range(one.shape[1])}, one.columns) for one in (known, new))
    ours, theirs = (table["at"].to_numpy() for table in align_features(*places))
    names = known.columns[ours]
    if len(ours) < known.shape[1]:
        known = replace(known, values=known.values[:, ours], columns=names)
    return known, replace(new, values=new.values[:, theirs], columns=names)
