"""The classifier to use when unsure which to use."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import Tags

from omiclass.core.axis import holds_spectra
from omiclass.core.features import fill_gaps
from omiclass.core.preparation import Preparation
from omiclass.core.samples import Samples
from omiclass.core.scale import Scale, fit_scale
from omiclass.estimators.auto.fit import Selection, fit_stack, screen
from omiclass.estimators.auto.linear import MEMBERS, Linear
from omiclass.estimators.auto.panel_fit import fit_panels
from omiclass.estimators.base import Classifier
from omiclass.estimators.pipeline.calibration import Calibration, fit_calibration
from omiclass.estimators.pipeline.calls import held_out_calls
from omiclass.estimators.pipeline.distance import fit_typicality
from omiclass.estimators.pipeline.fitted import Pipeline, Transfer
from omiclass.estimators.pipeline.method import Trained
from omiclass.estimators.pipeline.spectra import fit_spectra
from omiclass.estimators.pipeline.training import N_FOLDS, Training
from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.arrays import Floats, Ints

_SMALLEST_PANEL = 2
"""A panel compares its genes with each other."""
_MOST_SAMPLES = 20_000
_HELD_OUT, _HELD_OUT_EACH = 800, 50
"""Once so many patients are held out, in all and of each class, further folds add little."""
_FOR_THE_SCALE = 200
_CLEARLY_BETTER = 0.02
"""In log loss."""
_MOST_OF_THE_SIGNAL = 0.75


class AutoClassifier(Classifier):
    """Normalise, combine three linear classifiers and calibrate. It needs no tuning.

    Counts and intensities are logged, and the 2000 features that tell the classes apart best are
    kept. Ridge regression, ridge LDA and LPS are weighed by their scores in five inner folds. They
    are fitted twice: to the samples as measured, and to the samples mapped onto common quantiles.
    The second model calls samples that seem to come from another study, and all samples if it did
    better in the folds. New data may lack up to half of the features that are kept.

    Mass spectra, as columns labelled by m/z or as a folder, are preprocessed as by
    `SpectrumPreprocessor` in place of being logged and mapped. New ones may have another grid.

    Of more than 20,000 training samples, that many are used, spread evenly over the classes.

    Parameters
    ----------
    top_n : int, optional
        Choose a panel of at most this many features for all classes together, in every inner fold.
        Ridge LDA then scores a sample's logs relative to the panel's, so that counts, -Ct and -dCt
        of those features alone can be called. Of spectra, it takes distinct peaks.
    layer : str, optional
        The layer to read, if `X` is AnnData or an h5ad file.

    Attributes
    ----------
    cv_accuracy_ : float
        The balanced accuracy in the inner folds. The same folds weighed the classifiers, so
        `evaluate` gives the stricter estimate.
    choices_ : dict
        "log" and "normalize" say whether the data were logged, and whether every sample is mapped.
        "shares" gives each classifier's part in the score.
    panel_ : DataFrame of shape (n_selected_features, n_classes)
        With `top_n`: whether each feature is "up" or "down" in each class, the strongest first.
    weights_ : DataFrame of shape (n_selected_features, n_classes)
        What a unit of each prepared feature adds to each class's log-odds, for a typical sample.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> X, y = load_golub()
    >>> model = AutoClassifier().fit(X[::2], y[::2])
    >>> model.calls(X.loc[["S02", "S38"]])["class"].tolist()
    ['ALL', 'AML']
    >>> list(model.choices_["shares"])
    ['ridge regression', 'ridge LDA', 'LPS']
    """

    _most_absent = 0.5
    _takes_spectra = True

    def __init__(self, *, top_n: int | None = None, layer: str | None = None) -> None:
        self.top_n = top_n
        self.layer = layer

    @property
    def choices_(self) -> dict[str, object]:
        scale, shares = self.fitted_.preparation, cast(Linear, self.fitted_.method).shares
        return {
            "log": isinstance(scale, Scale) and scale.log,
            "normalize": isinstance(scale, Scale) and scale.always,
            "shares": dict(zip(MEMBERS, shares.round(2).tolist(), strict=True)),
        }

    @property
    def weights_(self) -> pd.DataFrame:
        slope = cast(Calibration, self.fitted_.calibration).slope
        weights = slope * cast(Linear, self.fitted_.method).weights
        weights -= weights.mean(axis=1, keepdims=True)
        return pd.DataFrame(weights, self.selected_features_, self.classes_)

    @property
    def panel_(self) -> pd.DataFrame:
        if not self.top_n or (means := self.fitted_.class_means) is None:
            raise AttributeError("Only a model that was trained with top_n has a panel.")
        directions = np.where(means > means.mean(axis=0), "up", "down")
        names = self.selected_features_.to_flat_index().rename("feature")
        table = pd.DataFrame(directions.T, names, self.classes_)
        return table.iloc[np.argsort(-self.fitted_.method.importances(), kind="stable")]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.top_n is not None  # Blind to a sample's level.
        return tags

    def _fit_sizes(self, X: Any, y: Any, groups: Any, sizes: Sequence[int]) -> list[Self]:
        """A fitted copy for each `top_n`, from one search."""
        training, checks = self._training(X, y, groups)
        fits = zip(sizes, self._fit_panels(training, sizes), strict=True)
        return [clone(self).set_params(top_n=size)._keep(checks, *fit) for size, fit in fits]

    def _fit_panels(
        self, training: Training, sizes: Sequence[int]
    ) -> Iterator[tuple[Pipeline, pd.DataFrame | None]]:
        sizes = [as_count(size, "top_n", _SMALLEST_PANEL) for size in sizes]
        given, preparation, training = _prepared(training)
        for used, parts in fit_panels(given, preparation, training, sizes):
            fitted, calls = self._assemble(*parts)
            names, from_frame = training.samples.columns, training.samples.is_frame
            features = replace(fitted.features, names=names, from_frame=from_frame, used=used)
            yield replace(fitted, features=features, class_means=training.class_means(used)), calls

    def _fit(self, training: Training) -> tuple[Pipeline, pd.DataFrame | None]:
        if self.top_n is not None:
            return next(self._fit_panels(training, [self.top_n]))
        given, scale, training = _prepared(training)
        union, selections = screen(training)
        chosen = selections[0].features

        own = fit_stack(_held(training, union, training.samples.blocks(columns=union)), selections)
        trained = Trained(own.method, union[chosen], own.held_out, _by_fold(union, selections))
        fitted, calls = self._assemble(training, scale, trained)
        if not isinstance(scale, Scale):  # Spectra and discrete values are never mapped.
            return fitted, calls

        blocks = ((at, scale.map(block, union)) for at, block in given.blocks())
        mapped = _held(training, union, blocks)
        method, held_out, information = fit_stack(mapped, selections, scale.profile.mean())
        test = fit_typicality(mapped, chosen, _by_fold(np.arange(len(union)), selections))
        calibration = fit_calibration(mapped, held_out, test)
        if information > own.information + _CLEARLY_BETTER:
            scale = replace(scale, always=True)
            fitted = replace(fitted, preparation=scale, method=method, calibration=calibration)
            fitted = replace(fitted, class_means=mapped.class_means(chosen))
            return fitted, held_out_calls(mapped, held_out, calibration)
        ranks_suffice = information >= _MOST_OF_THE_SIGNAL * own.information
        return replace(fitted, transfer=Transfer(method, calibration, ranks_suffice)), calls


def _prepared(training: Training) -> tuple[Samples, Preparation, Training]:
    """The samples before they are prepared, the preparation that suits them, and its result."""
    if len(training.codes) > _MOST_SAMPLES:
        training = _subset(training, training.subsample(_MOST_SAMPLES))
    enough = max(_HELD_OUT / training.sizes.sum(), _HELD_OUT_EACH / training.sizes.min())
    training = replace(training, folds_run=math.ceil(enough * N_FOLDS))
    if holds_spectra(training.samples):
        return training.samples, *fit_spectra(training)
    if training.discrete:
        return training.samples, Preparation(), training.imputed()
    training = training.on_one_scale()
    given, rows = training.samples, training.subsample(_FOR_THE_SCALE)
    scale = fit_scale(given, rows, training.codes[rows], log=True)
    return given, scale, training.scaled(scale).imputed()


def _by_fold(union: Ints, selections: list[Selection]) -> dict[int, Ints]:
    return {one.fold: union[one.features] for one in selections if one.fold is not None}


def _subset(training: Training, rows: Ints) -> Training:
    samples, codes, groups = training.samples.take(rows), training.codes, training.groups
    return replace(training, samples=samples, codes=codes[rows], groups=groups[rows])


def _held(training: Training, features: Ints, blocks: Iterable[tuple[slice, Floats]]) -> Training:
    """Gather prepared blocks of some features, without gaps, as every fold reads them again."""
    samples, shape = training.samples, (len(training.codes), len(features))
    # Doubles would outgrow large data that are sparse, or in single precision themselves.
    values = np.empty(shape, np.float64 if samples.can_hold(math.prod(shape)) else np.float32)
    fills = training.means if training.lows is None else np.fmin(training.lows, training.means)
    for rows, block in blocks:
        values[rows] = fill_gaps(block, fills[features])
    return replace(training, samples=Samples(values, samples.rows, samples.columns[features]))
