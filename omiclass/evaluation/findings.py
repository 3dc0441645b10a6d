"""Signs that an accuracy is not what it seems, each as a few plain sentences."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import logit

from omiclass.core.batches import (
    LEAST_EXPLAINED,
    as_levels,
    associated_columns,
    contingency,
    explained,
)
from omiclass.core.groups import LEAST_GROUPS
from omiclass.core.samples import Samples
from omiclass.evaluation.measures import Interval, Truth, as_truth
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import a_few

_CONFIDENT = 0.8
"""Lower than the usual 0.9, since wrong labels temper the probabilities that are fitted to them."""
_OUTLYING = 3.5
"""Iglewicz and Hoaglin's (1993) bound on a robust z-score. A weak model's errors lie within."""
_MISLABELLED = 0.02
"""The share of wrong labels to allow for, beside the errors that the probabilities foretell."""
_MOST_DOUBTFUL = 20
_DIFFERS, _NEARLY_ALL = 0.1, 0.8
"""A p-value that even a lax choice of genes meets, and the share of genes that must reach it."""
_FEWEST_CHOSEN, _MOST_CHOSEN = 5, 5000
"""A few markers are meant to differ, and most of a transcriptome is no choice of genes."""
_TESTED_FEATURES, _TESTED_SAMPLES = 200, 1000
"""An even spread of so many shows the share to within a few percent."""


def findings(truth: Truth, probabilities: Floats, samples: Samples) -> tuple[list[str], list[str]]:
    """What a reviewer should know: of the whole study, and of named samples.

    The `probabilities` (samples x classes) are held out.
    """
    suspects = _suspect_columns(truth)
    caveats = [*_on_batches(truth), *_on_columns(suspects, truth.classes.codes)]
    if truth.design().cross_validated and _FEWEST_CHOSEN <= len(samples.columns) <= _MOST_CHOSEN:
        caveats += _on_features(samples, truth)
    # Where the calls merely follow a batch or a like column, they say nothing of the labels.
    columns = [truth.batches, *suspects.values()]
    figures = (_within_batches(truth._replace(batches=x), probabilities) for x in columns)
    confounded = any(within.low <= chance for within, chance in figures)
    return caveats, [] if confounded else list(_on_labels(truth, probabilities))


def training_findings(
    model: Any, samples: Samples, y: Any, groups: Any, batches: Any
) -> tuple[list[str], list[str]]:
    """The same for a model that was fitted to `samples`, from the calls of its inner folds.

    First come those that name no sample, and so should travel with the model.
    """
    n, classes = len(samples.rows), samples.labels(y, "y")
    groups = np.arange(n) if groups is None else samples.labels(groups, "groups").codes
    truth = as_truth(samples, classes, groups, np.ones((1, n), dtype=np.intp), batches)
    columns = [f"prob_{name}" for name in classes.levels]
    probabilities = pd.DataFrame(model.cv_calls_).reindex(samples.rows, columns=columns).to_numpy()
    caveats, doubts = findings(truth, probabilities, samples)
    within, chance = _within_batches(truth, probabilities)
    if not np.isnan(chance):
        caveats.insert(0, f"Within batches, the balanced accuracy is {within.against(chance)}.")
    return caveats, doubts


def _within_batches(truth: Truth, probabilities: Floats) -> tuple[Interval, float]:
    """Of the samples that have probabilities; NaN without any, or without batches."""
    rows = np.flatnonzero(~np.isnan(probabilities[:, 0]))
    if truth.batches is None or not len(rows):
        return Interval(np.nan, np.nan, np.nan), np.nan
    codes = truth.classes.codes[rows]
    return truth.take(rows).within_batches(probabilities[None, rows].argmax(axis=2) == codes, codes)


def _on_batches(truth: Truth) -> Iterator[str]:
    if truth.batches is None:
        return
    codes, levels, name = truth.classes.codes, truth.classes.levels, truth.batches.name
    table = contingency(truth.batches, codes)
    mixed = table[np.count_nonzero(table, axis=1) > 1]
    if len(mixed) and associated_columns(truth.batches.to_frame(), codes, truth.groups):
        uneven = levels[np.flatnonzero(explained(table) >= LEAST_EXPLAINED)]
        yield (
            f"Class(es) {a_few(uneven)} go with the batch ({name!r}), so a model can score by "
            "recognising the batch. Go by the accuracy within batches."
        )
    if len(alone := levels[np.flatnonzero(table.any(axis=0) & ~mixed.any(axis=0))]):
        yield (
            f"Class(es) {a_few(alone)} share no batch ({name!r}) with another class. These data "
            "cannot answer whether the classes differ, or only the batches."
        )


def _suspect_columns(truth: Truth) -> dict[Any, pd.Series]:
    """The sheet's columns that go with the classes, other than the classes and the batches."""
    sheet, codes = truth.sheet, truth.classes.codes
    is_class = sheet.astype(object).eq(truth.classes.levels[codes], axis=0).all().to_numpy()
    is_batch = sheet.columns == getattr(truth.batches, "name", None)
    sheet = sheet.loc[:, ~(is_class | is_batch | sheet.columns.duplicated())]
    return {name: as_levels(sheet[name]) for name in associated_columns(sheet, codes, truth.groups)}


def _on_columns(suspects: dict[Any, pd.Series], codes: Ints) -> Iterator[str]:
    if nested := [name for name, x in suspects.items() if _is_nested(contingency(x, codes))]:
        yield (
            f"Each level of column(s) {a_few(nested)} has one class. If its samples are related, "
            "as those of a cell line are, keep them together with --groups (groups= in Python)."
        )
    if others := [name for name in suspects if name not in nested]:
        yield (
            f"Column(s) {a_few(others)} go with the class. If one is a batch or site, --batches "
            "(batches= in Python) gives the accuracy that it cannot explain."
        )


def _is_nested(table: Ints) -> bool:
    """Whether each level (row) has one class, and each class enough levels to hold some out."""
    levels = np.count_nonzero(table, axis=0)
    return levels.sum() == len(table) and levels[levels > 0].min() >= LEAST_GROUPS


def _on_labels(truth: Truth, probabilities: Floats) -> Iterator[str]:
    """An overconfident model doubts no label: its confident calls fail more often than it says."""
    codes, levels = truth.classes.codes, truth.classes.levels
    called, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    support = pd.Series(logit(probabilities[np.arange(len(codes)), codes].clip(1e-9, 1 - 1e-9)))
    deviations = support - support.quantile(0.5)
    outlying = deviations < -_OUTLYING * deviations.abs().quantile(0.5) / stats.norm.ppf(0.75)
    contradicted = (called != codes) & (confidence >= _CONFIDENT)
    foretold = np.sum(1 - confidence + _MISLABELLED, where=confidence >= _CONFIDENT)
    rows = np.flatnonzero(contradicted & outlying)
    named = [
        f"{a_few([truth.names[at]])} (labelled {levels[codes[at]]}, called {levels[called[at]]})"
        for at in rows[np.argsort(-confidence[rows], kind="stable")][:_MOST_DOUBTFUL]
    ]
    if named and contradicted.sum() <= stats.poisson.ppf(0.95, foretold):
        yield (
            f"{len(rows)} label(s) are doubtful, as the held-out call confidently contradicts "
            f"them. Check the records of {', '.join(named)}. Relabelling or dropping samples on "
            "this evidence alone would flatter the accuracy."
        )


def _on_features(samples: Samples, truth: Truth) -> Iterator[str]:
    """By Kruskal and Wallis's test of each feature, on one sample of each patient and class."""
    codes, width = truth.classes.codes, len(samples.columns)
    rows = np.unique([truth.groups, codes], axis=1, return_index=True)[1]
    rows = rows[:: math.ceil(len(rows) / _TESTED_SAMPLES)]
    columns = slice(0, width, math.ceil(width / _TESTED_FEATURES))
    ranks = pd.DataFrame(samples.read(rows, columns)).rank()
    between = ranks.groupby(codes[rows]).transform("mean").where(ranks.notna()).var()
    statistics = (ranks.count() - 1) * between / ranks.var()
    share = np.mean(stats.chi2.sf(statistics, len(truth.classes.levels) - 1) < _DIFFERS)
    if share >= _NEARLY_ALL:
        yield (
            f"Nearly all the genes ({share:.0%}) differ by class. If they were chosen on these "
            "samples, by their labels, the accuracy is void: give all the measured genes instead."
        )
