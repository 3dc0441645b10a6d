"""PLS discriminant analysis as a scikit-learn classifier."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mpda_py._for_omiclass import (
    Discriminant,
    Problem,
    as_prior,
    as_validation,
    choose_dimension,
    fit_pairs,
    fit_pls,
    importance,
    loadings_and_projection,
    mean_posteriors,
    pair_names,
    project,
    two_classes,
)
from omiclass.estimators.base_old import Classifier, feature_means, fill_gaps
from rbase_py.arrays import Floats, Ints
from rbase_py.factor import Factor
from rbase_py.matrix import Matrix


class PLSDAClassifier(Classifier):
    """Partial least squares followed by LDA, with the dimension chosen by cross-validation.

    Two classes give the model of `mpda_py.pdaDim` and `pda`, and more give that of `mpda`.
    `class_scores` are their posteriors or mean posteriors. Features are centred but not scaled.

    Parameters
    ----------
    max_dim : int, optional
        The most dimensions to try. By default as many as the data allow.
    reg : float, default 0.5
        Fewer dimensions than the best number are taken if McNemar's test between the two has a
        p-value above this. With 0 there is no cross-validation, and `max_dim` is used.
    prior : array-like of shape (n_classes,) or dict, optional
        Positive weights, in the order of `classes_`, or by name in a dict or Series. By default
        the classes' shares.
    n_seg : int, default 10
        The number of folds. Cross-validation needs two samples of each class.

    Attributes
    ----------
    weights_ : DataFrame of shape (n_features, n_pairs)
        The PLS coefficients for each pair of classes. Positive ones speak for the second class.
    vip_ : DataFrame of shape (n_features, n_pairs)
        Each feature's importance in projection.
    n_components_ : Series of shape (n_pairs,)
        The chosen dimensions.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> model = PLSDAClassifier().fit(X.iloc[::2], y.iloc[::2])
    >>> model.predict(X.iloc[[1, 37]]).tolist()
    ['ALL', 'AML']
    """

    def __init__(
        self, max_dim: int | None = None, *, reg: float = 0.5, prior: Any = None, n_seg: int = 10
    ) -> None:
        self.max_dim = max_dim
        self.reg = reg
        self.prior = prior
        self.n_seg = n_seg

    def predict_proba(self, X: Any) -> Floats:
        """The class scores as shares of their sum: for two classes, the posteriors themselves."""
        scores, _ = self._apply(X, self._scorer)
        return scores / (len(self.classes_) / 2)

    def decision_function(self, X: Any) -> Floats:
        """The class scores; for two classes, the second's log-odds, which do not round to ties."""
        if len(getattr(self, "classes_", ())) != 2:
            return super().decision_function(X)
        return self._apply(X, lambda present: self._log_odds)[0][:, 0]

    def _fit(self, data: Matrix, codes: Ints, has_gaps: bool) -> Ints:
        plan = as_validation(self.reg, self.max_dim, self.n_seg)
        labels = Factor(codes, pd.Index(self.classes_))
        prior = as_prior(self.prior, labels.levels)
        if has_gaps:
            data = data._replace(values=fill_gaps(data.values, feature_means(data.values, True)))
        if len(self.classes_) > 2:
            pairs = fit_pairs(_fit_pair, data, labels, prior, None, plan, verbose=False)
        else:
            problem = two_classes(data, labels, prior, None)
            count = choose_dimension(problem, plan)[0] if plan.reg > 0 else plan.max_dim
            pairs = [_fit_pair(problem, problem.dimensions(count))]
        dimensions, means, weights, vips, self._ldas = zip(*pairs, strict=True)
        # With one origin for all pairs, new samples are centred and read only once.
        self._origin, self._weights = means[0], np.transpose(weights)
        self._offsets = np.vecdot(np.subtract(means, self._origin), weights)
        names = pair_names(labels.levels)
        self.weights_ = pd.DataFrame(self._weights, data.columns, names, copy=True)
        self.vip_ = pd.DataFrame(np.transpose(vips), data.columns, names, copy=False)
        self.n_components_ = pd.Series(dimensions, index=names)
        return np.arange(len(data.columns))

    def _scores(self, values: Floats) -> Floats:
        return mean_posteriors(list(self._log_odds(values).T), len(self.classes_))

    def _log_odds(self, values: Floats) -> Floats:
        """Samples x pairs."""
        predictions = project(values, None, self._origin, self._weights) - self._offsets
        return np.column_stack(
            [lda.log_odds(column) for lda, column in zip(self._ldas, predictions.T, strict=True)]
        )


class _Pair(NamedTuple):
    """A two-class model at its last dimension."""

    dimension: int
    means: Floats
    weights: Floats
    vip: Floats
    lda: Discriminant


def _fit_pair(problem: Problem, dimension: int, *_: object) -> _Pair:
    fit = fit_pls(problem.data, problem.second, dimension)
    lda = problem.discriminant(fit)
    return _Pair(
        dimension,
        problem.data.origin,
        fit.y_loadings @ loadings_and_projection(problem.data, fit)[1],
        importance(fit.weights, fit.explained()),
        lda._replace(explained=lda.explained[-1], rss=lda.rss[-1]),
    )
