"""The figures of a clustering: the pairwise matrix, and the evidence for each number."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list

from omiclass.phenotypes.partitions import as_pairwise, complete_linkage
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.semantics.factor import Factor, as_factor
from rbase_py.semantics.graphics import (
    CLASS_COLOURS,
    colours,
    decorate,
    literal,
    literal_legend,
    new_figure,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure


_MOST_NAMES = 60
_MOST_CELLS = 1000
_LEGEND_WIDTH = 70  # In letters.


def plot_pairwise(
    pairwise: Any,
    classes: Any = None,
    *,
    main: str | None = None,
    col: Any = None,
    clusters: Any = None,
    figure: Figure | SubFigure | None = None,
) -> Figure:
    """Draw how often samples cluster together, in the order of the complete-linkage tree.

    Parameters
    ----------
    pairwise : DataFrame or array of shape (n_samples, n_samples)
        From `gibbs_cluster` or `pairwise_posterior`. Up to 60 samples are named in the figure.
    classes : array-like of shape (n_samples,), optional
        Known classes, drawn as a strip under the tree; a missing one is left blank. A Series
        indexed by the sample names is aligned by name.
    main : str, optional
        The title.
    col : list of colours, optional
        One per class.
    clusters : array-like of shape (n_samples,), optional
        A cut of the tree, whose clusters are then outlined and named.
    figure : Figure or SubFigure, optional
        An empty one to draw in, with a constrained layout.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = plot_pairwise([[1, 0.2, 0.9], [0.2, 1, 0.1], [0.9, 0.1, 1]], ["a", "b", "a"])
    """
    shares, samples, _ = as_pairwise(pairwise)
    n = len(samples)
    known = None if classes is None else as_factor(classes, "classes", samples).drop_unused()
    tree = complete_linkage(shares)
    order = leaves_list(tree) if n > 1 else np.zeros(1, dtype=np.intp)

    figure = new_figure(7.2, 7.2) if figure is None else figure
    heights = {"tree": 4, "classes": 0.6, "shares": 20}
    if known is None:
        del heights["classes"]
    layout: Any = [[name, "key" if name == "shares" else "."] for name in heights]
    axes = figure.subplot_mosaic(layout, height_ratios=[*heights.values()], width_ratios=[24, 1])
    _draw_tree(axes["tree"], tree, order)
    _draw_shares(axes["shares"], axes["key"], shares, order, samples)
    if known is not None:
        _draw_classes(axes["classes"], known, order, colours(col, len(known.levels)))
    for name in heights:
        axes[name].set(xlim=(-0.5, n - 0.5), xticks=[])
    if clusters is not None:
        _outline(axes["shares"], as_factor(clusters, "clusters", samples), order)
    decorate(axes["tree"], main=main)
    return figure.figure


def _draw_tree(ax: Axes, tree: Floats, order: Ints) -> None:
    # SciPy's dendrogram recurses, and overflows the stack on the deep trees that ties give.
    from matplotlib.collections import LineCollection

    nodes = [(float(place), 0.0, 1.0) for place in np.argsort(order)]
    links = []
    for left, right, height, size in tree:
        (x0, y0, n0), (x1, y1, n1) = nodes[int(left)], nodes[int(right)]
        links.append([(x0, y0), (x0, height), (x1, height), (x1, y1)])
        nodes.append(((n0 * x0 + n1 * x1) / size, height, size))  # Above the middle of its leaves.
    ax.add_collection(LineCollection(links, colors="0.15", linewidths=1))
    ax.set(ylim=(-0.02, 1.02), yticks=[0, 0.5, 1], ylabel="Distance")
    ax.spines["bottom"].set_visible(False)


def _draw_shares(ax: Axes, key: Axes, shares: Floats, order: Ints, samples: pd.Index) -> None:
    n = len(order)
    shown = order[np.linspace(0, n - 1, min(n, _MOST_CELLS)).round().astype(np.intp)]
    cells, extent = shares[shown[:, None], shown], (-0.5, n - 0.5, n - 0.5, -0.5)
    image = ax.imshow(cells, "Greys", aspect="auto", interpolation="nearest", extent=extent)
    image.set_clim(0, 1)
    ax.figure.colorbar(image, cax=key, label="Share of partitions that join the pair")
    names = [literal(name) for name in samples[order]] if n <= _MOST_NAMES else []
    ax.set_yticks(range(len(names)), names, fontsize=min(9, 300 / n) if names else None)
    ax.tick_params(length=0)
    ax.set_xlabel(f"{n} samples, in the order of the tree")


def _outline(ax: Axes, clusters: Factor, order: Ints) -> None:
    from matplotlib.patches import Rectangle

    codes = clusters.codes[order]
    starts = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1]])
    sizes = np.diff(starts, append=len(codes))
    for corner, size in zip(starts - 0.5, sizes, strict=True):
        ax.add_patch(Rectangle((corner, corner), size, size, fill=False, color=CLASS_COLOURS[4]))
    names = [literal(clusters.levels[code]) if code >= 0 else "" for code in codes[starts]]
    ax.set_xticks(starts + (sizes - 1) / 2, names)
    ax.set_xlabel(f"Clusters of the {len(codes)} samples")


def _draw_classes(ax: Axes, known: Factor, order: Ints, palette: list[Any]) -> None:
    from matplotlib.colors import to_rgba_array
    from matplotlib.patches import Patch

    strip = to_rgba_array([*palette, "white"])[known.codes[order]]  # A missing class has code -1.
    ax.imshow(strip[None], aspect="auto", interpolation="nearest")
    ax.set_yticks([0], ["Class"])
    ax.tick_params(length=0)
    labels = [textwrap.fill(str(level), _LEGEND_WIDTH) for level in known.levels]
    longest = max((len(str(level)) for level in known.levels), default=0)
    ncols = int(np.clip(_LEGEND_WIDTH // (longest + 6), 1, 5))  # A key is as wide as six letters.
    keys = [Patch(color=colour) for colour in palette]
    literal_legend(ax.figure, keys, labels, loc="outside lower center", ncols=ncols, frameon=False)


def draw_evidence(
    figure: SubFigure, evidence: pd.DataFrame, cdf: pd.DataFrame, chosen: int
) -> None:
    """Draw what decided the number, above the plots of consensus clustering (Monti et al. 2003)."""
    top, middle, bottom = figure.subplots(3)
    top.errorbar(evidence.index, evidence.gap, evidence.gap_sd, fmt="none", color=CLASS_COLOURS[2])
    figure.suptitle(f"{chosen} clusters score best" if chosen > 1 else "No evidence of clusters")
    consensus = pd.DataFrame({"PAC": evidence.pac, "Delta area": evidence.delta_area})
    deciding = evidence[["score", "stability", "gap"]].rename(columns=str.capitalize)
    _draw_by_count(top, deciding, CLASS_COLOURS, chosen)
    _draw_by_count(middle, consensus, CLASS_COLOURS[3:], chosen)
    _draw_distributions(bottom, cdf, chosen)


def _draw_by_count(ax: Axes, lines: pd.DataFrame, palette: tuple[str, ...], chosen: int) -> None:
    ax.axvline(chosen, color="0.85", linewidth=6, zorder=0)
    for column, colour, marker in zip(lines.columns, palette, "os^", strict=False):
        ax.plot(lines[column], color=colour, marker=marker, markersize=4, label=column)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, columnspacing=1)
    ax.locator_params("x", integer=True)
    decorate(ax, xlab="Number of clusters")


def _draw_distributions(ax: Axes, cdf: pd.DataFrame, chosen: int) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    key = ScalarMappable(Normalize(1.5, cdf.index.max() + 0.5), "viridis")
    for k, colour in zip(cdf.index, key.to_rgba(np.array(cdf.index)), strict=True):
        ax.plot(cdf.loc[k], drawstyle="steps-post", color=colour, linewidth=3 if k == chosen else 1)
    decorate(ax, xlab="Share of chains that join a pair", ylab="CDF", xlim=(0, 1), ylim=(0, 1.02))
    bar = ax.figure.colorbar(key, ax.inset_axes((1.04, 0, 0.04, 1)), label="Number of clusters")
    bar.ax.locator_params("y", nbins=5, integer=True, min_n_ticks=1)
