"""Plots of cross-validation and of the false discovery rate."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ppc_py._data import get_samples
from rbase_py.plumbing.arguments import as_number
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.names import is_named
from rbase_py.semantics.factor import Factor, as_factor
from rbase_py.semantics.graphics import colours, decorate, legend, literal, new_figure, panel
from rbase_py.semantics.record import get_field

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMED_SAMPLES = 40


def ppc_plotcv(fit: Mapping[str, Any], *, main: str | None = None, col: Any = None) -> Figure:
    """Draw the cross-validated error against the threshold, overall and for each class.

    Bars reach one standard error each way, and crosses mark the smallest error.

    Parameters
    ----------
    fit : mapping
        From `ppc_cv`.
    main : str, optional
    col : colour or list of colours, optional
        One per class.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from omiclass import load_spectra
    >>> from ppc_py import ppc_train
    >>> X, y = load_spectra()
    >>> fig = ppc_plotcv(ppc_train({"xtr": X.T, "mz": X.columns, "ytr": y}).cv)
    >>> fig.axes[0].get_ylabel()
    'Cross-validated error'
    """
    names = ("threshold", "err", "se", "numsites", "confusion")
    threshold, err, se, numsites, tables = (np.asarray(get_field(fit, x, "fit")) for x in names)
    levels = _true_classes(fit).levels
    class_errors = 1 - np.diagonal(tables, axis1=1, axis2=2) / tables.sum(axis=2)
    order = np.argsort(threshold)

    figure = new_figure(6.0, 6.0)
    overall, by_class = figure.subplots(2, sharex=True)
    ascending = threshold[order]
    overall.errorbar(ascending, err[order], se[order], color="black", ecolor="0.7", capsize=2)
    best = err == err.min()
    overall.plot(threshold[best], err[best], "x", color="black")
    decorate(overall, main=main, ylab="Cross-validated error")
    overall.set_ylim(bottom=-0.02)
    _upper_axis(overall, threshold, numsites, "Number of sites")
    by_class.set_prop_cycle(color=colours(col, len(levels)))
    lines = by_class.plot(ascending, class_errors[order], ".-")
    decorate(by_class, xlab="Threshold", ylab="Error in each class", ylim=(-0.04, 1.04))
    legend(by_class, lines, list(levels), None)
    return figure


def ppc_plotcvprob(
    fit: Mapping[str, Any],
    data: Mapping[str, Any],
    threshold: float,
    *,
    ax: Axes | None = None,
    main: str | None = None,
    col: Any = None,
) -> Figure:
    """Draw each sample's cross-validated class probabilities, grouped by its true class.

    Parameters
    ----------
    fit : mapping
        From `ppc_cv`.
    data : mapping
        The training data. Its `sample_labels` name the samples, if there are at most 40.
    threshold : float
        As in R, the plot is for the first fitted threshold above this one; or for the largest,
        if there is none.
    ax : Axes, optional
    main : str, optional
        By default, the threshold that is drawn.
    col : colour or list of colours, optional
        One per class.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from omiclass import load_spectra
    >>> from ppc_py import ppc_train
    >>> X, y = load_spectra()
    >>> model = ppc_train({"xtr": X.T, "mz": X.columns, "ytr": y})
    >>> ppc_plotcvprob(model.cv, model.data, 0.2).axes[0].get_title()
    'Threshold 0.2...'
    """
    fitted = np.asarray(get_field(fit, "threshold", "fit"))
    above = fitted > as_number(threshold, "threshold")
    at = above.argmax() if above.any() else fitted.argmax()
    classes = _true_classes(fit)
    order = np.argsort(classes.codes, kind="stable")
    prob = np.asarray(get_field(fit, "prob", "fit"))[order, :, at]
    names = get_samples(data, len(order))
    shades = colours(col, len(classes.levels))

    figure, ax = panel(ax, 7.0, 4.5)
    size = 5 if len(order) <= 100 else 2
    points = [ax.plot(p, "o", color=c, ms=size)[0] for p, c in zip(prob.T, shades, strict=True)]
    ends = np.cumsum(classes.counts()) - 0.5
    for end in ends[:-1]:
        ax.axvline(end, color="0.5", linestyle="--", linewidth=0.8)
    ax.margins(y=0.2)
    middles = ends - classes.counts() / 2
    _upper_axis(ax, middles, classes.levels, "True class", apart=0)
    if is_named(names) and len(names) <= _MOST_NAMED_SAMPLES:
        ax.set_xticks(range(len(order)), [literal(names[i]) for i in order], rotation=90)
    title = f"Threshold {fitted[at]:.3g}" if main is None else main
    decorate(ax, main=title, xlab="Sample", ylab="Cross-validated probability")
    legend(ax, points, list(classes.levels), None)
    return figure


def ppc_plotfdr(
    fdrfit: Mapping[str, Any], *, ax: Axes | None = None, main: str | None = None, col: Any = None
) -> Figure:
    """Draw the false discovery rate against the number of peaks called significant.

    Both axes are logarithmic. If some rate is 0, its axis is linear, so that no point is lost.

    Parameters
    ----------
    fdrfit : mapping
        From `ppc_fdr`.
    ax : Axes, optional
    main : str, optional
    col : colour, optional

    Returns
    -------
    Figure

    Examples
    --------
    >>> results = [[0.1, 40, 0.5], [0.2, 12, 0.2], [0.3, 3, 0.01]]
    >>> ppc_plotfdr({"results": results}).axes[0].get_yscale()
    'log'
    """
    from matplotlib.ticker import LogLocator

    results = np.asarray(get_field(fdrfit, "results", "fdrfit"), dtype=float)
    results = results[np.argsort(results[:, 0], kind="stable")]
    threshold, npeaks, fdr = results[results[:, 1] > 0].T
    if not len(fdr):
        raise ValueError("fdrfit calls no peak significant at any threshold: nothing to draw.")
    figure, ax = panel(ax)
    ax.plot(npeaks, fdr, "o-", color=colours(col, 1)[0], markersize=4)
    ax.set(xscale="log", yscale="log" if (fdr > 0).all() else "linear")
    for axis, values in ((ax.xaxis, npeaks), (ax.yaxis, fdr)):
        if axis.get_scale() == "log":  # Plain numbers, and more of them on a short axis.
            ratio = values.max() / values.min()
            digits = range(1, 10) if ratio < 6 else (1, 2, 5) if ratio < 1000 else (1,)
            axis.set_major_locator(LogLocator(subs=list(digits)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
    decorate(ax, main=main, xlab="Number of peaks called significant", ylab="False discovery rate")
    _upper_axis(ax, npeaks, [f"{value:.2f}" for value in threshold], "Threshold")
    return figure


def _true_classes(fit: Mapping[str, Any]) -> Factor:
    y = get_field(fit, "y", "fit")
    return as_factor(y, "fit['y']", pd.RangeIndex(len(y))).drop_unused()


def _upper_axis(ax: Axes, places: Floats, texts: Any, title: str, apart: float = 0.09) -> None:
    """Label places along the top, skipping those within `apart` of the width from the last."""
    scaled = ax.xaxis.get_transform().transform(places)
    shown: list[int] = []
    for i in np.argsort(scaled, kind="stable"):
        if not shown or scaled[i] - scaled[shown[-1]] > apart * np.ptp(scaled):
            shown.append(i)
    upper = ax.secondary_xaxis("top")
    upper.set_xticks(places[shown], [literal(texts[i]) for i in shown])
    upper.tick_params(which="minor", top=False, labeltop=False)
    upper.set_xlabel(title)
