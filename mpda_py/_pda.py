"""Fit a two-class model."""

from typing import Any

import numpy as np
import pandas as pd

from mpda_py._inputs import as_max_dim, read_problem
from mpda_py._pls import Components, fit_pls, loadings_and_projection
from mpda_py._problem import Problem
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import r_function


class PLSModel(Record):
    """The PLS regression of the class, coded 0 and 1. Tables have one column per dimension.

    A dimension that the data cannot supply has zero weights and scores, and so changes nothing.

    Attributes
    ----------
    coefficients : DataFrame of shape (n_variables, ncomp)
        Of the centred variables, in the models of 1, 2, ... dimensions.
    scores, Yscores : DataFrame of shape (n_samples, ncomp)
    loadings, loading_weights : DataFrame of shape (n_variables, ncomp)
    Yloadings : DataFrame of shape (1, ncomp)
    projection : DataFrame of shape (n_variables, ncomp)
        Turns centred samples into scores.
    Xmeans : Series of shape (n_variables,)
    Ymeans : float
    fitted_values, residuals : DataFrame of shape (n_samples, ncomp)
    Xvar : Series of shape (ncomp,)
        The part of `Xtotvar` that each dimension accounts for.
    Xtotvar : float
        The sum of squares of the centred variables.
    ncomp : int
    """

    coefficients: pd.DataFrame
    scores: pd.DataFrame
    loadings: pd.DataFrame
    loading_weights: pd.DataFrame
    Yscores: pd.DataFrame
    Yloadings: pd.DataFrame
    projection: pd.DataFrame
    Xmeans: pd.Series
    Ymeans: float
    fitted_values: pd.DataFrame
    residuals: pd.DataFrame
    Xvar: pd.Series
    Xtotvar: float
    ncomp: int


class LDAModel(Record):
    """The linear discriminant of the first few scores.

    Attributes
    ----------
    prior, counts : Series of shape (2,)
    means : DataFrame of shape (2, n_dimensions)
    scaling : DataFrame of shape (n_dimensions, 1)
        Turns scores into a discriminant with a variance of 1 within classes.
    lev : Index
        The two classes.
    svd : float
        The discriminant's standard deviation between classes.
    N : int
    """

    prior: pd.Series
    counts: pd.Series
    means: pd.DataFrame
    scaling: pd.DataFrame
    lev: pd.Index
    svd: float
    N: int


class PDAModel(Record):
    """What `pda` returns.

    Attributes
    ----------
    PLS : PLSModel
    LDA : list of LDAModel
        Item k uses the first k + 1 scores.
    Response : categorical Series of shape (n_samples,)
    Selected : boolean Series over all columns of `X`, or None
    """

    PLS: PLSModel
    LDA: list[LDAModel]
    Response: pd.Series
    Selected: pd.Series | None


@r_function
def pda(
    y: Any, X: Any, prior: Any = None, max_dim: int | None = None, selected: Any = None
) -> PDAModel:
    """Fit PLS to two classes, then LDA to the first 1, 2, ... of its scores.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Two classes. They are sorted, unless `y` is categorical, and the second is coded 1.
    X : DataFrame or array of shape (n_samples, n_variables)
        Variables are centred, but not scaled.
    prior : array-like of shape (2,) or dict, optional
        Positive weights, in the order of the classes, or by name in a dict or Series. Names are
        required if that order depends on the locale. By default the classes' shares.
    max_dim : int, optional
        The number of dimensions, cut to `n_samples - 1` and `n_variables`. By default one
        less than the smaller of `n_samples` and `n_variables`.
    selected : boolean array-like of shape (n_variables,), optional
        The variables to use. A Series is matched to the columns by name.

    Returns
    -------
    PDAModel

    Examples
    --------
    >>> X = [[1, 2, 5], [2, 1, 3], [3, 4, 4], [7, 3, 1], [6, 3, 2], [7, 6, 2], [8, 4, 6]]
    >>> pda(list("aaaabbb"), X).PLS.scores.shape
    (7, 2)
    """
    max_dim = as_max_dim(max_dim)
    problem, data, mask = read_problem(y, X, prior, selected)
    count = problem.dimensions(max_dim or max(1, min(problem.data.values.shape) - 1))
    return fit_model(problem, count, data.rows, data.columns, mask)


def fit_model(
    problem: Problem, count: int, samples: pd.Index, variables: pd.Index, mask: Bools | None
) -> PDAModel:
    """Fit `count` dimensions and label the result. `mask` marks the problem's `variables`."""
    fit = fit_pls(problem.data, problem.second, count)
    response = pd.Series(problem.labels.categorical(), index=samples)
    response.attrs["ambiguous_order"] = problem.labels.ambiguous  # For a `prior` in `predict_pda`.
    used = variables if mask is None else variables[mask]
    pls = _pls_model(problem, fit, count, samples, used)
    selected = None if mask is None else pd.Series(mask, index=variables)
    return PDAModel(pls, _lda_models(problem, fit, count), response, selected)


def _pls_model(
    problem: Problem, fit: Components, count: int, samples: pd.Index, variables: pd.Index
) -> PLSModel:
    # Each table gets a view of these, which a caller may rename.
    single, cumulative = _names("Comp {}", count), _names("{} comps", count)

    def each(rows: Floats, index: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(_pad(rows, count).T, index, single.view(), copy=False)

    def so_far(rows: Floats, index: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(_repeat(rows, count).T, index, cumulative.view(), copy=False)

    loadings, projection = loadings_and_projection(problem.data, fit)
    second, q = problem.second, fit.y_loadings
    x_squares = np.vecdot(loadings, loadings) * fit.score_squares
    return PLSModel(
        coefficients=so_far(np.tri(len(q)) * q @ projection, variables),
        scores=each(fit.scores, samples),
        loadings=each(loadings, variables),
        loading_weights=each(fit.weights, variables),
        Yscores=each(np.vstack([second - second.mean(), fit.residuals[:-1]]), samples),
        Yloadings=each(q[:, None], _names("y.dum", 1)),
        projection=each(projection, variables),
        Xmeans=pd.Series(problem.data.origin, index=variables),
        Ymeans=float(second.mean()),
        fitted_values=so_far(second - fit.residuals, samples),
        residuals=so_far(fit.residuals, samples),
        Xvar=pd.Series(_pad(x_squares, count), index=single),
        Xtotvar=problem.data.size**2,
        ncomp=count,
    )


def _lda_models(problem: Problem, fit: Components, count: int) -> list[LDAModel]:
    lda, levels = problem.discriminant(fit), problem.labels.levels
    n = int(lda.n0 + lda.n1)
    prior = pd.Series([lda.prior0, lda.prior1], index=levels)
    counts = pd.Series([lda.n0, lda.n1], index=levels)
    # The scores of the second class sum to t'y, and those of the first to as much below 0.
    means = np.outer([-1 / lda.n0, 1 / lda.n1], _pad(fit.y_loadings * fit.score_squares, count))
    q, precision = _pad(fit.y_loadings[:, None], count), _repeat(lda.precision, count)
    svd = _repeat(np.sqrt(n * lda.prior0 * lda.prior1 * lda.slope * lda.r_squared), count)
    names, column = _names("Comp {}", count), _names("LD1", 1)
    models = []
    for k in range(1, count + 1):
        centres = pd.DataFrame(means[:, :k], levels, names[:k])
        scaling = pd.DataFrame(q[:k] * precision[k - 1], names[:k], column)
        models.append(LDAModel(prior, counts, centres, scaling, levels, float(svd[k - 1]), n))
    return models


def _pad(rows: Floats, count: int) -> Floats:
    """Add zeros for the dimensions that the data could not supply."""
    return np.concatenate([rows, np.zeros((count - len(rows), *rows.shape[1:]))])


def _repeat(rows: Floats, count: int) -> Floats:
    """Repeat the last row for the dimensions that the data could not supply."""
    return rows if len(rows) == count else rows[np.arange(count).clip(max=len(rows) - 1)]


def _names(pattern: str, count: int) -> pd.Index:
    return pd.Index([pattern.format(k + 1) for k in range(count)])
