"""The one self-training path of PRPS and PS."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from lps_py._api.records import TrainingData
from lps_py._api.steps.inputs import as_cut
from lps_py._api.steps.pages import as_breaks, as_path, draw_histogram, new_page, write_pdf
from lps_py._api.steps.prepare import SharedArguments, standardize
from lps_py._api.steps.training import check_usable, take_weights
from lps_py._kernels.calls import NEITHER, REF, TEST, Labels, call_columns, name_calls
from lps_py._kernels.mixture import Normals, two_normals
from lps_py._kernels.scores import Family, Signature, fit_signature, group_meansds
from lps_py._kernels.stable_groups import Split, degrees_of_freedom, split_at, stable_groups
from rbase_py.plumbing.arguments import as_number
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.matrix import as_matrix
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.semantics.session import warn_of_quirk
from rbase_py.semantics.sums import mean_sd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_RATIOS = 1001  # A step of 0.001 over the whole range.


class SelfFit(NamedTuple):
    """What both kinds of model are made of."""

    weights: pd.DataFrame
    signature: Signature
    meansds: Floats
    table: pd.DataFrame
    trained_on: TrainingData
    swapped: bool
    """Whether PRPS took the mixture's class 1 for the high group."""


def self_train(
    family: Family, newdat: Any, given: Any, labels: Labels, search: Any, how: SharedArguments
) -> SelfFit:
    """Find the stable groups with the `given` weights, train on them, and call every sample."""
    ratioRange, stepby, plotName, breaks = search
    ratios = ratio_grid(ratioRange, stepby)
    path, breaks, cut = as_path(plotName), as_breaks(breaks), as_cut(how.classProbCut)
    data = as_matrix(newdat, "newdat")
    listed, found, values = take_weights(given, data, how, "newdat")
    used = listed[found]
    weights = used.to_numpy()[:, 0]

    # An empty sample must not count towards the ratios of the others.
    seen = ~np.isnan(values).all(axis=0)
    splits, swapped = _search(family, values if seen.all() else values[:, seen], weights, ratios)
    low, high = np.zeros((2, values.shape[1]), dtype=np.bool_)
    low[seen], high[seen] = stable_groups(splits)
    if min(low.sum(), high.sum()) < 2:
        raise ValueError(
            f"The stable groups have {high.sum()} and {low.sum()} samples, but each needs two. "
            "Try a narrower ratioRange, such as (0.15, 0.85) or (0.4, 0.6); if that fails too, "
            "these weights find no two groups in newdat."
        )
    if swapped:
        low, high = high, low

    signature = fit_signature(family, values, weights, high, low)
    if how.r_quirks:
        for column, group in enumerate((high, low)):
            signature.traits[np.isnan(values[:, group]).any(axis=1), column::2] = np.nan
    elif family == "PRPS" and np.isnan(values[signature.usable()][:, high | low]).any():
        warn_of_quirk("PRPS-7", "Stable samples have gaps, and R drops those features altogether.")
    check_usable(signature, used.index, "newdat")
    scores = signature.score(values)
    if family == "PRPS":
        meansds = group_meansds(scores, high, low)
    else:
        meansds = group_meansds(scores, scores >= 0, scores < 0)
        high_mean, low_mean = group_meansds(scores, high, low)[:2]
        if high_mean <= low_mean:
            low, high = high, low
    if np.isnan(meansds).any():
        warn("Every sample is UNCLASS, as the high or the low group has fewer than two scores.")

    columns = call_columns(family, scores, meansds, labels, cut, zero_is_test=False)
    columns["stable_class"] = name_calls(np.where(high, TEST, np.where(low, REF, NEITHER)), labels)
    renamed = {f"{family}_prob_test": f"{family}_prob1", f"{family}_prob_ref": f"{family}_prob2"}
    table = pd.DataFrame({renamed.get(k, k): v for k, v in columns.items()}, index=data.columns)
    if path is not None:
        write_pdf(path, _histograms(f"{family} score", splits, scores, breaks))
    trained_on = TrainingData(data.rows, bool(how.standardization))
    return SelfFit(used, signature, meansds, table, trained_on, swapped)


def ratio_grid(ratioRange: Any, stepby: Any) -> Floats:
    """The ratios to try, with the rounding of R's `seq`, which decides the degrees of freedom."""
    if np.shape(ratioRange) != (2,):
        raise ValueError(f"ratioRange is {ratioRange!r}; give two ratios, such as (0.15, 0.85).")
    low, high = (as_number(end, "an end of ratioRange", 0, 1) for end in ratioRange)
    if low > high:
        raise ValueError(f"ratioRange is ({low:g}, {high:g}); give the smaller ratio first.")
    step = as_number(stepby, "stepby", 0, ends=False)
    steps = (high - low) / step + 1e-10
    if steps >= _MOST_RATIOS:
        raise ValueError(f"stepby is {step:g}, which gives over {_MOST_RATIOS} ratios; raise it.")
    return np.minimum(low + np.arange(int(steps) + 1) * step, high)


def _search(
    family: Family, values: Floats, weights: Floats, ratios: Floats
) -> tuple[list[Split], bool]:
    """The splits at the usable ratios, and whether PRPS's class 1 scores higher than class 2."""
    n = values.shape[1]
    if n < 4:
        raise ValueError(
            f"newdat has {n} sample(s) with a usable value of the weighted features; "
            "self-training needs at least 4, and features that vary."
        )
    if family == "PRPS":
        ratios = _with_two_a_side(ratios, n)
    else:
        # R standardises once more here. That moves only last bits, but where a quantile falls
        # within rounding of a value, they decide its side.
        values = standardize(values, *mean_sd(values))
    runs, negated = np.tile(ratios, 2), np.repeat([False, True], len(ratios))
    if family == "PRPS":  # One more run tells which class scores higher.
        runs, negated = np.append(runs, np.median(ratios)), np.append(negated, False)
    splits = split_at(family, values, weights, runs, negated)
    middle = splits.pop().fit if family == "PRPS" else None

    usable = [split for split in splits if split.classes.any()]
    if not usable:
        raise ValueError(
            "The samples' scores do not vary at any ratio, as the weighted features of newdat are "
            "constant or mostly tied; use other features, or a larger unit if the values are tiny."
        )
    if flat := sorted({split.ratio for split in splits if not split.classes.any()}):
        warn(f"Skipped {len(flat)} ratio(s) at which the scores do not vary: {_some(flat)}.")
    return usable, middle is not None and middle.means[1] <= middle.means[0]


def _with_two_a_side(ratios: Floats, n: int) -> Floats:
    kept: Bools = np.array([min(degrees_of_freedom(ratio, n)) >= 1 for ratio in ratios])
    cause = f"fewer than two of the {n} samples on one side"
    if not kept.any():
        raise ValueError(f"Every ratio of ratioRange leaves {cause}; move it nearer to 0.5.")
    if not kept.all():
        warn(f"Skipped {(~kept).sum()} ratio(s) that leave {cause}: {_some(ratios[~kept])}.")
    return ratios[kept]


def _some(ratios: Any) -> str:
    return a_few(f"{ratio:g}" for ratio in ratios).replace("'", "")


def _histograms(name: str, splits: list[Split], final: Floats, breaks: Any) -> Iterator[Figure]:
    def page(scores: Floats, fit: Normals | None, title: str) -> Figure:
        ax = new_page(for_file=True)
        # Fitting the margins would draw each of the many pages twice.
        ax.figure.figure.set_layout_engine(None)
        ax.set_position((0.19, 0.11, 0.77, 0.81))
        draw_histogram(ax, scores, fit, breaks, name, title)
        return ax.figure.figure

    for ratio, negated, scores, fit, classes in splits:
        title = f"{name} at ratio {ratio:g}{', weights negated' if negated else ''}"
        yield page(scores[classes > 0], fit, title)
    final = final[~np.isnan(final)]
    yield page(final, two_normals(final[None])[0], f"Final {name}")
