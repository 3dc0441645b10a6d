"""The one testing path: applying a model to new samples."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lps_py._api.steps.inputs import as_cut, find_rows, transposed_hint
from lps_py._api.steps.prepare import Preparation, prepare
from lps_py._api.steps.read_model import read_labels, read_meansds, read_signature
from lps_py._api.steps.training import require_usable
from lps_py._kernels.calls import call_columns, with_spread
from lps_py._kernels.scores import Family, group_meansds
from rbase_py.arrays import Floats
from rbase_py.matrix import Matrix, as_matrix
from rbase_py.messages import a_few, warn
from rbase_py.names import by_name, is_named
from rbase_py.record import get_field


def classify(
    family: Family,
    model: Any,
    argument: str,
    newdat: Any,
    classProbCut: Any,
    how: Preparation,
    *,
    refit: bool = False,
) -> pd.DataFrame:
    """Score and call new samples with `model`, which the caller knows as `argument`.

    `refit` gives the rules of `PStesting`: the two normals come from the batch's own scores, and
    a score of 0 counts for the test group.
    """
    pars = get_field(model, f"{family}_pars", argument)
    labels = read_labels(model, family, argument)
    cut = as_cut(classProbCut)
    data = as_matrix(newdat, "newdat", convert=False)
    where = f"{argument}.{family}_pars"
    signature, names = read_signature(pars, family, data.rows, where)
    if (trained_on := model.get("trained_on")) is not None:
        _compare_with_training(data, how, trained_on)
        if len(trained_on["unseen"]):
            seen = ~names.isin(trained_on["unseen"])
            weights, traits = signature.weights[seen], signature.traits[seen]
            signature, names = signature._replace(weights=weights, traits=traits), names[seen]
    require_usable(signature, names, where)
    rows = find_rows(names, data, "newdat")
    if len(absent := names[rows < 0]):
        raise ValueError(
            f"newdat lacks {len(absent)} of the model's {len(names)} features ({a_few(absent)}), "
            "and scores are not rescaled for absent ones. Train again on the shared features, or "
            f"add these as empty rows to get R's numbers.{transposed_hint(absent, data)}"
        )
    scores = signature.score(prepare(data, rows, how, "newdat"))
    meansds = _split_at_zero(scores) if refit else read_meansds(pars, family, where)
    if family == "PS" and not refit:
        meansds = _spread_for_strays(scores, meansds)
    columns = call_columns(family, scores, meansds, labels, cut, zero_is_test=refit)
    return pd.DataFrame(columns, index=data.columns)


def _compare_with_training(data: Matrix, how: Preparation, trained_on: Mapping[str, Any]) -> None:
    """Keep positions from passing for numeric gene ids, and raw values for standardised ones."""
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
    if trained_on["standardized"] and np.array_equal(how.standardization, False):
        warn(
            "The model was trained on standardised data, but standardization is False. Set it to "
            "True unless you have scaled newdat yourself; raw values get meaningless calls."
        )


def _spread_for_strays(scores: Floats, meansds: Floats) -> Floats:
    """Keep a score of 0.98 from going to the low group because all high scores were exactly 1."""
    side = (scores < 0).astype(np.intp)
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
