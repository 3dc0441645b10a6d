"""The figure of the evidence for each number of clusters."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rbase_py.semantics.graphics import CLASS_COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

_LINES = {"score": "Score", "stability": "Stability", "gap": "Gap"}
_CONSENSUS_LINES = {"pac": "PAC", "delta_area": "Delta area"}


def draw_evidence(
    figure: SubFigure, evidence: pd.DataFrame, cdf: pd.DataFrame, chosen: int
) -> None:
    """Draw what decided the number, above the plots of consensus clustering (Monti et al. 2003)."""
    top, middle, bottom = figure.subplots(3)
    top.errorbar(evidence.index, evidence.gap, evidence.gap_sd, fmt="none", color=CLASS_COLOURS[2])
    figure.suptitle(f"{chosen} clusters score best" if chosen > 1 else "No evidence of clusters")
    _draw_by_count(top, evidence, _LINES, CLASS_COLOURS, chosen)
    _draw_by_count(middle, evidence, _CONSENSUS_LINES, CLASS_COLOURS[3:], chosen)
    _draw_distributions(bottom, cdf, chosen)
    for ax in top, middle, bottom:
        ax.spines[["top", "right"]].set_visible(False)


def _draw_by_count(
    ax: Axes, evidence: pd.DataFrame, names: dict[str, str], colours: tuple[str, ...], chosen: int
) -> None:
    from matplotlib.ticker import MaxNLocator

    ax.axvline(chosen, color="0.85", linewidth=6, zorder=0)
    for (column, name), colour, marker in zip(names.items(), colours, "os^", strict=False):
        ax.plot(evidence[column], color=colour, marker=marker, markersize=4, label=name)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, columnspacing=1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("Number of clusters")


def _draw_distributions(ax: Axes, cdf: pd.DataFrame, chosen: int) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize
    from matplotlib.ticker import MaxNLocator

    key = ScalarMappable(Normalize(1.5, cdf.index.max() + 0.5), "viridis")
    for k, colour in zip(cdf.index, key.to_rgba(np.array(cdf.index)), strict=True):
        ax.plot(cdf.loc[k], drawstyle="steps-post", color=colour, linewidth=3 if k == chosen else 1)
    ax.set(xlabel="Share of chains that join a pair", ylabel="CDF", xlim=(0, 1), ylim=(0, 1.02))
    ticks = MaxNLocator(5, integer=True, min_n_ticks=1)
    ax.figure.colorbar(
        key, cax=ax.inset_axes((1.04, 0, 0.04, 1)), label="Number of clusters", ticks=ticks
    )
