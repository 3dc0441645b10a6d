"""The correlation classification method as a scikit-learn classifier."""

from collections.abc import Callable

import numpy as np
from sklearn.utils import Tags

from ccm_py._for_omiclass import (
    METHODS,
    Summary,
    correlate,
    rank_columns,
    read_summary,
    summarise,
    unit_columns,
    warn_of_constant,
)
from omiclass.estimators.base import Classifier, feature_means
from rbase_py.arguments import as_choice
from rbase_py.arrays import Bools, Floats, Ints, blocks
from rbase_py.matrix import Matrix
from rbase_py.messages import warn

_CORRELATIONS_AT_ONCE = 1 << 22


class CCMClassifier(Classifier):
    """Call the class whose training samples a sample correlates with best.

    The scores are those of `create_ccm` and `predict_ccm`, but the whole correlation matrix is
    never held. If genes are absent from new data, up to half, the shared ones are used. A gap
    takes the sample's own value at the rank that its gene has among the training means.

    Parameters
    ----------
    method : {"pearson", "spearman", "kendall"}, default "pearson"
    func : callable or {"mean", "median", "max", "min", "sum"}, default "mean"
        Turns a sample's correlations with one class into its score.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> CCMClassifier().fit(X[::2], y[::2]).predict(X.loc[["S02", "S38"]]).tolist()
    ['ALL', 'AML']
    """

    _most_absent = 0.5

    def __init__(self, method: str = "pearson", func: Summary = "mean") -> None:
        self.method = method
        self.func = func

    def _fit(self, data: Matrix, codes: Ints, has_gaps: bool) -> Ints:
        self._method = as_choice(self.method, METHODS, "method", partial=True)
        self._summary = read_summary(self.func, {})
        used = np.arange(len(data.columns))
        if has_gaps:
            used = used[~np.isnan(data.values).all(axis=0)]  # The others have no mean to fill in.
            values = _fill_by_rank(data.values[:, used], feature_means(data.values, True)[used])
        else:
            values = data.values.copy("K")
        if len(used) < 2:
            raise ValueError(f"X has {len(used)} feature(s), and a correlation needs at least two.")
        suspects = np.flatnonzero(values[:, 0] == values[:, -1])
        warn_of_constant([data.rows[i] for i in suspects if np.ptp(values[i]) == 0])
        self._training, self._codes = values.T, codes
        self._centroids = self._class_centroids(self._training) if self._is_linear() else None
        return used

    def _fill(self, values: Floats) -> Floats:
        return _fill_by_rank(values, self._means)

    def _scorer(self, present: Bools) -> Callable[[Floats], Floats]:
        genes = slice(None) if present.all() else present
        training = self._training[genes]
        if self._centroids is not None:
            centroids = self._centroids if present.all() else self._class_centroids(training)
            return lambda values: _or_lowest(self._units(values.T[genes]).T @ centroids)
        if self._method == "kendall":
            return lambda values: self._summarise(values.T[genes], training)
        units = self._units(training)
        return lambda values: self._summarise(self._units(values.T[genes]), units)

    def _is_linear(self) -> bool:
        """A mean of correlations is one product with the mean of the unit vectors."""
        return self._summary in ("mean", "sum") and self._method != "kendall"

    def _units(self, samples: Floats) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            return unit_columns(rank_columns(samples) if self._method == "spearman" else samples)

    def _class_centroids(self, training: Floats) -> Floats:
        totals = np.zeros((len(training), len(self.classes_)))
        counts = np.zeros(len(self.classes_))
        # Fewer samples at a time would waste most of each cache line if genes are in rows.
        n_genes, n_samples = training.shape
        for part in blocks(n_samples, n_genes, cells=max(1 << 20, 32 * n_genes)):
            units = self._units(training[:, part])
            constant = np.isnan(units[0])
            units[:, constant] = 0
            members = (self._codes[part, None] == np.arange(len(counts))) & ~constant[:, None]
            totals += units @ members
            counts += members.sum(axis=0)
        return totals / np.where(counts == 0, np.nan, counts if self._summary == "mean" else 1)

    def _summarise(self, test: Floats, training: Floats) -> Floats:
        scores = []
        for part in blocks(test.shape[1], training.shape[1], _CORRELATIONS_AT_ONCE):
            if self._method == "kendall":
                correlations = correlate(test[:, part], training, "kendall", pairwise=False)
            else:
                correlations = test[:, part].T @ training
            scores.append(summarise(correlations, self._codes, len(self.classes_), self._summary))
        return _or_lowest(np.concatenate(scores))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # Over two features, every correlation is 1 or -1.
        return tags


def _fill_by_rank(values: Floats, means: Floats) -> Floats:
    """Fill each gap, in place, with the sample's value at the rank that its gene has in `means`.

    The means themselves would be outliers in a sample on another scale, and would decide its call.
    """
    order = np.argsort(means, kind="stable")
    for row in values:
        gaps = np.isnan(row)[order]
        if gaps.any():
            observed_below = np.cumsum(~gaps)[gaps]
            row[order[gaps]] = np.sort(row)[np.maximum(observed_below - 1, 0)]
    return values


def _or_lowest(scores: Floats) -> Floats:
    """Put a class without correlations below every other, so that each sample still has a call."""
    missing = np.isnan(scores)
    if not missing.any():
        return scores
    if flat := missing.all(axis=1).sum():
        warn(f"{flat} sample(s) have no correlations, being constant; they get the first class.")
    return np.where(missing, np.fmin.reduce(scores, axis=1, initial=0, keepdims=True) - 1, scores)
