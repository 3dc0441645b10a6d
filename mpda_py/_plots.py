"""Score plots."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from mpda_py._mpda import MPDAModel, require_mpda
from rbase_py.plumbing.arrays import Floats
from rbase_py.semantics import graphics
from rbase_py.semantics.record import get_field

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_pda(
    x: Any,
    y: None = None,
    col: Any = ("tan3", "slategray3"),
    pch: Any = (15, 15),
    legend_pos: str | None = "topright",
    xlab: str = "PLS dimension 1",
    ylab: str = "PLS dimension 2",
    *,
    ax: Axes | None = None,
    cex: float = 1.0,
    **kwargs: Any,
) -> Figure:
    """Plot the training samples' first two scores, or the first by class if there is only one.

    Parameters
    ----------
    x : PDAModel
    y : None
        Not used, as in R.
    col, pch
        A colour and a marker for each class.
    legend_pos : str or None
        One of R's positions, or None for the one with most room.
    xlab, ylab : str
    ax : Axes, optional
    cex : float, default 1.0
        Scales the markers.
    **kwargs
        R's `main`, `xlim` and `ylim`.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mpda_py import pda
    >>> model = pda(list("aaabbb"), [[1, 2], [2, 1], [3, 4], [6, 3], [7, 6], [8, 4]], max_dim=2)
    >>> fig = plot_pda(model, pch=(16, 17))
    """
    scores = get_field(get_field(x, "PLS", "x"), "scores", "x.PLS").to_numpy()
    response = get_field(x, "Response", "x").array
    styles = list(zip(graphics.colours(col, 2), graphics.markers(pch, 2), strict=True))
    figure, ax = graphics.panel(ax)
    flat = not scores[:, 1:2].any()
    heights = response.codes if flat else scores[:, 1]
    handles = []
    for code, (colour, marker) in enumerate(styles):
        own = response.codes == code
        handles += ax.plot(scores[own, 0], heights[own], color=colour, ms=6 * cex, **marker)
    if flat:
        ax.set_yticks([0, 1], [graphics.literal(level) for level in response.categories])
        ax.set_ylim(-0.75, 1.75)  # Leaves the corners free for the legend.
    else:
        _clear_corner(ax, scores[:, 0], heights, str(legend_pos))
    graphics.decorate(ax, xlab=xlab, ylab=None if flat else ylab, **kwargs)
    graphics.legend(ax, handles, list(response.categories), legend_pos)
    return figure


def _clear_corner(ax: Axes, x: Floats, y: Floats, position: str) -> None:
    """Lengthen the y axis if a legend at the top or bottom would hide samples."""
    across, up = (x - x.min()) / np.ptp(x), (y - y.min()) / np.ptp(y)
    middle = 0 if position.endswith("left") else 1 if position.endswith("right") else 0.5
    in_line = up[np.abs(across - middle) < 0.45]
    if position.startswith("top") and (in_line > 0.75).any():
        ax.set_ylim(top=y.max() + 0.35 * np.ptp(y))
    if position.startswith("bottom") and (in_line < 0.25).any():
        ax.set_ylim(bottom=y.min() - 0.35 * np.ptp(y))


def plot_mpda(
    x: MPDAModel,
    y: None = None,
    col: Any = ("tan3", "slategray3"),
    pch: Any = 15,
    legend_pos: str | None = "bottomright",
    xlab: str = "PLS dimension 1",
    ylab: str = "PLS dimension 2",
    *,
    main: str | None = None,
    **kwargs: Any,
) -> Figure:
    """Draw `plot_pda` for each pair of classes, in a grid.

    Parameters
    ----------
    x : MPDAModel
    y, col, pch, legend_pos, xlab, ylab, **kwargs
        As in `plot_pda`, for every panel.
    main : str, optional
        A title above the grid.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mpda_py import mpda
    >>> len(plot_mpda(mpda(list("aabbcc"), [1, 2, 5, 6, 8, 9])).axes)
    3
    """
    require_mpda(x, "x")
    n_rows = math.isqrt(len(x))
    n_columns = math.ceil(len(x) / n_rows)
    figure = graphics.new_figure(3.4 * n_columns, 3.0 * n_rows)
    for place, model in enumerate(x, start=1):
        ax = figure.add_subplot(n_rows, n_columns, place)
        plot_pda(model, y, col, pch, legend_pos, xlab, ylab, ax=ax, **kwargs)
    if main is not None:
        figure.suptitle(graphics.literal(main))
    return figure
