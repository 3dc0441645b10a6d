"""PLS discriminant analysis as a scikit-learn classifier."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from mpda_py._for_omiclass import as_prior, as_validation, pair_names
from omiclass.estimators.base import ExpressionClassifier
from omiclass.estimators.pipeline.fitted import BlockScores, Pipeline
from omiclass.estimators.pipeline.method import Trained
from omiclass.estimators.pipeline.training import Training
from omiclass.estimators.plsda.fit import fit_pair_models
from omiclass.estimators.plsda.models import PairModels
from rbase_py.plumbing.arrays import Floats


@dataclass(eq=False, repr=False)
class PLSDAClassifier(ExpressionClassifier):
    """Partial least squares for each pair of classes, with a cross-validated dimension.

    Two classes give the model of `mpda_py.pdaDim` and `pda`, and more give that of `mpda`.
    Features are centred but not scaled. `raw_scores` are R's posteriors or mean posteriors, and
    without calibration so are `class_scores`. With it, a class scores its margin over its closest
    rival, as log-odds, and each boundary lies halfway between the two classes' held-out samples.

    Parameters
    ----------
    max_dim : int, optional
        The most dimensions to try. By default as many as the data allow.
    reg : float, default 0.5
        Fewer dimensions than the best number are taken if McNemar's test between the two has a
        p-value above this. With 0, `max_dim` is used.
    prior : array-like of shape (n_classes,) or dict, optional
        Positive weights, in the order of `classes_`, or by name in a dict or Series. By default
        calibrated probabilities take the classes as equally common, and R's take their shares.
    n_seg : int, default 10
        The number of folds. They keep `groups` together.
    normalize, calibrate, layer
        As for every `ExpressionClassifier`.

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

    max_dim: int | None = None
    _: KW_ONLY
    reg: float = 0.5
    prior: Any = None
    n_seg: int = 10

    def raw_scores(self, X: Any) -> pd.DataFrame:
        """Samples x classes: the posteriors of `predict_pda`, or the means of `predict_mpda`."""
        found = self._answer(X, lambda scored: self._models.posteriors(scored.values))
        return pd.DataFrame(found.values, found.samples, self.classes_)

    @property
    def weights_(self) -> pd.DataFrame:
        return self._by_pair(self._models.directions.coefficients(np.arange(len(self._pairs))))

    @property
    def vip_(self) -> pd.DataFrame:
        return self._by_pair(self._models.directions.vips(self._models.dimensions))

    @property
    def n_components_(self) -> pd.Series:
        return pd.Series(self._models.dimensions, self._pairs, copy=True)

    @property
    def _models(self) -> PairModels:
        return cast(PairModels, self.fitted_.method)

    @property
    def _pairs(self) -> pd.MultiIndex:
        return pair_names(pd.Index(self.classes_))

    def _by_pair(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values.T, self.selected_features_, self._pairs, copy=False)

    def _fit(self, training: Training) -> tuple[Pipeline, pd.DataFrame | None]:
        fitted, calls = super()._fit(training)
        prior = as_prior(self.prior, pd.Index(training.classes))
        if prior is None or fitted.calibration is None:
            return fitted, calls
        bonus = np.log(prior) / fitted.calibration.slope
        return replace(fitted, method=replace(cast(PairModels, fitted.method), bonus=bonus)), calls

    def _train(self, training: Training) -> Trained:
        plan = as_validation(self.reg, self.max_dim, self.n_seg)
        return fit_pair_models(training, plan, as_prior(self.prior, pd.Index(training.classes)))

    def _class_scores(self, scored: BlockScores) -> tuple[Floats, Floats]:
        if self.fitted_.calibration is not None or len(self.classes_) > 2:
            return scored.log_odds, scored.factor
        chances, lead = PairModels.probabilities(scored.scores), np.ptp(scored.scores, axis=1)
        return chances, np.ptp(chances, axis=1) / np.where(lead > 0, lead, np.inf)
