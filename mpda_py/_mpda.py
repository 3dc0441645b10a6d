"""Fit and apply a model of three or more classes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mpda_py._crossval import DimensionSearch, choose_dimension, gram_pays
from mpda_py._inputs import as_newdata, as_selection, as_validation, read_many_classes, read_prior
from mpda_py._lda import class_pairs, mean_posteriors
from mpda_py._pda import PDAModel, fit_model
from mpda_py._predict import log_odds, new_scores, used_by
from mpda_py._problem import centre, one_pair, two_classes
from rbase_py.plumbing.arguments import require_type
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.matrix import Matrix
from rbase_py.plumbing.messages import a_few, progress, warn
from rbase_py.semantics.factor import Factor
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import r_function


class MPDAModel(list[PDAModel]):
    """A list of `pda` models, for the classes (0, 1), (0, 2), ..., (1, 2), ... in that order.

    Attributes
    ----------
    X : DataFrame of shape (n_samples, n_variables)
        A copy of the training data.
    Levels : Index
        The classes.
    """

    def __init__(self, models: Iterable[PDAModel], X: pd.DataFrame, Levels: pd.Index) -> None:
        super().__init__(models)
        self.X, self.Levels = X, Levels

    def __getitem__(self, key: Any) -> Any:
        return vars(self)[key] if isinstance(key, str) else super().__getitem__(key)

    def __repr__(self) -> str:
        return f"MPDAModel({len(self)} pairs of the classes {a_few(self.Levels, 10)})"


class MPDAPrediction(Record):
    """What `predict_mpda` returns.

    Attributes
    ----------
    Classifications : Series of shape (n_samples,)
        The first class with the largest mean.
    Post_means : DataFrame of shape (n_samples, n_classes)
        Each class's mean posterior over its pairs. A row sums to `n_classes / 2`.
    """

    Classifications: pd.Series
    Post_means: pd.DataFrame


@r_function
def mpda(
    y: Any,
    X: Any,
    reg: float = 0.5,
    prior: Any = None,
    selected: Any = None,
    max_dim: int | None = None,
    n_seg: int = 10,
    verbose: bool = True,
) -> MPDAModel:
    """Fit a `pda` model to each pair of classes, with the dimension that `pdaDim` chooses.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Three or more classes. Samples without a label are left out.
    X : DataFrame or array of shape (n_samples, n_variables)
    reg : float, default 0.5
        As in `pdaDim`. With 0 or less there is no cross-validation, and `max_dim` is used.
    prior : array-like of shape (n_classes,) or dict, optional
        As in `pda`.
    selected : boolean array-like of shape (n_pairs, n_variables), optional
        The variables of each pair, as `mEliminator` returns them. Rows that are labelled with
        two classes are matched by name.
    max_dim, n_seg, verbose
        As in `pdaDim`.

    Returns
    -------
    MPDAModel

    Examples
    --------
    >>> X = [[1, 2], [2, 1], [1, 1], [6, 3], [7, 2], [8, 3], [4, 9], [5, 8], [3, 8]]
    >>> mpda(list("aaabbbccc"), X)
    MPDAModel(3 pairs of the classes 'a', 'b', 'c')
    """
    search = as_validation(reg, max_dim, n_seg)
    data, labels = read_many_classes(y, X, "pda")
    masks = None if selected is None else as_selection(selected, data.columns, labels)
    prior, models = read_prior(prior, labels), []
    gram = _shared_gram(data, labels, search) if masks is None and search.reg > 0 else None
    for k, pair in enumerate(progress(class_pairs(len(labels.levels)), "Pairs", verbose)):
        mask = None if masks is None else masks[k]
        rows, both, shares = one_pair(labels, pair, prior)
        problem = two_classes(data, both, shares, mask, rows)
        if gram is not None:
            problem = problem._replace(gram=gram[np.ix_(rows, rows)])
        count = problem.dimensions(search.max_dim)
        if search.reg > 0:
            count, _ = choose_dimension(problem, search)
        models.append(fit_model(problem, count, data.rows[rows], data.columns, mask))
        del problem  # Frees this pair's copy of the data before the next is made.
    kept = pd.DataFrame(data.values.astype(np.float64), data.rows, data.columns, copy=False)
    return MPDAModel(models, kept, labels.levels)


def _shared_gram(X: Matrix, labels: Factor, search: DimensionSearch) -> Floats | None:
    """One Gram matrix for all pairs, if it pays. Samples without a label may hold anything."""
    count = search.max_dim or len(X.rows)
    if (labels.codes < 0).any() or not gram_pays(X.values.shape, count, 2 * search.n_seg):
        return None
    values = centre(X, None, None).values
    return values @ values.T


def predict_mpda(object: MPDAModel, newdata: Any = None, **kwargs: Any) -> MPDAPrediction:
    """Classify samples by each class's mean posterior over the pairs that it belongs to.

    Parameters
    ----------
    object : MPDAModel
    newdata : DataFrame or array of shape (n_samples, n_variables), optional
        As in `predict_pda`.
    **kwargs
        Ignored, as in R, but with a warning.

    Returns
    -------
    MPDAPrediction

    Examples
    --------
    >>> X = [[1, 2], [2, 1], [1, 1], [6, 3], [7, 2], [8, 3], [4, 9], [5, 8], [3, 8]]
    >>> predict_mpda(mpda(list("aaabbbccc"), X), [[7, 3], [4, 8]]).Classifications.tolist()
    ['b', 'c']
    """
    require_mpda(object, "object")
    if kwargs:
        warn(f"predict_mpda ignores {a_few(kwargs)}, as R does; give any prior to mpda.")
    newdata = object.X if newdata is None else newdata
    data, columns = as_newdata(newdata, object.X.columns, used_by(object))
    odds = [log_odds(model, new_scores(model, data, columns))[:, -1] for model in object]
    means = mean_posteriors(np.transpose(odds), len(object.Levels))
    codes = np.where(np.isnan(means).any(axis=1), -1, means.argmax(axis=1))
    calls = Factor(codes, object.Levels).label(codes, data.rows)
    return MPDAPrediction(calls, pd.DataFrame(means, data.rows, object.Levels, copy=False))


def require_mpda(model: Any, argument: str) -> None:
    """Refuse anything but a result of `mpda`."""
    wanted = "a result of mpda, or use the function ending in _pda for two classes"
    require_type(model, MPDAModel, argument, wanted)
