"""A sample's score for a class: a summary of its correlations with the class's members."""

import math
import statistics
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from rbase_py.plumbing.arguments import as_choice, as_number
from rbase_py.plumbing.arrays import BULK, Floats, Ints, blocks
from rbase_py.semantics.quantile import quantile
from rbase_py.semantics.sums import exact_mean

Summary = str | Callable[..., Any]

# The functions that have a vectorised form here, by R's name for them.
_KNOWN: dict[str, tuple[Callable[..., Any], ...]] = {
    "mean": (np.mean, np.nanmean, statistics.mean, statistics.fmean),
    "median": (np.median, np.nanmedian, statistics.median),
    "max": (np.max, np.amax, np.nanmax, max),
    "min": (np.min, np.amin, np.nanmin, min),
    "sum": (np.sum, np.nansum, math.fsum, sum),
}
_NEAR_TIE = 1e-11
"""Scores this close may differ by the rounding of their sums alone."""


def read_summary(func: Summary, options: dict[str, Any]) -> Summary:
    """The name of a vectorised summary, or else a function of the values alone."""
    if callable(func):
        name = next((name for name, forms in _KNOWN.items() if func in forms), None)
    else:
        name = as_choice(func, _KNOWN, "func")
    if name == "mean" and set(options) == {"trim"}:
        return partial(_trimmed_mean, trim=as_number(options["trim"], "trim", 0))
    if name and not options:
        return name
    return partial(func if callable(func) else _KNOWN[func][0], **options)


def summarise(correlations: Floats, codes: Ints, n_classes: int, summary: Summary) -> Floats:
    """Score samples x classes, skipping NaN and code -1. A class without values scores NaN."""
    members = [np.flatnonzero(codes == code) for code in range(n_classes)]
    scores = np.full((len(correlations), n_classes), np.nan)
    for rows in blocks(len(correlations), len(codes), BULK):
        for code, columns in enumerate(members):
            if len(columns):
                scores[rows, code] = _summarise_rows(correlations[rows].take(columns, 1), summary)
    if summary in ("mean", "sum"):
        _settle_ties(scores, correlations, members, exact_mean if summary == "mean" else math.fsum)
    return scores


def _settle_ties(
    scores: Floats, correlations: Floats, members: list[Ints], exact: Callable[..., float]
) -> None:
    """Redo near-winners without rounding, so that the order of addition cannot pick the class."""
    best = np.fmax.reduce(scores, axis=1, keepdims=True)
    close = scores >= best - _NEAR_TIE * np.maximum(1, np.abs(best))
    for row, code in np.argwhere(close & (close.sum(axis=1, keepdims=True) > 1)):
        values = correlations[row, members[code]]
        scores[row, code] = exact(values[~np.isnan(values)].tolist())


def _summarise_rows(block: Floats, summary: Summary) -> Floats:
    if callable(summary):
        return np.array([_call(summary, row[~np.isnan(row)]) for row in block])
    if summary == "median":
        return quantile(block, 0.5)[:, 0]
    if summary in ("mean", "sum"):
        seen = ~np.isnan(block)
        totals = np.where(seen.any(axis=1), block.sum(axis=1, where=seen), np.nan)
        return totals / seen.sum(axis=1) if summary == "mean" else totals
    return (np.fmax if summary == "max" else np.fmin).reduce(block, axis=1)


def _call(func: Callable[..., Any], values: Floats) -> float:
    if len(values) == 0:
        return np.nan
    score = func(values)
    number = score.item() if getattr(score, "size", None) == 1 else score
    if not isinstance(number, Real):
        raise TypeError(f"func returned {score!r}; it must return one number.")
    return float(number)


def _trimmed_mean(values: Floats, trim: float) -> float:
    cut = min(int(len(values) * trim), (len(values) - 1) // 2)
    return exact_mean(np.sort(values)[cut : len(values) - cut].tolist())
