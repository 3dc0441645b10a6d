"""The peak heights at the strongest sites, class by class."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ppc_py._data import get_array, get_classes
from ppc_py._match import get_heights
from ppc_py._sites import get_sites
from ppc_py._splits import get_splits
from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.arrays import Floats
from rbase_py.semantics.factor import Factor
from rbase_py.semantics.graphics import colours, decorate, literal, new_figure
from rbase_py.semantics.record import get_field

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SITES = 25
_COLUMNS = 5


def ppc_plot_hist(
    peak_fit: Mapping[str, Any],
    ppc_fit: Mapping[str, Any],
    centroid_fit: Mapping[str, Any],
    split_fit: Mapping[str, Any],
    data: Mapping[str, Any],
    first_site: int = 0,
    last_site: int | None = 24,
    title_plot: str | None = None,
    *,
    col: Any = None,
) -> Figure:
    """Draw each class's peak heights at the sites that tell the classes apart best.

    A site's panel has one histogram per class, on the same bins and scale; an absent peak has
    height 0. The line is the chosen cut, crosses are cuts nearly as good, and the number on the
    right is the share of the class above the cut.

    Parameters
    ----------
    peak_fit, ppc_fit, centroid_fit, split_fit : mapping
        From `ppc_predict_peaks`, `ppc_predict`, `ppc_make_centroid_list` and `ppc_find_splits`.
    data : mapping
        The training data.
    first_site, last_site : int
        The first and last ranks to draw, counted from 0. At most 25 sites are drawn.
    title_plot : str, optional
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
    >>> m = ppc_train({"xtr": X.T, "mz": X.columns, "ytr": y})
    >>> fig = ppc_plot_hist(m.peak_fit, m.ppc_fit, m.centroid_fit, m.split_fit, m.data, 0, 4)
    >>> len(fig.axes)
    5
    """
    sites = _chosen_sites(get_field(ppc_fit, "sites", "ppc_fit"), first_site, last_site)
    positions = get_sites(centroid_fit)[:, 0]
    heights = get_heights(peak_fit, len(positions))
    cuts = get_splits(split_fit, len(positions))[1]
    tried = get_array(split_fit, "cutpoints", "split_fit", (len(positions), None))
    close = get_array(split_fit, "prclose", "split_fit", tried.shape) == 1
    classes = get_classes(data, heights.shape[1])
    shades = colours(col, len(classes.levels))

    columns = min(_COLUMNS, len(sites))
    rows = math.ceil(len(sites) / columns)
    figure = new_figure(1.0 + 2.0 * columns, 0.5 + rows * (0.7 + 0.5 * len(shades)))
    for place, site in enumerate(sites):
        ax = figure.add_subplot(rows, columns, place + 1)
        _draw_site(ax, heights[site], classes, shades, cuts[site], tried[site, close[site]])
        ax.set_title(literal(f"m/z {_site_label(positions[site], data)}"), fontsize="medium")
        if place % columns == 0:
            ax.set_yticks(0.4 - np.arange(len(shades)), list(map(literal, classes.levels)))
    figure.supxlabel("Peak height", fontsize="medium")
    if title_plot is not None:
        figure.suptitle(literal(title_plot))
    return figure


def _chosen_sites(sites: Any, first_site: int, last_site: int | None) -> np.ndarray:
    # ppc_predict lists the sites at each threshold, and ppc_predict1 at just one.
    ranked = np.asarray(sites[0] if len(sites) and np.ndim(sites[0]) else sites)
    if not len(ranked):
        raise ValueError("ppc_fit has no site that differs between the classes: nothing to draw.")
    first = as_count(first_site, "first_site", 0, len(ranked) - 1)
    end = None if last_site is None else as_count(last_site, "last_site", first) + 1
    return ranked[first:end][:_MOST_SITES]


def _site_label(position: float, data: Mapping[str, Any]) -> str:
    if data.get("mz_labels") is None:
        return f"{np.exp(position):.1f}"
    nearest = np.abs(np.asarray(data["logmz"]) - position).argmin()
    return str(np.asarray(data["mz_labels"], dtype=object)[nearest])


def _draw_site(
    ax: Axes, heights: Floats, classes: Factor, shades: list[Any], cut: float, others: Floats
) -> None:
    """Stack the classes in strips one unit high, the first on top."""
    low, high = min(heights.min(), 0), heights.max() if heights.max() > 0 else 1.0
    edges = np.linspace(low, high, 13)
    groups = [heights[classes.codes == code] for code in range(len(shades))]
    shares = np.array([np.histogram(group, edges)[0] / len(group) for group in groups])
    for code, (group, bars) in enumerate(zip(groups, 0.85 * shares / shares.max(), strict=True)):
        ax.stairs(bars - code, edges, baseline=-code, fill=True, color=shades[code], alpha=0.8)
        ax.axhline(-code, color="0.6", linewidth=0.5)
        share = f"{np.mean(group > cut):.2f}"
        ax.text(1.27 * high, 0.4 - code, share, ha="right", va="center", color=shades[code])
    ax.axvline(cut, color="black", linewidth=1)
    ax.plot(others, np.full(len(others), 0.95), "x", color="black", markersize=4)
    text = f"cut {cut:.3g}" if cut < 100 else f"cut {cut:.0f}"
    offset, align = ((-3, 0), "right") if cut > 0.6 * high else ((3, 0), "left")
    ax.annotate(text, (cut, 1.05), offset, textcoords="offset points", ha=align, fontsize="small")
    decorate(ax, xlim=(low - 0.03 * high, 1.32 * high), ylim=(1 - len(shades), 1.35))
    ax.spines["left"].set_visible(False)
    ax.set_yticks([])
    ax.tick_params(axis="y", length=0)
    ax.tick_params(axis="x", labelsize="small")
    ax.locator_params(axis="x", nbins=3)
