"""What all six classifiers share: checks, matching features by name, and filling gaps."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from rbase_py.arrays import Bools, Floats, Ints, blocks
from rbase_py.factor import as_factor
from rbase_py.matrix import Matrix, as_matrix, require_finite
from rbase_py.messages import a_few, warn
from rbase_py.names import by_name, match, repeated


class Classifier(ClassifierMixin, BaseEstimator):
    """The interface of every classifier in omiclass. Samples are in rows.

    Named features are matched by name, in any order. Gaps, and a few absent features, are filled
    from the training means, so a sample's call never depends on what else is in its batch.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    selected_features_ : Index
        The features that the model uses: names, or positions if the data had none.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only if all the names are text.
    """

    _most_absent = 0.2

    def _fit(self, data: Matrix, codes: Ints, has_gaps: bool) -> Ints:
        """Learn from samples x features and positions in `classes_`; return the features used."""
        raise NotImplementedError

    def _scores(self, values: Floats) -> Floats:
        """Score samples x used features, without gaps: one column per class, largest wins."""
        raise NotImplementedError

    def _scorer(self, present: Bools) -> Callable[[Floats], Floats]:
        """How to score a batch, for a method that cares which of its features were present."""
        return self._scores

    def _fill(self, values: Floats) -> Floats:
        """Fill the gaps of new samples x used features, which may be overwritten."""
        return fill_gaps(values, self._means)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from labelled samples.

        Parameters
        ----------
        X : DataFrame or array of shape (n_samples, n_features)
            May have gaps.
        y : array-like of shape (n_samples,)
            A Series indexed by the sample names is aligned by name.
        """
        self.__dict__.pop("selected_features_", None)  # A fit that fails leaves no half-new model.
        self.__dict__.pop("feature_names_in_", None)
        data = self._matrix(X)
        has_gaps = require_finite(data, "X", allow_gaps=True)
        self._usual_gaps = _gap_shares(data, "feature").max() if has_gaps else 0
        labels = self._labels(y, data.rows, len(data.columns))
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"y has one class, {a_few(self.classes_)}; give at least two.")
        self._features, self.n_features_in_ = data.columns, len(data.columns)
        self._saw_frame = isinstance(X, pd.DataFrame)
        if data.columns.inferred_type == "string":
            self.feature_names_in_ = np.asarray(data.columns, dtype=object)
        self._used = self._fit(data, codes, has_gaps)
        # A copy of most of the columns would cost more than the means of them all.
        if 4 * len(self._used) < self.n_features_in_:
            self._means = feature_means(data.values[:, self._used], has_gaps)
        else:
            self._means = feature_means(data.values, has_gaps)[self._used]
        self.selected_features_ = data.columns[self._used]
        return self

    def class_scores(self, X: Any) -> pd.DataFrame:
        """Score each sample (row) for each class (column). The largest score is the call."""
        scores, samples = self._apply(X, self._scorer)
        return pd.DataFrame(scores, index=samples, columns=self.classes_)

    def decision_function(self, X: Any) -> Floats:
        """The class scores as an array; for two classes, the second's less the first's."""
        scores, _ = self._apply(X, self._scorer)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """Name a class for every sample. A tie goes to the first of `classes_`."""
        scores, _ = self._apply(X, self._scorer)
        return self.classes_[scores.argmax(axis=1)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of samples called right, with `y` aligned as in `fit`."""
        if isinstance(X, pd.DataFrame):
            y = self._labels(y, X.index, X.shape[1])
        return super().score(X, y, sample_weight)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "selected_features_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _apply(
        self, X: Any, scorer: Callable[[Bools], Callable[[Floats], Floats]]
    ) -> tuple[Floats, pd.Index]:
        """Run a scoring function over new samples, a block at a time. Also return their names."""
        check_is_fitted(self)
        data = self._matrix(X, convert=False)
        columns = self._locate(data, isinstance(X, pd.DataFrame))
        absent = columns < 0
        score = scorer(~absent)
        results, gaps = [], np.zeros(len(data.rows))
        # Fewer than 32 samples at a time would waste most of each cache line in a DataFrame.
        for rows in blocks(len(data.rows), len(columns), cells=max(1 << 21, 32 * len(columns))):
            values = np.asarray(data.values[rows][:, columns], np.float64)
            values[:, absent] = np.nan
            block = Matrix(values, data.rows[rows], self.selected_features_)
            if require_finite(block, "X", allow_gaps=True):
                gaps[rows] = _gap_shares(block, "of the model's features")
                values = self._fill(values)
            results.append(score(values))
        # Absent features also arrive as gaps, after `reindex` or when tables are stacked.
        if (sparse := gaps > self._usual_gaps + self._most_absent).any():
            warn(
                f"{sparse.sum()} sample(s) lack over {self._most_absent:.0%} of the model's "
                f"features, so their calls are doubtful: {a_few(data.rows[sparse])}."
            )
        return np.concatenate(results), data.rows

    def _matrix(self, X: Any, convert: bool = True) -> Matrix:
        # scikit-learn inspects a DataFrame column by column, which takes longer than a fit.
        # It would also drop a masked array's mask.
        if not isinstance(X, pd.DataFrame | np.ma.MaskedArray):
            X = check_array(X, ensure_all_finite=False, estimator=self, input_name="X")
        return as_matrix(X, "X", convert=convert)

    def _labels(self, y: Any, samples: pd.Index, n_features: int) -> np.ndarray:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if isinstance(y, list | tuple):
            y = np.asarray(y, dtype=object)  # Or a NaN among text would become the class "nan".
        if not isinstance(y, pd.Series | pd.DataFrame | Mapping):
            y = column_or_1d(np.asarray(y), warn=True)
        factor = as_factor(y, "y", samples, n_features)
        if (missing := factor.codes < 0).any():
            raise ValueError(
                f"y has a missing label (NaN) for sample(s) {a_few(samples[missing])}."
            )
        labels = factor.levels.to_numpy()[factor.codes]
        if labels.dtype.kind == "f" and np.isinf(labels).any():
            raise ValueError("y holds an infinite value; give class labels.")
        if factor.levels.inferred_type != "string":
            check_classification_targets(labels)
        return labels

    def _locate(self, data: Matrix, is_frame: bool) -> Ints:
        """The column of `data` that holds each of the model's features, or -1."""
        names, wanted = data.columns, self.selected_features_
        # An array of the same features has them in the same order, however a frame numbers them.
        by_position = not (is_frame and self._saw_frame) and len(names) == self.n_features_in_
        if by_position or not by_name(names, self._features) or names.equals(self._features):
            if len(names) != self.n_features_in_:
                raise ValueError(
                    f"X has {len(names)} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            return self._used
        ambiguous = wanted[wanted.isin(repeated(names)) | wanted.isin(repeated(self._features))]
        if len(ambiguous):
            raise ValueError(
                f"Feature names {a_few(ambiguous.unique())} occur more than once, so they cannot "
                "be matched; collapse the repeats, or give the features in the training order."
            )
        columns = match(wanted, names)
        absent = wanted[columns < 0]
        if len(absent):
            found = f"X lacks {len(absent)} of the model's {len(wanted)} features ({a_few(absent)})"
            if len(absent) > self._most_absent * len(wanted):
                transposed = (match(wanted, data.rows) >= 0).mean() > 0.5
                advice = "it looks transposed" if transposed else "train on the shared features"
                raise ValueError(f"{found}, which is over {self._most_absent:.0%}; {advice}.")
            warn(f"{found}; the calls rest on the others.")
        return columns


def _gap_shares(data: Matrix, features: str) -> Floats:
    """The share of each sample's values that are missing. A sample without any is refused."""
    shares = np.isnan(data.values).mean(axis=1)
    if (empty := shares == 1).any():
        raise ValueError(
            f"X has no value for any {features} in sample(s) {a_few(data.rows[empty])}; "
            "leave them out."
        )
    return shares


def feature_means(values: Floats, has_gaps: bool) -> Floats:
    """The mean of each column's observed values; 0 for a column that has none."""
    if not has_gaps:
        return np.ones(len(values)) @ values / len(values)
    observed = ~np.isnan(values)
    return values.sum(axis=0, where=observed) / np.maximum(observed.sum(axis=0), 1)


def fill_gaps(values: Floats, means: Floats) -> Floats:
    """A copy in which each gap holds its column's mean."""
    return np.where(np.isnan(values), means, values)
