"""The pages that the plots are made of, and the PDF that holds them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lps_py._kernels.mixture import Normals
from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.files import whole_file
from rbase_py.semantics.graphics import CLASS_COLOURS, decorate, legend, new_figure
from rbase_py.semantics.roc import Roc

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BLUE, _RED = CLASS_COLOURS[:2]
_MOST_BINS = 100_000
_MOST_YOUDEN_POINTS = 3


def new_page(for_file: bool) -> Axes:
    """The one panel of a new page."""
    ax = new_figure(5.5, 5.0, for_file=for_file).add_subplot()
    ax.title.set_wrap(True)  # Group names can be long.
    return ax


def write_pdf(path: Path, pages: Iterable[Figure]) -> None:
    """Write the pages as one file, which appears only once it is complete."""
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages

    # Journals ask for TrueType fonts, and without a date the same plot gives the same bytes.
    with (
        whole_file(path) as draft,
        rc_context({"pdf.fonttype": 42}),
        PdfPages(draft, metadata={"CreationDate": None}) as pdf,
    ):
        for page in pages:
            pdf.savefig(page)


def as_path(plotName: Any, suffix: str = "") -> Path | None:
    """The file that `plotName` names, if any."""
    if plotName is None:
        return None
    if not isinstance(plotName, str | Path):
        raise TypeError(f"plotName is {plotName!r}; give a file name, or None to write nothing.")
    if not Path(plotName).name:
        raise ValueError(f"plotName is {str(plotName)!r}; give a file name.")
    return Path(f"{plotName}{suffix}")


def as_breaks(breaks: Any) -> int | Floats:
    """A suggested number of bins, or their edges."""
    if np.ndim(breaks) == 0:
        return as_count(breaks, "breaks", high=_MOST_BINS)
    edges = np.asarray(breaks)
    numbers = edges.ndim == 1 and edges.dtype.kind in "fiu" and np.isfinite(edges).all()
    if not numbers or len(np.unique(edges)) < 2:
        raise ValueError(f"breaks is {breaks!r}; give a number of bins, or their finite edges.")
    return np.unique(edges).astype(float)


def histogram(scores: Floats, breaks: int | Floats) -> tuple[Floats, Ints]:
    """The edges and counts of R's `hist`: round edges, and bins that hold their upper edge."""
    low, high = scores.min(), scores.max()
    edges = _round_edges(low, high, breaks) if isinstance(breaks, int) else breaks
    slack = 1e-7 * np.median(np.diff(edges))  # A score of 0.3 lies on the edge 3 * 0.1.
    if low < edges[0] - slack or high > edges[-1] + slack:
        raise ValueError(
            f"breaks runs from {edges[0]:g} to {edges[-1]:g}, but the scores from {low:g} to "
            f"{high:g}; widen it, or give a number of bins."
        )
    bins = np.searchsorted(edges[1:-1] + slack, scores)
    return edges, np.bincount(bins, minlength=len(edges) - 1)


def draw_histogram(
    ax: Axes, scores: Floats, fit: Normals | None, breaks: int | Floats, name: str, title: str
) -> None:
    """Draw the scores' histogram under the fitted normals, each scaled by its share."""
    edges, counts = histogram(scores, breaks)
    density = counts / (len(scores) * np.diff(edges))
    ax.stairs(density, edges, fill=True, color="0.85", linewidth=0)
    sides = np.maximum(np.r_[0, density], np.r_[density, 0])
    ax.vlines(edges, 0, sides, color="white", linewidth=0.6 if len(edges) < 150 else 0)
    ax.plot(scores, np.zeros_like(scores), "|", color="0.3", markersize=9, markeredgewidth=0.7)
    tallest = density.max()
    if fit is not None:
        curves, labels = [], []
        normals = zip(fit.means, np.sqrt(fit.variances), fit.proportions, strict=True)
        for (mean, sd, share), colour in zip(sorted(normals), (_BLUE, _RED), strict=False):
            # Extra points near the mean keep a narrow peak smooth.
            near = mean + sd * np.linspace(-4, 4, 101)
            x = np.union1d(np.linspace(edges[0], edges[-1], 200), near)
            x = x[(edges[0] <= x) & (x <= edges[-1])]
            y = share * np.exp(-0.5 * ((x - mean) / sd) ** 2) / (sd * math.sqrt(2 * math.pi))
            curves += ax.plot(x, y, color=colour, linewidth=1.8)
            labels.append(f"Mean {_short(mean)}, sd {_short(sd)} ({share:.0%})")
            tallest = max(tallest, min(y.max(), 2 * density.max()))
        legend(ax, curves, labels, "top")
    decorate(ax, main=title, xlab=name, ylab="Density", ylim=(0, 1.2 * tallest))


def draw_roc(ax: Axes, roc: Roc, title: str, xshift: float, yshift: float) -> None:
    """Draw the curve with its best thresholds and the point of the score nearest 0."""
    x, y = roc.specificities, roc.sensitivities
    ax.plot([1, 0], [0, 1], color="0.75", linewidth=0.8)
    handles = ax.plot(x, y, color=_BLUE, linewidth=2)
    low, high = roc.interval
    interval = "" if np.isnan(low) else f" (95% CI {low:.3f} to {high:.3f})"
    labels = [f"AUC {roc.auc:.3f}{interval}"]

    def figures(point: int) -> str:
        return f"specificity {x[point]:.3f}, sensitivity {y[point]:.3f}"

    best = [
        f"Youden threshold {_short(roc.thresholds[point])}\n{figures(point)}"
        for point in roc.youden[:_MOST_YOUDEN_POINTS]
    ]
    if more := len(roc.youden) - len(best):
        best[-1] += f"\nand {more} more, equally good"
    circles = ax.plot(x[roc.youden], y[roc.youden], "ko", markersize=9, fillstyle="none")
    handles += circles * len(best)
    zero = roc.at_nearest_zero
    handles += ax.plot(x[zero], y[zero], "o", color=_RED, markersize=5)
    ax.text(x[zero] + xshift, y[zero] + yshift, "0", color=_RED, ha="center", va="bottom")
    labels += [*best, f"Score nearest 0: {_short(roc.nearest_zero)}\n{figures(zero)}"]
    legend(ax, handles, labels, "bottomright")
    decorate(ax, main=title, xlab="Specificity", ylab="Sensitivity")
    ax.set(xlim=(1.04, -0.04), ylim=(-0.04, 1.08), aspect="equal")


def draw_probabilities(
    ax: Axes, scores: Floats, chances: Floats, groups: list[Any], name: str, in_first: Bools | None
) -> None:
    """Draw two groups' probabilities, of shape (n, 2), and if known each sample's true group."""
    order = np.argsort(scores, kind="stable")
    for level in (0.1, 0.9):
        ax.axhline(level, color="0.6", linestyle=":", linewidth=0.9)
    # The group that scores higher is red, as in the histogram.
    at_lowest, at_highest = chances[order[[0, -1]], 0]
    colours = (_BLUE, _RED) if at_lowest > at_highest else (_RED, _BLUE)
    handles, labels = [], [f"P({group})" for group in groups]
    for column, colour, style in zip(chances[order].T, colours, ("-", "--"), strict=True):
        marker = "o" if in_first is None else ""
        handles += ax.plot(scores[order], column, marker + style, color=colour, markersize=4)
    if in_first is not None:
        for members, colour, marker in zip((in_first, ~in_first), colours, "os", strict=True):
            x, y = np.repeat(scores[members], 2), chances[members].ravel()
            handles += ax.plot(x, y, marker, color=colour, markersize=4)
        labels += [f"True {group}" for group in groups]
    legend(ax, handles, labels, None)
    title = f"Probabilities against {name}"
    decorate(ax, main=title, xlab=name, ylab="Empirical Bayes probability", ylim=(-0.04, 1.04))


def _round_edges(low: float, high: float, bins: int) -> Floats:
    """Edges 1, 2 or 5 times a power of ten apart, where R's `pretty` puts them."""
    size = max(abs(low), abs(high))
    wanted = (high - low) / bins if high - low > 1e-9 * size else (size or 1) / 10
    power = 10.0 ** math.floor(math.log10(wanted))
    width = power * (1, 2, 5, 10)[np.searchsorted([1.4, 2.8, 7], wanted / power)]
    first, last = math.floor(low / width + 1e-7), math.ceil(high / width - 1e-7)
    if first * width > low + 1e-10 * width:
        first -= 1
    if last * width < high - 1e-10 * width:
        last += 1
    return np.arange(min(first, last - 1), last + 1, dtype=np.float64) * width


def _short(number: float) -> str:
    """Three significant digits, but all of the whole part."""
    text = f"{number:.0f}" if 100 <= abs(number) < 1e7 else f"{number:.3g}"
    return text.replace("-", "\N{MINUS SIGN}")
