"""The one testing path: applying a model to new samples."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lps_py._api.steps.inputs import as_cut, find_rows, transposed_hint
from lps_py._api.steps.prepare import SharedArguments, prepare
from lps_py._api.steps.read_model import read_labels, read_meansds, read_signature
from lps_py._api.steps.training import require_usable
from lps_py._kernels.calls import REF, TEST, call_columns, distances, with_spread
from lps_py._kernels.scores import Family, Signature, group_meansds
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix, as_matrix
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import by_name, is_named
from rbase_py.semantics.record import get_field
from rbase_py.semantics.session import r_session, warn_of_quirk

_FAR = 6
"""A sample this many sds from both groups is unlike the training samples."""
_ADVICE = "Train again on the shared features, or use omiclass.{}Classifier, which allows for that."


def classify(
    family: Family, model: Any, name: str, newdat: Any, how: SharedArguments, refit: bool = False
) -> pd.DataFrame:
    """Score and call new samples with `model`, which the caller knows as `name`.

    `refit` gives the rules of `PStesting`: the two normals come from the batch's own scores, and
    a score of 0 counts for the test group.
    """
    pars = get_field(model, f"{family}_pars", name)
    labels = read_labels(model, family, name)
    cut = as_cut(how.classProbCut)
    data = as_matrix(newdat, "newdat", convert=False)
    where = f"{name}.{family}_pars"
    signature, names = read_signature(pars, family, data.rows, where)
    if (trained_on := model.get("trained_on")) is not None:
        _compare_with_training(data, trained_on)
        if len(trained_on["unseen"]):
            seen = ~names.isin(trained_on["unseen"])
            weights, traits = signature.weights[seen], signature.traits[seen]
            signature, names = signature._replace(weights=weights, traits=traits), names[seen]
    require_usable(signature, names, where)
    rows = find_rows(names, data, "newdat", exact=False)
    if len(absent := names[rows < 0]):
        raise ValueError(
            f"newdat lacks {len(absent)} of the model's {len(names)} features ({a_few(absent)}), "
            f"and scores are not rescaled for absent ones. {_ADVICE.format(family)}"
            f"{transposed_hint(absent, data)}"
        )
    used = _follow_training(how, trained_on)
    values = prepare(data, rows, used, "newdat")
    _warn_of_empty(data, rows, values, signature, names)
    scores = signature.score(values)
    meansds = _split_at_zero(scores) if refit else read_meansds(pars, family, where)
    if family == "PS" and not refit:
        meansds = _spread_for_strays(scores, meansds)
    far = distances(scores, meansds).min(axis=0) > _FAR
    if family == "PRPS":  # Its terms level off, so a distant sample can have an ordinary score.
        far |= signature.is_outside(values, _FAR)
    _warn_of_far(far, family, data.columns)
    columns = call_columns(family, scores, meansds, labels, cut, zero_is_test=refit)
    table = pd.DataFrame(columns, index=data.columns)
    # Whether it was the model that asked for standardising. `assert_matches_r` hints at it too.
    followed = how.standardization is None and used.standardization
    if followed:
        warn_of_quirk("PRPS-39", "newdat is standardised as in training; R does so only if told.")
    table.attrs = {"model": type(model).__name__, "standardized": followed}
    return table


def _compare_with_training(data: Matrix, trained_on: Mapping[str, Any]) -> None:
    """Keep positions from passing for numeric gene ids."""
    before, now = trained_on["features"], data.rows
    by_position = not is_named(before) and not is_named(now) and len(before) == len(now)
    if not (by_name(before, now) or by_position):
        rows = [
            f"rows named {a_few(names)}" if is_named(names) else f"{len(names)} rows without names"
            for names in (now, before)
        ]
        raise ValueError(
            f"newdat has {rows[0]}, but the model was trained on {rows[1]}; give both the same "
            f"feature names, or the same rows in the same order.{transposed_hint(before, data)}"
        )


def _follow_training(how: SharedArguments, trained_on: Mapping[str, Any] | None) -> SharedArguments:
    """Standardise as training did, unless the caller says otherwise or asks for R's default."""
    if how.standardization is None:
        trained = trained_on is not None and trained_on["standardized"]
        return how._replace(standardization=trained and r_session() is None)
    if trained_on and bool(how.standardization) != trained_on["standardized"]:
        warn(
            f"The model was trained with standardization={trained_on['standardized']}, but is "
            f"applied with {bool(how.standardization)}. Unless you have scaled one of the two "
            "batches yourself, the calls are meaningless; leave the argument out to follow the "
            "model."
        )
    return how


def _warn_of_empty(
    data: Matrix, rows: Ints, prepared: Floats, signature: Signature, names: pd.Index
) -> None:
    """Warn of features that no new sample has, or that standardising has left without values."""
    empty = signature.usable() & (signature.weights != 0)
    empty &= np.isnan(prepared[:, 0]) | np.isnan(data.values[rows, 0])
    empty[empty] = np.isnan(prepared[empty] + data.values[rows[empty]]).all(axis=1)
    if empty.any():
        warn(
            f"{empty.sum()} of the model's {len(names)} features ({a_few(names[empty])}) are empty "
            "in all samples of newdat, or constant and standardised. That shifts every score, and "
            f"calls may be wrong. {_ADVICE.format(signature.family)}"
        )


def _warn_of_far(far: Bools, family: Family, samples: pd.Index) -> None:
    if far.any():
        warn(
            f"{far.sum()} of {len(far)} samples ({a_few(samples[far])}) lie over {_FAR} sds from "
            "both groups, so do not trust their calls. Either newdat is not on the scale of the "
            "training data (is one of them logged?), or the training groups were too small to show "
            f"their spread. omiclass.{family}Classifier allows for both."
        )


def _spread_for_strays(scores: Floats, meansds: Floats) -> Floats:
    """Keep a score of 0.98 from going to the low group because all high scores were exactly 1."""
    side = np.where(scores < 0, REF, TEST)
    stray = (meansds[2 + side] == 0) & (scores != meansds[side])
    return np.where(stray, with_spread(meansds)[:, None], meansds[:, None])


def _split_at_zero(scores: Floats) -> Floats:
    meansds = group_meansds(scores, scores >= 0, scores < 0)
    if np.isnan(meansds).any():
        warn(
            "Every sample is UNCLASS: PStesting fits a normal to the batch's scores on each side "
            "of 0, and one side has fewer than two. PS_class0 gives the side of each score."
        )
    return meansds
