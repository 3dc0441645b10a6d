"""Variable importance in projection."""

from typing import Any

import pandas as pd

from mpda_py._pls import importance
from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.matrix import as_matrix
from rbase_py.semantics.record import get_field


def vipCriterion(pls_model: Any, dim: int = 1) -> pd.Series:
    """Rate each variable by its weights in the first dimensions of a PLS model.

    A dimension counts by how much of the response it explains. The squared values average 1,
    so variables below 1 are commonly taken to be unimportant.

    Parameters
    ----------
    pls_model : PLSModel
        The `PLS` field of a `pda` model, or a mapping with `loading_weights`, `scores` and
        `Yloadings`.
    dim : int, default 1
        The number of dimensions.

    Returns
    -------
    Series of shape (n_variables,)

    Examples
    --------
    >>> from mpda_py import pda
    >>> model = pda(list("aabb"), [[1, 5, 0], [2, 4, 0], [5, 1, 0], [6, 2, 0]])
    >>> vipCriterion(model.PLS).round(2).tolist()
    [1.39, 1.04, 0.0]
    """
    weights, scores, q = (
        as_matrix(get_field(pls_model, name, "pls_model"), f"pls_model.{name}", vector)
        for name, vector in _FIELDS.items()
    )
    if len(q.rows) > 1:
        raise ValueError(f"pls_model has {len(q.rows)} responses; give a model with one.")
    dim = as_count(dim, "dim", high=min(len(field.columns) for field in (weights, scores, q)))
    explained = ((q.values[:, :dim] * scores.values[:, :dim]) ** 2).sum(axis=0)
    if not explained.sum() > 0:
        raise ValueError(f"pls_model explains nothing in {dim} dimension(s); give a fitted model.")
    return pd.Series(importance(weights.values[:, :dim].T, explained), weights.rows, name="VIP")


_FIELDS: dict[str, Any] = {"loading_weights": "column", "scores": "column", "Yloadings": "row"}
