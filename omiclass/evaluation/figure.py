"""The figure of an evaluation. The report draws each panel on axes of its own."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omiclass.evaluation.measures import Design
from omiclass.evaluation.results import Evaluation
from rbase_py.plumbing.messages import a_few
from rbase_py.semantics.graphics import (
    CLASS_COLOURS,
    decorate,
    legend,
    literal,
    new_figure,
    shorten,
)
from rbase_py.semantics.roc import roc_curve

_GUIDE: dict[str, Any] = {"color": "0.6", "linestyle": ":", "linewidth": 1, "zorder": 0}
_MOST_NUMBERED = 12
_MOST_NAMED = 40
_MOST_LETTERS_ACROSS = 32
_BINS = 5


def plot_evaluation(result: Evaluation, method: Any = None) -> Figure:
    """The ranking of all methods, and three panels on one of them: by default the best."""
    methods = result.overall.index
    method = methods[0] if method is None else method
    if method not in methods:
        raise ValueError(f"method is {method!r}; use one of {a_few(methods, 20)}.")
    side = 9 if result.scores.shape[1] <= _MOST_NUMBERED else 12
    figure = new_figure(side, 0.9 * side)
    axes = figure.subplots(2, 2).ravel()
    draw_ranking(axes[0], result)
    for ax, draw in zip(axes[1:], PANELS.values(), strict=True):
        draw(ax, result, method)
    titles = [f"{title}, {_short(result.label(method))}" for title in PANELS]
    for ax, letter, title in zip(axes, "ABCD", ["Methods", *titles], strict=True):
        ax.set_title(f"{letter}   {title}", loc="left", fontweight="bold", fontsize="medium")
    return figure


def draw_ranking(ax: Axes, result: Evaluation) -> None:
    """Each method's balanced accuracy with its 95% interval, and the level of chance.

    Panels are drawn against their size.
    """
    table = result.overall
    name, label = "balanced_accuracy", "Balanced accuracy"
    chance = 1 / (result.summary.loc[table.index[0], "n"] > 0).sum()
    if result.batches is not None and table["within_batches"].notna().all():
        name, label = "within_batches", "Balanced accuracy within batches"
        chance = table["within_batches_chance"].iloc[0]
    middle, low, high = (table[f"{name}{end}"] for end in ("", "_low", "_high"))
    if (size := result.smallest_size) is not None:
        ax.plot(middle.sort_index(), "o-", color=CLASS_COLOURS[0])
        ax.vlines(table.index, low, high, color=CLASS_COLOURS[0], linewidth=1.5)
        ring = ax.plot(size, middle.loc[size], "o", color="black", fillstyle="none", markersize=13)
        guide = ax.axhline(chance, **_GUIDE)
        legend(ax, [*ring, guide], ["Smallest not clearly behind", "Chance"], "bottomright")
        ax.set(xscale="log", xlabel="Features in the panel", ylabel=f"{label} (95% interval)")
        ax.set_xticks(table.index, table.index)
        ax.minorticks_off()
        return
    rows = np.arange(len(table))
    ax.hlines(rows, low, high, color=CLASS_COLOURS[0], linewidth=1.5)
    ax.plot(middle, rows, "o", color=CLASS_COLOURS[0])
    for row, value in enumerate(middle):
        ax.annotate(f"{value:.2f}", (value, row), (0, 6), textcoords="offset points", ha="center")
    ax.axvline(chance, **_GUIDE)
    ax.text(chance, len(table) - 0.55, " chance", color="0.4", size="small", va="bottom")
    ax.set_yticks(rows, [_short(name) for name in table.index])
    xlim = (min(chance, low.min()) - 0.03, 1.03)
    decorate(ax, xlab=f"{label} (95% interval)", xlim=xlim, ylim=(len(table) - 0.5, -0.6))


def _confusion(ax: Axes, result: Evaluation, method: Any) -> None:
    counts = result.confusion.loc[method]
    counts = counts[counts.sum(axis=1) > 0]
    shares = counts.div(counts.sum(axis=1), axis=0).to_numpy()
    image = ax.imshow(100 * shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label="% of the true class", fraction=0.05)
    width = counts.shape[1]
    size = 9 if width <= 8 else 7
    if width <= _MOST_NUMBERED:
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > 0.55 else "black" if share else "0.7"
            ax.text(column, row, f"{share:.0%}", color=colour, size=size, ha="center", va="center")
    classes, calls = ([_short(x) for x in names if width <= _MOST_NAMED] for names in counts.axes)
    ax.set_xticks(range(len(calls)), calls, size=size)
    ax.set_yticks(range(len(classes)), classes, size=size)
    if width * max(map(len, calls), default=0) > _MOST_LETTERS_ACROSS:
        ax.tick_params("x", rotation=90)
    ax.set(xlabel="Call", ylabel="True class")


def _roc(ax: Axes, result: Evaluation, method: Any) -> None:
    rows = (result.predictions["method"] == method).to_numpy()
    truth, areas = result.predictions["truth"][rows], result.summary.loc[method, "auc"]
    # With two classes, one curve mirrors the other.
    areas = (areas.iloc[1:] if len(areas) == 2 else areas).dropna()
    few, lines = len(areas) <= len(CLASS_COLOURS), []
    for at, level in enumerate(areas.index):
        curve = roc_curve(result.scores[level].to_numpy()[rows], (truth == level).to_numpy())
        colour, alpha = (CLASS_COLOURS[at], 1) if few else (CLASS_COLOURS[0], 0.4)
        lines += ax.plot(1 - curve.specificities, curve.sensitivities, color=colour, alpha=alpha)
    labels = [f"{_short(level)} (AUC {area:.2f})" for level, area in areas.items()]
    if not few:
        span = f"AUC {areas.min():.2f} to {areas.max():.2f}"
        lines, labels = lines[:1], [f"{len(areas)} classes ({span})"]
    if lines:
        legend(ax, lines, labels, "bottomright")
    else:
        _note(ax, "Needs scores, and samples of two classes")
    _unit_square(ax, "1 \N{MINUS SIGN} specificity", "Sensitivity")


def _calibration(ax: Axes, result: Evaluation, method: Any) -> None:
    """A reliability diagram of the calls. Every class counts the same, as in the log loss."""
    table = result.predictions[result.predictions["method"] == method]
    levels, rounds = result.scores.columns, table["round"].nunique()
    probabilities = table[[f"prob_{level}" for level in levels]].to_numpy()
    _unit_square(ax, "Probability of the call", "Share of calls that are right (95% interval)")
    if np.isnan(probabilities).any():
        _note(ax, "The model gives no probabilities")
        return
    codes, truth = (levels.get_indexer(table[name]) for name in ("class", "truth"))
    stated = probabilities[np.arange(len(table)), codes]
    weights = 1 / np.bincount(truth)[truth]
    bins = np.digitize(stated, np.linspace(1 / len(levels), 1, _BINS + 1)[1:-1])
    points = []
    for one in np.unique(bins[codes >= 0]):
        rows = (bins == one) & (codes >= 0)
        design = Design(table["group"].to_numpy()[rows], table["split"].any())
        right, low, high = design.share((codes == truth)[None, rows], weights[rows])
        points.append((np.average(stated[rows], weights=weights[rows]), right))
        ax.vlines(points[-1][0], low, high, color=CLASS_COLOURS[0], linewidth=1, alpha=0.5)
        count = str(math.ceil(rows.sum() / rounds))
        ax.text(points[-1][0], 0.0, count, ha="center", va="bottom", color="0.4", size="small")
    ax.text(0, 0, "Samples:", va="bottom", color="0.4", size="small")
    ax.plot(*np.transpose(points), "o-", color=CLASS_COLOURS[0], clip_on=False)


PANELS = {"Calls": _confusion, "ROC curves": _roc, "Calibration": _calibration}
"""By title, what draws each panel on one method."""


def _unit_square(ax: Axes, xlab: str, ylab: str) -> None:
    ax.plot([0, 1], [0, 1], **_GUIDE)
    decorate(ax, xlab=xlab, ylab=ylab, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))


def _note(ax: Axes, text: str) -> None:
    ax.text(0.05, 0.95, text, color="0.4", va="top", transform=ax.transAxes)


def _short(name: object) -> str:
    return literal(shorten(name, 24))
