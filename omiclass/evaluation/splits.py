"""What is trained on and what is called: folds, hold-outs, or a second cohort.

All models share the splits, and a group is never parted.
"""

import math
import os
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omiclass.core.axis import holds_spectra
from omiclass.core.groups import LEAST_GROUPS, group_cohorts, require_groups
from omiclass.core.jobs import spawn_seeds
from omiclass.core.samples import Samples, as_samples
from omiclass.evaluation.measures import Truth, as_truth
from omiclass.readers.align import align_features
from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.arrays import Bools, Ints
from rbase_py.plumbing.folds import count_groups
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import by_name, locate_features, match
from rbase_py.semantics.factor import Factor

_FEWEST_FOLDS, _MOST_FOLDS = 5, 10
"""The customary range (Kohavi 1995). Ten folds train on nearly as many samples as the final model,
but small classes would be missing from most of them."""
_LARGE_COHORT = 500
"""Above so many patients the calls hardly depend on the split, and one round of folds will do."""
_MOST_LEFT_OUT = 5
"""More batches are left out several at a time, which keeps the added fits to about a fifth."""


class Study(NamedTuple):
    """The training samples with their classes and groups, and what is to be called."""

    samples: Samples
    classes: Factor
    groups: Ints
    new: Samples | None
    splits: list[tuple[Ints, Ints]]
    """The rows to train on, and those to call: of `new`, if there is a second cohort."""
    truth: Truth


def within_cohort(
    samples: Samples, y: Any, groups: Any, batches: Any, n_splits: Any, seed: Any
) -> Study:
    """Rounds of cross-validation. A second round shows how much the calls depend on training.

    The shuffled groups are dealt out class by class. Unlike `StratifiedGroupKFold`, that takes
    classes smaller than the number of folds, and gives the same folds in every release.
    """
    classes = samples.labels(y, "y")
    groups = group_cohorts([samples], [classes], [groups])
    require_groups(samples, classes, groups)
    strata = _strata(classes, groups)
    patients = len(strata)
    n_folds = int(np.clip(patients // len(classes.levels), _FEWEST_FOLDS, _MOST_FOLDS))
    if n_splits is None:
        n_splits = _FEWEST_FOLDS if patients > _LARGE_COHORT else 2 * n_folds
    n_folds = min(n_folds, max(as_count(n_splits, "n_splits"), _FEWEST_FOLDS))
    seeds = spawn_seeds(seed, math.ceil(n_splits / n_folds))
    n_folds = min(n_folds, patients)
    numbers = np.empty((len(seeds), len(groups)), dtype=np.intp)
    for at, stream in enumerate(map(np.random.default_rng, seeds)):
        numbers[at] = at * n_folds + _shuffled_places(strata, stream)[groups] % n_folds
    truth = as_truth(samples, classes, groups, numbers, batches)
    return Study(samples, classes, groups, None, _hold_out(numbers, groups), truth)


def _hold_out(numbers: Ints, groups: Ints) -> list[tuple[Ints, Ints]]:
    """Call the samples of each number in turn, and train on the groups that have none of them."""
    tested = [np.flatnonzero(row == number) for row in numbers for number in np.unique(row)]
    return [(np.flatnonzero(~np.isin(groups, groups[rows])), rows) for rows in tested]


def leave_batches_out(study: Study) -> Study | None:
    """Call each batch with a model of the others, if those always have every class."""
    truth, groups = study.truth, study.groups
    if truth.batches is None or not truth.design().cross_validated:
        return None
    numbers = pd.factorize(truth.batches)[0][None] % _MOST_LEFT_OUT
    splits = _hold_out(numbers, groups)
    codes, n_classes = truth.classes.codes, len(truth.classes.levels)
    fewest = min(count_groups(codes[rows], groups[rows], n_classes).min() for rows, _ in splits)
    apart = study._replace(splits=splits, truth=truth._replace(splits=numbers))
    return apart if fewest >= LEAST_GROUPS - 1 else None


def without_training(
    samples: Samples, y: Any, groups: Any, batches: Any, levels: pd.Index
) -> tuple[Study, Study | None]:
    """For a finished model: the samples of its classes, the `levels`, and any others."""
    labels = samples.labels(y, "y")
    groups = group_cohorts([samples], [labels], [groups])
    classes = Factor(match(labels.levels, levels)[labels.codes], levels)
    known, others = np.flatnonzero(classes.codes >= 0), np.flatnonzero(classes.codes < 0)
    if not len(known):
        found = a_few(labels.levels)
        raise ValueError(f"No sample is of the model's classes, {a_few(levels)}; y has {found}.")
    truth = as_truth(samples, classes, groups, np.zeros((1, len(groups)), dtype=np.intp), batches)
    no_rows = np.empty(0, dtype=np.intp)
    study = Study(samples, classes, groups, None, [(no_rows, known)], truth.take(known))
    lacking = Factor(labels.codes[others], labels.levels).drop_unused()
    rest = truth.take(others)._replace(classes=lacking)
    return study, study._replace(splits=[(no_rows, others)], truth=rest) if len(others) else None


def between_cohorts(
    samples: Samples, y: Any, groups: Any, batches: Any, test: Any, layer: str | None
) -> Study:
    """Train on all of one cohort, and call those of the other that are new."""
    if not (isinstance(test, tuple | list) and len(test) in (2, 3)):
        raise TypeError("test must be the second cohort's (X, y) or (X, y, groups).")
    new = as_samples(test[0], layer if has_layers(test[0]) else None).loaded()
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
    cause = (
        "copies of training samples, or have the same patient or group: "
        f"{a_few(new.rows[seen])}. If the cohorts merely number their patients alike, rename some."
    )
    if seen.all():
        raise ValueError(f"All the test samples are {cause}")
    if seen.any():
        warn(f"Left out {seen.sum()} test sample(s) that are {cause}")
    rows = np.flatnonzero(~seen)
    known, one_split = Factor(among[known.codes], classes.levels), np.zeros((1, len(seen)), np.intp)
    truth = as_truth(new, known, new_groups, one_split, batches).take(rows)
    splits = [(np.arange(len(groups)), rows)]
    return Study(samples, classes, groups, replace(new, sheet=None), splits, truth)


def has_layers(X: Any) -> bool:
    """Whether this is AnnData, or a file that may hold it."""
    return hasattr(X, "layers") or isinstance(X, str | os.PathLike)


def draw_holdouts(
    classes: Factor, groups: Ints, train_fraction: float, seeds: list[np.random.SeedSequence]
) -> tuple[Bools, Ints]:
    """Mark each split's training samples (splits x samples), and draw it a `random_state`."""
    strata = _strata(classes, groups)
    sizes = np.bincount(strata)
    # Halves round up, also where binary leaves them just short, as with 0.7 * 45.
    n_train = np.clip(np.floor(train_fraction * sizes + 0.5 + 1e-9), 2, sizes - 1)
    ends = (sizes.cumsum() - sizes + n_train)[strata]
    streams = [np.random.default_rng(seed) for seed in seeds]
    train = np.array([_shuffled_places(strata, one) < ends for one in streams])[:, groups]
    for k, level in enumerate(classes.levels):
        part = train[:, classes.codes == k]
        if part.all(axis=1).any() or not part.any(axis=1).all():
            raise ValueError(
                f"Class {a_few([level])} shares its few groups with other classes, so that some "
                "splits have it on one side only; merge it or leave it out."
            )
    return train, np.array([one.integers(2**31) for one in streams])


def _strata(classes: Factor, groups: Ints) -> Ints:
    """Each group's class; the rarest, if it has samples of several."""
    order = np.lexsort((classes.codes, classes.counts()[classes.codes]))
    return classes.codes[order][np.unique(groups[order], return_index=True)[1]]


def _shuffled_places(strata: Ints, stream: np.random.Generator) -> Ints:
    """Each group's place when the groups are lined up by class, and at random within it."""
    return np.argsort(np.lexsort((stream.random(len(strata)), strata)))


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
