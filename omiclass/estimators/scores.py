"""LPS, PRPS and PS as scikit-learn classifiers."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lps_py._for_omiclass import (
    UNCLASS,
    Criteria,
    Family,
    Preparation,
    Signature,
    as_criteria,
    fit_scores,
    log_odds,
    mean_sd,
    prepare,
    select,
    standardize,
    with_spread,
)
from omiclass.estimators.base import Classifier
from rbase_py.arguments import as_number
from rbase_py.arrays import Bools, Floats, Ints
from rbase_py.matrix import Matrix
from rbase_py.messages import a_few


class _Contrast(NamedTuple):
    """One class against the rest."""

    features: Ints
    signature: Signature
    meansds: Floats


class _ScoreClassifier(Classifier):
    """What the three classifiers share. They differ in `_family` alone."""

    _family: Family
    standardization: bool

    def __init__(
        self,
        top_n: int | None = 100,
        *,
        weight_method: str = "limma",
        fdr_cut: float | None = None,
        standardization: bool = False,
    ) -> None:
        self.top_n = top_n
        self.weight_method = weight_method
        self.fdr_cut = fdr_cut
        self.standardization = standardization

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class (column), with equal priors.

        With more than two classes, the probabilities against the rest are scaled to sum to 1.
        """
        return _probabilities(self._apply(X, self._scorer)[0])

    def predict_or_unclass(self, X: Any, cut: float = 0.9) -> np.ndarray:
        """As `predict`, but "UNCLASS" for a sample whose class has a probability below `cut`.

        With more than two classes, the class must also reach `cut` against the rest. A sample
        that every class rejects is thus not given to the one that rejects it least.
        """
        from scipy.special import expit

        cut = as_number(cut, "cut", 0, 1)
        scores, _ = self._apply(X, self._scorer)
        if UNCLASS in self.classes_.tolist():
            raise ValueError(f"y has a class named {UNCLASS!r}, which marks no call; rename it.")
        calls = self.classes_.astype(object)[scores.argmax(axis=1)]
        calls[_probabilities(scores).max(axis=1) < cut] = UNCLASS
        if len(self.classes_) > 2:
            calls[expit(scores.max(axis=1)) < cut] = UNCLASS
        return calls

    def raw_scores(self, X: Any) -> pd.DataFrame:
        """The R package's score of each sample (row), with the columns of `weights_`.

        Scores of different classes are not comparable; those of `class_scores` are.
        """
        scores, samples = self._apply(X, lambda present: self._raw_scores)
        return pd.DataFrame(scores, samples, self.weights_.columns)

    def _fit(self, data: Matrix, codes: Ints, has_gaps: bool) -> Ints:
        names = ("weight_method", "top_n", "fdr_cut")
        criteria = as_criteria(self.weight_method, self.top_n, self.fdr_cut, names)
        if len(alone := self.classes_[np.bincount(codes) < 2]):
            raise ValueError(f"y has only 1 sample of class {a_few(alone)}; each needs two.")
        by_feature = Matrix(data.values.T, data.columns, data.rows)
        how = Preparation(self.standardization, True, True, "mean")
        values = by_feature.values
        if has_gaps or self.standardization:
            values = prepare(by_feature, None, how, "X")
        tested = [1] if len(self.classes_) == 2 else list(range(len(self.classes_)))
        contrasts = [self._contrast(values, codes == k, k, criteria) for k in tested]

        used = pd.Index(np.concatenate([one.features for one in contrasts])).unique()
        self._contrasts = [
            one._replace(features=used.get_indexer(one.features)) for one in contrasts
        ]
        self._scaling = None
        if self.standardization:
            unscaled = how._replace(standardization=False)
            self._scaling = mean_sd(prepare(by_feature, used.to_numpy(), unscaled, "X"))
        weights = np.zeros((len(used), len(contrasts)))
        for column, one in zip(weights.T, self._contrasts, strict=True):
            column[one.features] = one.signature.weights
        self.weights_ = pd.DataFrame(weights, data.columns[used], self.classes_[tested])
        return used.to_numpy()

    def _contrast(self, values: Floats, is_test: Bools, code: int, criteria: Criteria) -> _Contrast:
        chosen = select(values, is_test, criteria)
        against = f"for class {a_few(self.classes_[[code]])} against the rest"
        if not len(chosen.rows):
            if len(chosen.untested) < len(values):
                raise ValueError(
                    f"No feature reaches fdr_cut, {self.fdr_cut}, {against}; raise it."
                )
            raise ValueError(f"No feature of X varies enough for {criteria.method} {against}.")
        fit = fit_scores(self._family, values[chosen.rows], chosen.table[:, 0], is_test)
        if not fit.signature.usable().any():
            raise ValueError(
                f"Every selected feature has an sd below 1e-4 in a group {against}; "
                "raise top_n, or set standardization=True if the values are tiny."
            )
        return _Contrast(chosen.rows, fit.signature, with_spread(fit.meansds))

    def _raw_scores(self, values: Floats) -> Floats:
        values = values.T if self._scaling is None else standardize(values.T, *self._scaling)
        return np.column_stack(
            [one.signature.score(values[one.features]) for one in self._contrasts]
        )

    def _scores(self, values: Floats) -> Floats:
        pairs = zip(self._raw_scores(values).T, self._contrasts, strict=True)
        odds = np.column_stack([log_odds(scores, one.meansds) for scores, one in pairs])
        odds[np.isnan(odds)] = 0  # PS has no score where every vote is 0.
        return odds * [-0.5, 0.5] if len(self.classes_) == 2 else odds


class LPSClassifier(_ScoreClassifier):
    """Classify by the linear predictor score of `lps_py.LPStraining`. Samples are in rows.

    With two classes, the second of `classes_` is the test group. With more, each class gets its
    own features and score against the rest, and the largest log-odds wins. Gaps take their
    feature's training mean.

    Parameters
    ----------
    top_n : int or None, default 100
        The number of features for each score; None keeps all.
    weight_method : {"limma", "ttest", "PearsonR", "SpearmanR", "MannWhitneyU"}
        R's default is "ttest". In a small group it favours features that are tight by chance,
        so the training scores promise less spread than new samples have.
    fdr_cut : float, optional
        Keep only features with at most this false discovery rate.
    standardization : bool, default False
        Scale each feature by its training mean and sd.

    Attributes
    ----------
    weights_ : DataFrame of shape (n_selected_features, n_scores)
        One column for each test class, with 0 for a feature that its score does not use.
    selected_features_ : Index
    classes_ : ndarray of shape (n_classes,)

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> model = LPSClassifier(top_n=50).fit(X[::2], y[::2])
    >>> model.predict(X[-1:]).tolist()
    ['AML']
    """

    _family = "LPS"


class PRPSClassifier(_ScoreClassifier):
    """Classify by the probability ratio score of `lps_py.PRPStraining`. Samples are in rows.

    The parameters, attributes and methods are those of `LPSClassifier`.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> PRPSClassifier().fit(X[1:], y[1:]).predict_or_unclass(X[:1]).tolist()
    ['ALL']
    """

    _family = "PRPS"


class PSClassifier(_ScoreClassifier):
    """Classify by the prediction strength of `lps_py.PStraining`. Samples are in rows.

    Unlike `PStesting`, it takes nothing from the new batch, so one sample is enough. It always
    standardises; otherwise its parameters, attributes and methods are those of `LPSClassifier`.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> PSClassifier().fit(X[1:], y[1:]).predict(X[:1]).tolist()
    ['ALL']
    """

    _family = "PS"

    def __init__(
        self, top_n: int | None = 100, *, weight_method: str = "limma", fdr_cut: float | None = None
    ) -> None:
        super().__init__(top_n, weight_method=weight_method, fdr_cut=fdr_cut, standardization=True)


def _probabilities(scores: Floats) -> Floats:
    from scipy.special import log_expit, softmax

    if scores.shape[1] == 2:  # Each holds half of the log-odds.
        return softmax(scores, axis=1)
    chances = softmax(log_expit(scores), axis=1)
    # Log-odds of 50 and 500 both round to a probability of 1. One last bit keeps the winner ahead.
    winners = np.arange(len(scores)), scores.argmax(axis=1)
    chances[winners] = np.nextafter(chances.max(axis=1), 1)
    return chances
