"""The class means of spectra, with the discriminating peaks marked."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omiclass.core.axis import Axis
from omiclass.estimators.ppc.peaks import PeakSites
from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.arrays import Floats
from rbase_py.semantics.graphics import colours, literal, new_figure

_LABEL_WIDTH = 0.022  # As a share of the axis.


def plot_peaks(
    sites: PeakSites, spectra: Floats, axis: Axis, labels: np.ndarray, top: int
) -> Figure:
    """One trace for each class, one above the other, and one panel for each batch."""
    finder, classes = sites.finder, np.unique(labels)
    batches, strongest = finder.batches or [""], sites.needed[: as_count(top, "top", 0)]
    figure = new_figure(10, len(batches) * (1.6 + 0.75 * min(len(classes), 12)))
    for code, ax in enumerate(figure.subplots(len(batches), squeeze=False)[:, 0]):
        mz, values = axis.mz[axis.batch == code], spectra[:, axis.batch == code]
        if finder.preprocessing is not None:
            step = finder.preprocessing[code]
            mz, values = step.mz, step.apply(mz, values).values
        means = np.array([np.nan_to_num(values[labels == name]).mean(axis=0) for name in classes])
        _draw_means(ax, mz, means, is_table=finder.mz is None)
        ax.set_yticks(-np.arange(len(classes)), [literal(str(name)) for name in classes])
        _mark(ax, np.sort(sites.site_mz[strongest[sites.site_batch[strongest] == code]]))
        ax.set_xlabel(literal(f"m/z, batch {batches[code]}") if batches[code] else "m/z")
        ax.set_ylabel("Mean intensity, preprocessed" if finder.preprocessing else "Mean intensity")
    return figure


def _draw_means(ax: Axes, mz: Floats, means: Floats, is_table: bool) -> None:
    order, palette = mz.argsort(), colours(None, len(means))
    for row, mean in enumerate(0.95 * means[:, order] / (means.max() or 1)):
        if is_table:
            ax.vlines(mz[order], -row, mean - row, color=palette[row], linewidth=0.7)
        else:
            ax.plot(mz[order], mean - row, color=palette[row], linewidth=0.7)
    ax.margins(x=0.01, y=0.02)
    ax.spines[["top", "right"]].set_visible(False)


def _mark(ax: Axes, peaks: Floats) -> None:
    """A line at each of the ascending `peaks`, with labels that make room for each other."""
    low, high = ax.get_xlim()
    room = _LABEL_WIDTH * (high - low) * np.arange(len(peaks))
    rightwards = np.maximum.accumulate(peaks - room)
    leftwards = np.minimum.accumulate((peaks - room)[::-1])[::-1]
    offsets = np.clip((rightwards + leftwards) / 2, low, high - room.max(initial=0))
    line, where = {"color": "0.6", "linewidth": 0.6}, ax.get_xaxis_transform()
    for peak, place in zip(peaks, offsets + room, strict=True):
        ax.axvline(peak, zorder=0, linestyle="--", **line)  # type: ignore[arg-type]
        ax.plot([peak, place], [1, 1.04], transform=where, clip_on=False, scalex=False, **line)  # type: ignore[arg-type]
        ax.text(place, 1.05, f"{peak:.1f}", transform=where, rotation=90, ha="center", size=8)
