"""Figures of one call and of a model's signature."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, FigureBase
from matplotlib.patches import Patch

from lps_py._for_omiclass import UNCLASS
from omiclass.core.samples import Samples
from omiclass.estimators.base import Classifier
from omiclass.estimators.pipeline.fitted import BlockScores
from omiclass.estimators.summary import digests, rounded, strongest_parts
from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.names import match
from rbase_py.semantics.factor import align_samples
from rbase_py.semantics.graphics import (
    colours,
    decorate,
    literal,
    literal_legend,
    new_figure,
    shorten,
)

_MOST_NAMED = 60
_GREY = "#d9d9d9"


def plot_call(
    model: Classifier, X: Any, sample: Any = None, *, top: int = 8, figure: FigureBase | None = None
) -> Figure:
    """Show why one sample got its call, and where it lies among held-out training samples.

    Parameters
    ----------
    model : a fitted classifier of omiclass
    X : container of shape (n_samples, n_features)
    sample : name, optional
        The row to show. By default the first.
    top : int, default 8
        The most features to show for the call, and against it.
    figure : Figure or SubFigure, optional

    Examples
    --------
    >>> from omiclass import LPSClassifier, load_golub
    >>> X, y = load_golub()
    >>> figure = plot_call(LPSClassifier().fit(X[::2], y[::2]), X, "S38")
    """
    top, samples = as_count(top, "top"), model._samples(X)
    row = 0 if sample is None else match(pd.Index([sample]), samples.rows)[0]
    if row < 0:
        raise ValueError(f"There is no sample {sample!r}; the samples are {a_few(samples.rows)}.")
    at = slice(row, row + 1)  # Of a file on disk, only this sample is read.
    one = replace(samples, values=samples.read(at), rows=samples.rows[at], sheet=None)
    call = model.calls(one).iloc[0]
    log_odds = model._answer(one, lambda scored: scored.log_odds, allow_empty=True).values[0]
    pair = np.argsort(-log_odds, kind="stable")[:2]
    names = [shorten(name) for name in model.classes_[pair]]
    tints = [colours(None, len(model.classes_))[code] for code in pair]

    figure = new_figure(10, 1.9 + 0.4 * top) if figure is None else figure
    title = f"{shorten(call.name)}: {shorten(call['class'])}"
    if (chance := call.get(f"prob_{call['class']}")) is not None:
        title += ", probability above 0.99" if chance > 0.99 else f", probability {chance:.2f}"
    figure.suptitle(literal(title + (f"\n({call['note']})" if call["note"] else "")))
    if call["class"] not in model.classes_.tolist():
        return figure.figure  # type: ignore[return-value]
    calibration = model.fitted_.calibration
    axes = figure.subplots(1, 1 if calibration is None else 2, squeeze=False)[0]
    _draw_parts(axes[0], model.explain(one).iloc[0], top, names, tints)
    if calibration is not None:
        held = calibration.validation
        leads = held.log_odds[:, pair] @ [1, -1]
        groups = [leads[held.codes == code] for code in pair]
        _draw_among(axes[1], groups, log_odds[pair] @ [1, -1], shorten(call.name), names, tints)
    return figure.figure  # type: ignore[return-value]


def plot_signature(
    model: Classifier, X: Any, y: Any = None, *, top: int = 30, figure: FigureBase | None = None
) -> Figure:
    """Show the model's strongest features as a heat map, with the samples sorted by their call.

    A sample that the model was trained on shows the call that it got when it was held out, or none.
    A model that was loaded from a file no longer knows those samples, so give it only new ones. If
    `y` has as many samples of each class as training had patients, it shows no calls.

    Parameters
    ----------
    model : a fitted classifier of omiclass
    X : container of shape (n_samples, n_features)
    y : array-like of shape (n_samples,), optional
        Known classes, which may have gaps; or that column of AnnData's `obs`.
    top : int, default 30
        The number of features, shared among the classes in which they are highest.
    figure : Figure or SubFigure, optional

    Examples
    --------
    >>> from omiclass import LPSClassifier, load_golub
    >>> X, y = load_golub()
    >>> figure = plot_signature(LPSClassifier().fit(X[::2], y[::2]), X[1::2], y)
    """
    samples, fitted = model._samples(X), model.fitted_
    if y is not None:
        y = samples.sheet[y] if isinstance(y, str) and samples.sheet is not None else y
        y = np.asarray(align_samples(y, "y", samples.rows), dtype=object)
    calls, title = _fair_calls(model, samples, y)
    shown = _strongest(model, as_count(top, "top"))

    def measured(scored: BlockScores) -> Floats:
        return np.where(scored.imputed, np.nan, scored.values)[:, shown]

    values = model._answer(samples, measured, allow_empty=True).values
    if fitted.calibration is None or (centroids := fitted.calibration.centroids) is None:
        centres, sds = pd.DataFrame(values).agg(["mean", "std"]).to_numpy()
    else:
        at = centroids.features.searchsorted(shown)
        centres, sds = centroids.means[:, at].mean(axis=0), centroids.sds[at]
    codes = pd.Index(model.classes_).get_indexer(calls["class"])
    chances = calls.filter([f"prob_{name}" for name in model.classes_]).max(axis=1).fillna(0)
    bars = {title: calls["class"].to_numpy(object)} | ({} if y is None else {"Known": y})
    # The unsure calls of the first two classes meet in the middle. Samples with no call come last.
    within = np.where(codes == 1, chances, -chances)
    order = np.lexsort((pd.factorize(bars.get("Known", codes))[0], within, codes, codes < 0))

    figure = new_figure(10, 2.6 + 0.15 * len(shown)) if figure is None else figure
    heights = [3, len(bars) * 1.2, max(len(shown), 8)]
    sure, strip, heat = figure.subplots(3, sharex=True, height_ratios=heights)
    names = pd.Index([*model.classes_, *bars.get("Known", [])], dtype=object).dropna().unique()
    tints = dict(zip(names, colours(None, len(names)), strict=True))
    if (calls["class"] == UNCLASS).any():
        tints[UNCLASS] = _GREY
    sure.stairs(chances.iloc[order], np.arange(len(order) + 1) - 0.5, fill=True, color="0.55")
    sure.set(ylim=(0, 1), yticks=[0, 0.5, 1])
    sure.set_ylabel("Probability", rotation=0, ha="right", va="center", size=9)
    sure.spines[["top", "right"]].set_visible(False)
    cells = [[to_rgb(tints.get(name, "white")) for name in bar[order]] for bar in bars.values()]
    strip.imshow(cells, aspect="auto", interpolation="nearest")
    strip.set_yticks(range(len(bars)), list(bars))
    scaled = ((values - centres) / np.where(sds > 0, sds, 1))[order].T
    image = heat.imshow(scaled, "RdBu_r", aspect="auto", interpolation="nearest", vmin=-3, vmax=3)
    heat.set_facecolor(_GREY)  # Shows through the gaps.
    heat.set_yticks(range(len(shown)), map(_label, model._scored_features[shown]))
    named = calls.index[order] if len(order) <= _MOST_NAMED else []
    heat.set_xticks(range(len(named)), map(_label, named), rotation=90)
    for ax in (sure, strip, heat):
        ax.tick_params(labelsize=8, length=0)
    figure.colorbar(image, ax=heat, shrink=0.5, pad=0.02, label="Moderated z-score", extend="both")
    handles = [Patch(color=tint) for tint in tints.values()]
    options = {"loc": "outside upper center", "ncols": min(len(tints), 6), "frameon": False}
    literal_legend(figure, handles, [shorten(name) for name in tints], **options)
    return figure.figure  # type: ignore[return-value]


def _fair_calls(model: Classifier, samples: Samples, y: Any) -> tuple[pd.DataFrame, str]:
    """The calls, with held-out ones or none for training samples; and what to call them."""
    calls, names = model.calls(samples), getattr(model, "_trained_on", None)
    if names is None:  # A file holds no trace of the training samples but their number.
        if np.array_equal(pd.Series(y).value_counts().reindex(model.classes_), model.fitted_.sizes):
            return calls[:0].reindex(calls.index), "No calls: training set?"
        return calls, "Call"
    keys = digests(samples, model._layout(samples).columns)
    trained = np.array([key in names for key in keys])
    held_out = pd.DataFrame() if model.cv_calls_ is None else model.cv_calls_
    held_out = held_out[~held_out.index.duplicated(keep=False)]
    own = held_out.reindex([names[key] for key in keys if key in names], columns=calls.columns)
    calls = calls.astype(object)
    calls[trained] = own.to_numpy(object)
    return calls.infer_objects(), "Held-out call" if trained.any() else "Call"


def _strongest(model: Classifier, top: int) -> Ints:
    """Positions among the used features: each class takes its best in turn."""
    importances, calibration = model.fitted_.method.importances(), model.fitted_.calibration
    if calibration is None or (centroids := calibration.centroids) is None:
        return np.argsort(-importances, kind="stable")[:top]
    order = np.argsort(-importances[centroids.features], kind="stable")
    order, owners = centroids.features[order], centroids.means[:, order].argmax(axis=0)
    turns = pd.Series(owners).groupby(owners).cumcount().to_numpy()
    chosen = np.argsort(turns, kind="stable")[:top]
    return order[chosen[np.argsort(owners[chosen], kind="stable")]]


def _draw_parts(ax: Axes, parts: pd.Series, top: int, names: list[str], tints: list[Any]) -> None:
    shown = strongest_parts(parts, top)
    ax.barh(range(len(shown)), shown, color=[tints[0] if part > 0 else tints[1] for part in shown])
    ax.set_yticks(range(len(shown)), map(_label, shown.index), size=9)
    ax.axvline(0, color="0.2", linewidth=0.8)
    ax.set_title(f"The strongest of {np.count_nonzero(parts)} features", size=10)
    decorate(ax, xlab=f"Adds to the score of {names[0]} against {names[1]}")


def _draw_among(
    ax: Axes, groups: list[Floats], lead: float, sample: str, names: list[str], tints: list[Any]
) -> None:
    for row, (leads, tint) in enumerate(zip(groups, tints, strict=True)):
        jitter = (np.arange(len(leads)) * 0.618 % 1 - 0.5) * 0.4
        ax.plot(leads, row + jitter, "o", color=tint, alpha=0.7, markeredgewidth=0)
    ax.plot(lead, -1, "D", color="black", markersize=8)
    ax.axvline(lead, color="black", linewidth=0.8, linestyle=":")
    ax.axvline(0, color="0.2", linewidth=0.8)
    ax.set_yticks([-1, 0, 1], map(literal, [sample, *names]))
    ax.set_title("Beside held-out training samples", size=10)
    decorate(ax, xlab=f"Log-odds of {names[0]} against {names[1]}", ylim=(1.6, -1.6))


def _label(name: object) -> str:
    return literal(shorten(rounded(name)))
