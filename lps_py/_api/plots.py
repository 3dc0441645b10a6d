"""Plots of a training and of a testing result."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from lps_py._api.steps.pages import (
    as_breaks,
    as_path,
    draw_histogram,
    draw_probabilities,
    draw_roc,
    new_page,
    write_pdf,
)
from lps_py._kernels.mixture import one_or_two_normals
from rbase_py.plumbing.arguments import as_number, require_type
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.matrix import as_matrix, require_finite
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.semantics.roc import roc_curve

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Samples(NamedTuple):
    """The rows of a result that have a score."""

    table: pd.DataFrame
    name: str
    """The score's name, such as "LPS score"."""
    scores: Floats
    probabilities: Floats
    """Of shape (n, 2), or (n, 0) if the table has none."""


def plotTraining(
    trainObj: Mapping[str, Any],
    plotName: str | Path | None = None,
    xshift: float = -0.05,
    yshift: float = 0.02,
    breaks: Any = 30,
) -> list[Figure]:
    """Plot how well a trained model's score separates its training samples.

    Parameters
    ----------
    trainObj : LPSModel, PRPSModel or PSModel
        What a training function returned.
    plotName : str or Path, optional
        Write the pages to this name plus ".pdf". By default nothing is written, and
        `matplotlib.pyplot.show()` shows them.
    xshift, yshift : float, default -0.05 and 0.02
        Where the label "0" stands from its point, in specificity and sensitivity.
    breaks : int or sequence of float, default 30
        About how many bins the histogram has, or their edges.

    Returns
    -------
    list of three Figures
        The ROC curve, whose cases are the group with the higher mean score, with its AUC,
        DeLong's 95% interval, the best threshold by Youden's index and the score nearest 0.
        Then the two pages of `plotTesting`, with each sample marked by its true group.

    Examples
    --------
    >>> from lps_py import LPStraining, plotTraining
    >>> from omiclass.datasets import load_golub
    >>> X, y = load_golub()
    >>> fit = LPStraining(X.T, groupInfo=y, topN=50)
    >>> roc, histogram, probabilities = plotTraining(fit, "golub")  # Writes golub.pdf.
    """
    path, breaks = as_path(plotName, ".pdf"), as_breaks(breaks)
    shifts = as_number(xshift, "xshift"), as_number(yshift, "yshift")
    samples = _scored(_training_table(trainObj), "trainObj")
    truth = samples.table["true_class"]
    groups = list(truth.unique())
    if len(groups) != 2 or truth.isna().any():
        raise ValueError(f"trainObj has the true classes {a_few(groups)}; the plots need two.")
    if _test_group(trainObj, samples, groups) != groups[0]:
        groups.reverse()
    in_test = (truth == groups[0]).to_numpy(dtype=bool)
    test_is_higher = samples.scores[in_test].mean() > samples.scores[~in_test].mean()
    cases, controls = groups if test_is_higher else groups[::-1]

    ax = new_page(path is not None)
    title = f"ROC of {samples.name}: {cases} against {controls}"
    draw_roc(ax, roc_curve(samples.scores, in_test == test_is_higher), title, *shifts)
    pages = _score_pages(samples, groups, in_test, breaks, path is not None)
    return _deliver([ax.figure.figure, *pages], path)


def plotTesting(
    testObj: pd.DataFrame, plotName: str | Path | None = None, breaks: Any = 30
) -> list[Figure]:
    """Plot the scores and probabilities of classified samples.

    Parameters
    ----------
    testObj : DataFrame of shape (n_samples, 4 or more)
        What a testing or extension function returned, or the `PRPS_test` or `PS_test` of a
        self-training. Samples without a score are left out, with a warning.
    plotName : str or Path, optional
        Write the pages to this name plus ".pdf". By default nothing is written, and
        `matplotlib.pyplot.show()` shows them.
    breaks : int or sequence of float, default 30
        About how many bins the histogram has, or their edges.

    Returns
    -------
    list of two Figures
        The scores' histogram with the one or two normals that fit best by BIC, and each group's
        probability against the score. A table without probabilities gives only the first.

    Examples
    --------
    >>> from lps_py import LPStesting, LPStraining, plotTesting
    >>> from omiclass.datasets import load_golub
    >>> X, y = load_golub()
    >>> fit = LPStraining(X[::2].T, groupInfo=y[::2], topN=50)
    >>> histogram, probabilities = plotTesting(LPStesting(fit, X[1::2].T))
    """
    path, breaks = as_path(plotName, ".pdf"), as_breaks(breaks)
    wanted = "the table that testing returned, or the PRPS_test or PS_test of a self-training"
    require_type(testObj, pd.DataFrame, "testObj", wanted)
    samples = _scored(testObj, "testObj")
    pages = _score_pages(samples, _called_groups(samples), None, breaks, path is not None)
    return _deliver(pages, path)


def _training_table(trainObj: Any) -> pd.DataFrame:
    for field in ("LPS_train", "PRPS_train", "PS_train"):
        table = trainObj.get(field) if isinstance(trainObj, Mapping) else None
        if isinstance(table, pd.DataFrame) and "true_class" in table:
            return table
    raise TypeError(
        f"trainObj is a {type(trainObj).__name__} with no LPS_train, PRPS_train or PS_train table "
        "of true classes; give a training result, or use plotTesting for unlabelled samples."
    )


def _scored(table: pd.DataFrame, argument: str) -> _Samples:
    """Read the score from the first column, and the probabilities from those named so."""
    named = [i for i, name in enumerate(table.columns) if i and "prob" in str(name)]
    columns = [0, *named[:2]] if len(named) > 1 else slice(1)
    numbers = as_matrix(table.iloc[:, columns], argument)
    require_finite(numbers, argument, allow_gaps=True)
    kept = ~np.isnan(numbers.values[:, 0])
    if not kept.any():
        raise ValueError(f"{argument} has no score in its first column; there is nothing to plot.")
    if not kept.all():
        warn(f"Left out {(~kept).sum()} sample(s) without a score: {a_few(table.index[~kept])}.")
    name = str(table.columns[0]).replace("_", " ")
    return _Samples(table[kept], name, numbers.values[kept, 0], numbers.values[kept, 1:])


def _test_group(trainObj: Mapping[str, Any], samples: _Samples, groups: list[Any]) -> Any:
    """The true class that the first probability belongs to."""
    labels, compared = trainObj.get("labels"), trainObj.get("classCompare") or {}
    test, ref = _called_groups(samples)
    named = [*(() if labels is None else list(labels)[:1]), compared.get("positive"), test]
    fallback = groups[1] if ref == groups[0] else groups[0]
    return next((label for label in named if label in groups), fallback)


def _called_groups(samples: _Samples) -> list[Any]:
    """The groups of the two probabilities, read from the calls that they led to."""
    groups = ["test or high group", "reference or low group"]
    calls = samples.table.filter(regex="(?<!true)(?<!stable)_class$")
    if calls.empty or not samples.probabilities.size:
        return groups
    first, second = samples.probabilities.T
    made = calls.iloc[:, 0].astype(object).fillna("UNCLASS").to_numpy()
    if (for_second := (made != "UNCLASS") & (second > first)).any():
        groups[1] = made[for_second][0]
    # Under a cut below 0.5, the second group also takes some samples that favour the first.
    if (for_first := (made != "UNCLASS") & (made != groups[1]) & (first > second)).any():
        groups[0] = made[for_first][first[for_first].argmax()]
    return groups


def _score_pages(
    samples: _Samples, groups: list[Any], in_first: Bools | None, breaks: Any, for_file: bool
) -> list[Figure]:
    _, name, scores, probabilities = samples
    axes = [new_page(for_file)]
    fit = one_or_two_normals(scores)
    draw_histogram(axes[0], scores, fit, breaks, name, f"Histogram of {name}")
    if probabilities.size:
        axes.append(new_page(for_file))
        draw_probabilities(axes[1], scores, probabilities, groups, name, in_first)
    return [ax.figure.figure for ax in axes]


def _deliver(pages: list[Figure], path: Path | None) -> list[Figure]:
    if path is not None:
        write_pdf(path, pages)
    return pages
