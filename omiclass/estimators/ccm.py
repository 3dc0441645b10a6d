"""The correlation classification method as a scikit-learn classifier."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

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
from omiclass.core.moments import GroupMoments, group_moments
from omiclass.core.samples import ALL, Samples, constant_rows
from omiclass.estimators.base import ExpressionClassifier
from omiclass.estimators.pipeline.fitted import BlockScores
from omiclass.estimators.pipeline.method import HeldOut, Method, Trained
from omiclass.estimators.pipeline.training import FoldMoments, Training
from rbase_py.plumbing.arguments import as_choice, as_flag
from rbase_py.plumbing.arrays import BULK, Bools, Floats, Ints, blocks

Kind = Literal["pearson", "spearman", "kendall"]


@dataclass(eq=False, repr=False)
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
    _impute_by_rank = True

    method: str = "pearson"
    func: Summary = "mean"

    @available_if(lambda self: self.calibrate)
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class (column), if all classes are equally common."""
        return super().predict_proba(X)

    def calls(
        self,
        X: Any,
        cut: float = 0.0,
        scores: bool = False,
        *,
        priors: Any = None,
        groups: Any = None,
    ) -> pd.DataFrame:
        """As for every classifier. `scores` adds the correlations, as `score_CLASS`."""
        if (cut or priors is not None) and not self.calibrate:
            raise ValueError(
                "cut and priors need probabilities, which CCM has only with calibrate=True."
            )
        table, correlations = self._calls(X, cut, priors, groups)
        table = table if self.calibrate else table[["class", "note"]].copy()
        for k, name in enumerate(self.classes_ if as_flag(scores, "scores") else []):
            table.insert(1 + k, f"score_{name}", correlations[:, k])
        return table

    def _train(self, training: Training) -> Trained:
        method = as_choice(self.method, METHODS, "method", partial=True)
        return fit_correlations(training, method, read_summary(self.func, {}))

    def _class_scores(self, scored: BlockScores) -> tuple[Floats, Floats]:
        return scored.scores, np.ones(len(scored.scores))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # Over two features, every correlation is 1 or -1.
        return tags


class Correlations(Method):
    """A mean of correlations is one product with the mean of the unit vectors.

    So only other summaries, and Kendall's tau, need the training samples themselves.
    """

    kind: Kind
    summary: Summary
    centroids: Annotated[Floats, "classes used"]
    """The mean, or for "sum" the sum, of each class's unit vectors; 0 if all are constant."""
    profiles: Annotated[Floats, "samples used"] | None = None
    codes: Annotated[Ints, "samples < classes"] | None = None
    shared: Annotated[Ints, "shared < used"] | None = None
    """The features to correlate over, if not all."""

    @classmethod
    def of(cls, kind: Kind, summary: Summary, profiles: Floats, codes: Ints) -> Self:
        """The method that keeps these training samples."""
        samples = Samples(profiles, *map(pd.RangeIndex, profiles.shape))
        classes = group_moments(_as_units(samples, kind), codes)
        counts = np.bincount(codes, ~constant_rows(profiles))
        return cls(kind, summary, _centroids(classes, counts, summary), profiles, codes)

    def holds_samples(self) -> bool:
        return not _is_linear(self.kind, self.summary)

    def anonymous(self) -> Self:
        return replace(self, profiles=None, codes=None)

    def over(self, present: Bools) -> Self:
        if present.all():
            return self
        shared = np.flatnonzero(present)
        if self.profiles is not None and self.codes is not None:
            cut = self.of(self.kind, self.summary, self.profiles[:, shared], self.codes)
            return replace(cut, shared=shared)
        # Approximate by re-centring and rescaling each class centroid.
        centroids = self.centroids[:, shared] - self.centroids[:, shared].mean(axis=1)[:, None]
        whole, left = (np.linalg.norm(part, axis=1) for part in (self.centroids, centroids))
        centroids *= (whole / np.where(left > 0, left, 1))[:, None]
        return replace(self, centroids=centroids, shared=shared)

    def scores(self, values: Floats) -> Floats:
        values = values if self.shared is None else values[:, self.shared]
        if _is_linear(self.kind, self.summary):
            products = _units(values, self.kind) @ self.centroids.T
            return _or_lowest(np.where(self.centroids.any(axis=1), products, np.nan))
        return self.by_sample(values, np.zeros((len(values), 1), dtype=bool))

    def by_sample(self, values: Floats, hidden: Bools) -> Floats:
        """Summarise the correlations with the training samples, but for the `hidden` pairs."""
        assert self.profiles is not None
        assert self.codes is not None
        scores = np.empty((len(values), len(self.centroids)))
        for part in blocks(len(values), len(self.codes), BULK):
            if self.kind == "kendall":
                found = correlate(values[part].T, self.profiles.T, "kendall", pairwise=False)
            else:
                found = _units(values[part], self.kind) @ self._training_units.T
            np.copyto(found, np.nan, where=hidden[part])
            scores[part] = summarise(found, self.codes, len(self.centroids), self.summary)
        return _or_lowest(scores)

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        """Exact for the mean. Other summaries are shared out as the mean would be."""
        genes = ALL if self.shared is None else self.shared
        first, second = self.centroids[called], self.centroids[other]
        units = np.nan_to_num(_units(values[:, genes], self.kind))
        parts = np.zeros(values.shape)
        if self.summary != "sum":
            units = units - (first + second) / 2
        parts[:, genes] = units * (first - second)
        return parts

    def importances(self) -> Floats:
        return np.ptp(self.centroids, axis=0)

    @cached_property
    def _training_units(self) -> Floats:
        return _units(cast(Floats, self.profiles), self.kind)


def fit_correlations(training: Training, kind: str, summary: Summary) -> Trained:
    """Fit CCM. Without calibration it keeps the samples, to be exact where genes are absent."""
    samples, codes, n_classes = training.samples, training.codes, len(training.classes)
    used = np.flatnonzero(~training.unseen)
    if len(used) < 2:
        raise ValueError(f"X has {len(used)} feature(s), and a correlation needs at least two.")
    if training.unseen.any():
        samples = replace(samples.map(lambda block: block[:, used]), columns=samples.columns[used])
    constant = np.concatenate([constant_rows(block) for _, block in samples.blocks()])
    warn_of_constant(samples.rows[constant].tolist())
    moments = FoldMoments(training, _as_units(samples, kind))

    def centroids(without: int | None) -> Floats:
        counts = np.bincount(codes, ~constant & (training.folds != without))
        classes = [
            one._replace(means=one.means + moments.origin) for one in moments.classes(without)
        ]
        return _centroids(classes, counts, summary)

    method = Correlations(cast(Kind, kind), summary, centroids(None))
    if method.holds_samples() or not training.validate:
        method = replace(method, profiles=np.array(samples.read(), order="C"), codes=codes)
    if not training.validate:
        return Trained(method, used, None)

    # Kendall's tau costs a sort for every pair of samples.
    rows = training.subsample(60, least=5) if kind == "kendall" else training.checked
    rows = rows[training.folds[rows] >= 0]
    scores = np.empty((len(rows), n_classes))
    for fold in np.unique(training.folds[rows]):
        at = np.flatnonzero(training.folds[rows] == fold)
        others = replace(method, centroids=centroids(fold))
        for part, block in samples.blocks(rows[at]):
            if method.holds_samples():
                hidden = np.broadcast_to(training.folds == fold, (len(block), len(codes)))
                scores[at[part]] = method.by_sample(block, hidden)
            else:
                scores[at[part]] = others.scores(block)
    return Trained(method, used, HeldOut(rows, scores))


def _is_linear(kind: str, summary: Summary) -> bool:
    return summary in ("mean", "sum") and kind != "kendall"


@np.errstate(invalid="ignore", divide="ignore")
def _units(values: Floats, kind: str) -> Floats:
    """Rows whose products are correlations; NaN for a constant sample."""
    return unit_columns(values.T if kind == "pearson" else rank_columns(values.T)).T


def _as_units(samples: Samples, kind: str) -> Samples:
    return samples.map(lambda block: np.nan_to_num(_units(block, kind), copy=False))


def _centroids(classes: list[GroupMoments], counts: np.ndarray, summary: Summary) -> Floats:
    """From the moments of unit vectors. `counts` leave out the constant samples, which have 0."""
    totals = np.array([one.n * one.means for one in classes])
    divisors = np.where(counts > 0, 1 if summary == "sum" else counts, np.inf)
    return totals / divisors[:, None]


def _or_lowest(scores: Floats) -> Floats:
    """Put a class without correlations below every other, so that each sample still has a call."""
    lowest = np.fmin.reduce(scores, axis=1, initial=0, keepdims=True) - 1
    return np.where(np.isnan(scores), lowest, scores)
