"""The figure of `classify`, which the demo shows too."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from rbase_py.graphics import CLASS_COLOURS, colours, decorate, legend, literal, panel

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.legend import Legend

_MOST_NAMES = 50
_MARKERS = "osD^v"


def plot_scores(scores: pd.DataFrame, ylab: str, ax: Axes | None = None) -> Figure:
    """Each sample's score for each class, with the samples grouped by their call."""
    values, n = scores.to_numpy(), len(scores)
    order = np.lexsort((-values.max(axis=1), values.argmax(axis=1)))
    # Past this many classes, their pairs of colour and marker repeat, and a legend would mislead.
    classes = scores.columns if scores.shape[1] <= len(CLASS_COLOURS) * len(_MARKERS) else []
    figure, ax = panel(ax, float(np.clip(0.18 * n + 3.5, 6.5, 11)), max(4.5, len(classes) / 4))
    dots = [
        ax.plot(column[order], _MARKERS[k % 5], color=colour, markersize=5 if n <= 200 else 2)[0]
        for k, (column, colour) in enumerate(
            zip(values.T, colours(None, values.shape[1]), strict=True)
        )
    ]
    named = scores.index[order] if n <= _MOST_NAMES else []
    ax.set_xticks(range(len(named)), [literal(_short(name)) for name in named], rotation=90, size=8)
    beside = len(classes) > 3  # A longer legend would hide samples.
    if len(classes):
        legend(ax, dots, [_short(name) for name in classes], "topleft" if beside else None)
    if beside:
        cast("Legend", ax.get_legend()).set_bbox_to_anchor((1, 1))
    decorate(ax, xlab="Samples, by call", ylab=ylab)
    return figure


def _short(name: str) -> str:
    """Long names often differ only at their ends, so the middle goes."""
    return name if len(name) <= 30 else f"{name[:14]}\N{HORIZONTAL ELLIPSIS}{name[-15:]}"
