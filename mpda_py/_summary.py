"""What a fitted model says: in words, in variance explained, and in variable importance."""

from typing import Any

import pandas as pd

from mpda_py._mpda import MPDAModel, require_mpda
from mpda_py._pls import importance
from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.matrix import Matrix, as_matrix
from rbase_py.semantics.record import get_field


def summary_pda(object: Any) -> str:
    """Describe a `pda` model: its classes and their sizes, its dimensions and its priors.

    Parameters
    ----------
    object : PDAModel

    Returns
    -------
    str

    Examples
    --------
    >>> from mpda_py import pda
    >>> print(summary_pda(pda(list("aaab"), [[1, 2], [2, 1], [3, 4], [6, 3]])))
    pda model of a (3 samples) and b (1 sample): 1 dimension, priors 0.75 and 0.25
    """
    models = get_field(object, "LDA", "object")
    counts, prior = models[0]["counts"], models[0]["prior"]
    classes = " and ".join(f"{level} ({_count(n, 'sample')})" for level, n in counts.items())
    priors = " and ".join(f"{share:.7g}" for share in prior)
    return f"pda model of {classes}: {_count(len(models), 'dimension')}, priors {priors}"


def summary_mpda(object: MPDAModel) -> str:
    """Describe an `mpda` model: its classes, then each pair as `summary_pda` does.

    Parameters
    ----------
    object : MPDAModel

    Returns
    -------
    str

    Examples
    --------
    >>> from mpda_py import mpda
    >>> print(summary_mpda(mpda(list("aabbcc"), [1, 2, 5, 6, 8, 9])))
    mpda model of the classes a, b, c
      pda model of a (2 samples) and b (2 samples): 1 dimension, priors 0.5 and 0.5
      pda model of a (2 samples) and c (2 samples): 1 dimension, priors 0.5 and 0.5
      pda model of b (2 samples) and c (2 samples): 1 dimension, priors 0.5 and 0.5
    """
    require_mpda(object, "object")
    heading = f"mpda model of the classes {', '.join(map(str, object.Levels))}"
    return "\n  ".join([heading, *map(summary_pda, object)])


def summary_pls(object: Any) -> pd.DataFrame:
    """Give the table of R's `summary(fit$PLS)`: the percentages of variance explained.

    Parameters
    ----------
    object : PLSModel
        The `PLS` field of a `pda` model.

    Returns
    -------
    DataFrame of shape (2, n_dimensions)
        For the variables, "X", and the class, "y.dum", by the first 1, 2, ... dimensions.

    Examples
    --------
    >>> from mpda_py import pda
    >>> X = [[1, 2, 5], [2, 1, 3], [3, 4, 4], [7, 3, 1], [6, 3, 2], [7, 6, 2], [8, 4, 6]]
    >>> summary_pls(pda(list("aaaabbb"), X).PLS).round(2)
           1 comps  2 comps
    X        67.86    90.79
    y.dum    55.21    59.15
    """
    residuals = get_field(object, "residuals", "object")
    of_x = object["Xvar"].to_numpy().cumsum() / object["Xtotvar"]
    of_y = 1 - residuals.var() / object["Yscores"].iloc[:, 0].var()
    return 100 * pd.DataFrame([of_x, of_y.to_numpy()], ["X", "y.dum"], residuals.columns)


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

    def read(name: str, vector: Any = "column") -> Matrix:
        return as_matrix(get_field(pls_model, name, "pls_model"), f"pls_model.{name}", vector)

    weights, scores, q = read("loading_weights"), read("scores"), read("Yloadings", "row")
    if len(q.rows) > 1:
        raise ValueError(f"pls_model has {len(q.rows)} responses; give a model with one.")
    dim = as_count(dim, "dim", high=min(len(field.columns) for field in (weights, scores, q)))
    explained = ((q.values[:, :dim] * scores.values[:, :dim]) ** 2).sum(axis=0)
    if not explained.sum() > 0:
        raise ValueError(f"pls_model explains nothing in {dim} dimension(s); give a fitted model.")
    return pd.Series(importance(weights.values[:, :dim].T, explained), weights.rows, name="VIP")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
