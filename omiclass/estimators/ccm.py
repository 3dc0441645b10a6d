"""The correlation classification method as a scikit-learn classifier."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from ccm_py._for_omiclass import METHODS, Summary, read_summary
from omiclass.estimators import answers
from omiclass.estimators.expression import ExpressionClassifier
from omiclass.estimators.methods.correlations import Correlations, fit_correlations
from omiclass.estimators.steps.fitted import Scored
from omiclass.estimators.steps.interfaces import Trained
from omiclass.estimators.steps.notes import with_effect
from omiclass.estimators.steps.training import Training
from rbase_py.plumbing.arguments import as_choice, as_number
from rbase_py.plumbing.arrays import Floats


class CCMClassifier(ExpressionClassifier):
    """Call the class whose training samples a sample correlates with best.

    `class_scores` are those of `create_ccm` and `predict_ccm`, but the whole correlation matrix is
    never held. If genes are absent from new data, up to half, the shared ones are used. A gap
    takes the sample's own value at the rank that its gene has among the training means.

    Parameters
    ----------
    method : {"pearson", "spearman", "kendall"}, default "pearson"
    func : callable or {"mean", "median", "max", "min", "sum"}, default "mean"
        Turns a sample's correlations with one class into its score.
    normalize, calibrate, layer
        As for every `ExpressionClassifier`. Calibration changes no call; without it there are no
        probabilities.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> CCMClassifier().fit(X[::2], y[::2]).predict(X.loc[["S02", "S38"]]).tolist()
    ['ALL', 'AML']
    """

    _most_absent = 0.5
    _fill_by_rank = True

    def __init__(
        self,
        method: str = "pearson",
        func: Summary = "mean",
        *,
        normalize: str = "auto",
        calibrate: bool = True,
        layer: str | None = None,
    ) -> None:
        self.method = method
        self.func = func
        self.normalize = normalize
        self.calibrate = calibrate
        self.layer = layer

    @available_if(lambda self: self.calibrate)
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class (column), if all classes are equally common."""
        return super().predict_proba(X)

    def calls(self, X: Any, cut: float = 0.0, scores: bool = False) -> pd.DataFrame:
        """As for every classifier. `scores` adds the correlations, as `score_CLASS`."""
        if as_number(cut, "cut", 0, 1) and not self.calibrate:
            raise ValueError("cut needs probabilities, which CCM has only with calibrate=True.")
        found = self._answer(X, lambda one: np.stack([one.log_odds, one.scores], 1), True)
        table = answers.calls(self.fitted_, found._replace(values=found.values[:, 0]), cut)
        table = table if self.calibrate else table[["class", "note"]].copy()
        blank = with_effect(found.notes, "unclass", len(table))
        for k, name in enumerate(self.classes_ if scores else []):
            table.insert(1 + k, f"score_{name}", np.where(blank, np.nan, found.values[:, 1, k]))
        return table

    def _train(self, training: Training) -> Trained:
        method = as_choice(self.method, METHODS, "method", partial=True)
        return fit_correlations(training, method, read_summary(self.func, {}))

    def _class_scores(self, scored: Scored) -> tuple[Floats, Floats]:
        return scored.scores, np.ones(len(scored.scores))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # Over two features, every correlation is 1 or -1.
        return tags

    def _migrate(self, state: dict[str, Any]) -> Correlations:
        profiles, codes = state["_training"].T, state["_codes"]
        return Correlations.of(state["_method"], state["_summary"], profiles, codes)
