"""LPS, PRPS and PS as scikit-learn classifiers."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd

from lps_py._for_omiclass import Family, as_criteria, as_weights
from omiclass.estimators.base import ExpressionClassifier
from omiclass.estimators.lps.fit import Choice, SignatureSettings, fit_signatures, tested_classes
from omiclass.estimators.lps.signatures import Signatures
from omiclass.estimators.pipeline.calls import name_calls
from omiclass.estimators.pipeline.method import Trained
from omiclass.estimators.pipeline.training import Training
from rbase_py.plumbing.arguments import as_flag, as_number
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import is_repeated, match_names


@dataclass(eq=False, repr=False)
class _ScoreClassifier(ExpressionClassifier):
    """What the three classifiers share. They differ in `_family` alone."""

    _family: ClassVar[Family]

    top_n: int | None = 100
    _: KW_ONLY
    weight_method: str = "limma"
    fdr_cut: float | None = None
    standardization: bool = False
    weights: Any = None

    def predict_or_unclass(self, X: Any, cut: float = 0.9) -> np.ndarray:
        """As `predict`, but "UNCLASS" for a sample whose class has a probability below `cut`.

        With more than two classes, the class must also win against the rest: by R's probability
        of `cut`, if the model is not calibrated. A sample that every class rejects is thus not
        given to the one that rejects it least.
        """
        from scipy.special import expit

        cut = as_number(cut, "cut", 0, 1)
        found = self._answer(X, lambda one: np.c_[one.scores.max(axis=1), one.log_odds]).values
        unsure = self.fitted_.probabilities(found[:, 1:]).max(axis=1) < cut
        if len(self.classes_) > 2:
            unsure |= expit(found[:, 0]) < (0.5 if self._method.linear else cut)
        return name_calls(self.classes_, found[:, 1:].argmax(axis=1), unsure)

    def raw_scores(self, X: Any) -> pd.DataFrame:
        """The R package's score of each sample (row), with the columns of `weights_`.

        It is the score of the prepared values, which are logs if the training data were amounts.
        Scores of different classes are not comparable; those of `class_scores` are.
        """
        found = self._answer(X, lambda one: self._method.raw_scores(one.values, as_in_r=True))
        return pd.DataFrame(found.values, found.samples, tested_classes(self.classes_))

    @property
    def weights_(self) -> pd.DataFrame:
        classes = tested_classes(self.classes_)
        return pd.DataFrame(self._method.weights(), self.selected_features_, classes)

    @property
    def _method(self) -> Signatures:
        return cast(Signatures, self.fitted_.method)

    def _train(self, training: Training) -> Trained:
        names = ("weight_method", "top_n", "fdr_cut")
        criteria = as_criteria(self.weight_method, self.top_n, self.fdr_cut, names)
        if len(alone := training.classes[np.bincount(training.codes) < 2]):
            raise ValueError(f"y has only 1 sample of class {a_few(alone)}; each needs two.")
        standardization = as_flag(self.standardization, "standardization")
        published = [] if self.weights is None else _by_class(self.weights, training.classes)
        given = [self._locate(signature, training) for signature in published]
        settings = SignatureSettings(self._family, criteria, standardization, given)
        return fit_signatures(training, settings)

    def _locate(self, signature: Any, training: Training) -> Choice:
        """Find a published signature's features in the training data."""
        features = training.samples.columns
        weights, names = as_weights(signature, features, "weights")
        weights, names = weights[weights != 0], names[weights != 0]
        found = match_names(names, features, "features of the signature")
        if (repeats := is_repeated(features, found)).any():
            raise ValueError(f"The matrix has {a_few(names[repeats])} more than once; keep one.")
        if (absent := (found < 0) | training.unseen[found]).any():
            lacks = (
                f"The training matrix lacks {absent.sum()} of the signature's {len(names)} "
                f"features ({a_few(names[absent])})"
            )
            if absent.mean() > self._most_absent:
                raise ValueError(
                    f"{lacks}, which is over {self._most_absent:.0%}; use the same kind of name in "
                    "both, or cut the signature to the shared features."
                )
            warn(f"{lacks}; the model rests on the others.")
        return found[~absent], weights[~absent]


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
    weights : Series, dict or DataFrame, optional
        A published signature, by feature name, in place of choosing one. The labelled samples then
        only place the boundary and calibrate. More than two classes need a column for each.
    normalize, calibrate, layer
        As for every `ExpressionClassifier`.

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


@dataclass(eq=False, repr=False)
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
    standardization: bool = field(default=True, init=False)


def _by_class(weights: Any, classes: np.ndarray) -> list[Any]:
    """One signature for each contrast."""
    if isinstance(weights, pd.DataFrame):
        found = match_names(pd.Index(tested_classes(classes)), weights.columns, None)
        if (found >= 0).all():
            return [weights.iloc[:, at].fillna(0) for at in found]
    if len(classes) > 2:
        raise ValueError(
            f"weights needs a column for each of the classes {a_few(classes)}, as there are "
            "more than two."
        )
    return [weights]
