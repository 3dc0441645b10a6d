"""The one training path of LPS, PRPS and PS."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lps_py._api.records import (
    LPSModel,
    LPSParameters,
    PRPSModel,
    PRPSParameters,
    PSModel,
    PSParameters,
    TrainingData,
)
from lps_py._api.steps.class_compare import compare_classes
from lps_py._api.steps.inputs import (
    as_criteria,
    as_cut,
    as_groups,
    as_names,
    as_weights,
    require_unique,
    shared_rows,
)
from lps_py._api.steps.prepare import SharedArguments, prepare
from lps_py._kernels.calls import call_columns
from lps_py._kernels.mann_whitney import misplaced_rank_biserial
from lps_py._kernels.scores import Family, Signature, fit_signature, group_meansds
from lps_py._kernels.select import R_VERSIONS, STATISTIC_NAMES, select
from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.matrix import Matrix, as_matrix
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.semantics.session import warn_of_quirk

TRAITSMEANSDS = ("testmean", "refmean", "testsd", "refsd")
TRAITS = ("meanOfGroupMeans", "refGroupMean", "testGroupMean")
_MODELS: dict[str, Any] = {"LPS": LPSModel, "PRPS": PRPSModel, "PS": PSModel}


class FeatureSearch(NamedTuple):
    """The arguments that choose and weight features, as the caller gave them."""

    selectedTraits: Any
    topN: Any
    FDRcut: Any
    weightMethod: Any
    r_version: Any


def train(
    family: Family, trainDat: Any, groupInfo: Any, refGroup: Any, weights: Any, how: SharedArguments
) -> Any:
    """The family's model. `weights` are the caller's, or a `FeatureSearch` for them."""
    data = as_matrix(trainDat, "trainDat")
    is_test, labels = as_groups(groupInfo, refGroup, data)
    cut = as_cut(how.classProbCut)
    if isinstance(weights, FeatureSearch):
        table, values = _search(data, is_test, weights, how)
    else:
        listed, found, values = take_weights(weights, data, how, "trainDat")
        table = listed[found]
    signature = fit_signature(family, values, table.to_numpy()[:, 0], is_test, ~is_test)
    check_usable(signature, table.index, "trainDat")
    scores = signature.score(values)
    meansds = group_meansds(scores, is_test, ~is_test)
    _require_two_scores(meansds, labels)
    # PS calls rest on the sign of the score, so the test group must score higher (PRPS-2).
    if family == "PS" and meansds[0] < meansds[1] and not how.r_quirks:
        table.iloc[:, 0], scores, meansds = -signature.weights, -scores, meansds * [-1, -1, 1, 1]
        cause = f"The weights scored the test group {labels[0]!r} lower, and so were negated."
        warn_of_quirk("PRPS-2", cause)
    columns = call_columns(family, scores, meansds, labels, cut, zero_is_test=family == "PS")
    truth = {f"{family}_score": scores, "true_class": np.where(is_test, *labels).astype(object)}
    samples = pd.DataFrame(truth | columns, index=data.columns)
    agreement = compare_classes(columns[f"{family}_class"], is_test, labels, f"{family}_class")
    unseen = ()
    if family == "LPS" and not isinstance(weights, FeatureSearch):
        # R keeps absent features listed here.
        table, unseen = listed, tuple(listed.index[~found])
    trained_on = TrainingData(data.rows, bool(how.standardization), unseen)
    pars = _parameters(signature, meansds, table)
    return _MODELS[family](pars, samples, *agreement, labels, trained_on)


def require_usable(signature: Signature, names: pd.Index, argument: str) -> None:
    """Refuse a signature in which no feature can add to a score."""
    if not signature.usable().any():
        raise ValueError(
            f"Every feature ({a_few(names)}) has {_why_idle(signature)} of {argument}, so nothing "
            "can be scored; use other features, or a smaller unit if the values are tiny."
        )


def check_usable(signature: Signature, names: pd.Index, argument: str) -> None:
    """As `require_usable`, with a warning if only some features can add nothing."""
    require_usable(signature, names, argument)
    if len(idle := names[~signature.usable()]):
        cause = _why_idle(signature)
        warn(f"{len(idle)} feature(s) add nothing to the score, having {cause}: {a_few(idle)}.")


def _require_two_scores(meansds: Floats, labels: tuple[str, str]) -> None:
    for label, sd in zip(labels, meansds[2:], strict=True):
        if np.isnan(sd):
            raise ValueError(
                f"Fewer than two samples of group {label!r} have a score, as trainDat has no "
                "usable value for the others; use more features or samples."
            )


def _why_idle(signature: Signature) -> str:
    if signature.family == "PRPS":
        return "an sd that is undefined or below 1e-4 in a group"
    return "no usable value in a group"


def _search(
    data: Matrix, is_test: Bools, search: FeatureSearch, how: SharedArguments
) -> tuple[pd.DataFrame, Floats]:
    """The table of the chosen features, and their prepared values."""
    names = "weightMethod", "topN", "FDRcut"
    criteria = as_criteria(search.weightMethod, search.topN, search.FDRcut, names)
    criteria = criteria._replace(r_version=as_choice(search.r_version, R_VERSIONS, "r_version"))
    rows = np.arange(len(data.rows))
    if search.selectedTraits is None:
        values = prepare(data, None, how, "trainDat")
    else:
        traits = search.selectedTraits
        wanted = pd.Index(list(traits) if pd.api.types.is_list_like(traits) else [traits])
        rows = shared_rows(wanted, "selectedTraits", data, "trainDat")
        rows = pd.unique(rows[rows >= 0])
        values = prepare(data, rows, how, "trainDat")
    chosen = select(values, is_test, criteria, how.r_quirks)
    untested = data.rows[rows[chosen.untested]]
    cause = f"too few values or too little variation for {criteria.method}"
    if len(untested) == len(rows):
        raise ValueError(f"Every feature of trainDat ({a_few(untested)}) has {cause}.")
    if not len(chosen.rows):
        raise ValueError(f"No feature has an FDR of at most FDRcut, {search.FDRcut}; raise it.")
    require_unique(rows[chosen.rows], data, "trainDat")
    if len(untested):
        warn(f"{len(untested)} feature(s) were dropped, having {cause}: {a_few(untested)}.")
    values = values[chosen.rows]
    if how.r_quirks and criteria.method == "MannWhitneyU":
        chosen.table[:, 0] = misplaced_rank_biserial(values, is_test)
    elif criteria.method == "MannWhitneyU" and np.isnan(values).any():
        warn_of_quirk("PRPS-1", "Some features have gaps, for which R's weights are wrong.")
    columns = [STATISTIC_NAMES[criteria.method], "pValue", "FDR"]
    return pd.DataFrame(chosen.table, as_names(data.rows[rows[chosen.rows]]), columns), values


def take_weights(
    given: Any, data: Matrix, how: SharedArguments, argument: str
) -> tuple[pd.DataFrame, Bools, Floats]:
    """The table of the caller's weights, which of them the data has, and their prepared values."""
    weights, names = as_weights(given, data.rows, "weights")
    rows = shared_rows(names, "weights", data, argument)
    found = rows >= 0
    if not weights[found].any():
        raise ValueError(
            f"{argument} has only the features whose weight is 0 ({a_few(names[found])}); "
            "use the same names in both."
        )
    values = prepare(data, rows[found], how, argument)
    return pd.DataFrame({"weights": weights}, names), found, values


def _parameters(signature: Signature, figures: Floats, weights: pd.DataFrame) -> LPSParameters:
    family, _, traits, dfs = signature
    meansds = pd.Series(figures, meansds_names(family))
    if family == "PRPS":
        table = pd.DataFrame(traits, weights.index, list(TRAITSMEANSDS))
        return PRPSParameters(weights, meansds, table, np.array(dfs))
    if family == "PS":
        return PSParameters(weights, meansds, pd.DataFrame(traits, weights.index, list(TRAITS)))
    return LPSParameters(weights, meansds)


def meansds_names(family: str, groups: tuple[str, str] = ("test", "ref")) -> list[str]:
    """R's names for the four numbers, such as "testLPSmean"."""
    return [f"{group}{family}{figure}" for figure in ("mean", "sd") for group in groups]
