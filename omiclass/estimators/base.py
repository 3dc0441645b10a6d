"""The scikit-learn interface that all the classifiers share."""

import copy
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

import omiclass
from lps_py._for_omiclass import UNCLASS
from omiclass.core.axis import find_axis
from omiclass.core.features import Features, Layout, survey
from omiclass.core.groups import find_groups
from omiclass.core.preparation import Preparation
from omiclass.core.samples import Samples, as_samples, is_large_container
from omiclass.core.scale import FEWEST_TO_MAP, Scale, fit_scale
from omiclass.core.values import ValueChecks, check_values
from omiclass.estimators.auto.panel import Panel
from omiclass.estimators.migrations import FORMAT_VERSION, as_state, unpickled
from omiclass.estimators.pipeline.adapting import adapted
from omiclass.estimators.pipeline.calibration import fit_calibration, signal_kept
from omiclass.estimators.pipeline.calls import (
    Answer,
    collect,
    contributions,
    held_out_calls,
    table_of_calls,
)
from omiclass.estimators.pipeline.distance import fit_typicality
from omiclass.estimators.pipeline.fitted import BlockScores, Pipeline, freeze
from omiclass.estimators.pipeline.method import Trained
from omiclass.estimators.pipeline.spectra import Spectra
from omiclass.estimators.pipeline.training import Training
from omiclass.estimators.summary import digests, summarise, write_calls_page
from rbase_py.plumbing.arguments import as_choice, as_flag, as_number
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.matrix import as_pandas
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.names import match
from rbase_py.plumbing.stored import blank
from rbase_py.semantics.factor import align_samples

_FEWEST_FOR_CODES = 10
"""In a smaller panel, one high count cannot be told from a code such as 9999."""
_MOST_SEARCHED = 5000
"""The search for near copies compares every pair of samples."""


class Classifier(ClassifierMixin, BaseEstimator):
    """The interface of every classifier in omiclass. Samples are in rows.

    `X` may be an array, any data frame, a sparse matrix, AnnData, an h5ad file or a Dask array.
    Named features are matched by name, in any order. Gaps, and a few absent features, are filled
    from what training learned, so a sample's call never depends on what else is in its batch.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    selected_features_ : Index
        The features that the model uses: names, or positions if the data had none.
    feature_importances_ : ndarray of shape (n_features_in_,)
        0 for a feature that is not used.
    cv_accuracy_ : float
        The balanced accuracy in the inner folds; NaN without calibration, or if only one class
        has samples to spare.
    cv_recall_ : Series
        The same for each class.
    cv_calls_ : DataFrame or None
        The held-out `class` and probabilities of the training samples, or of about 1000 of them.
        They name the samples, so `save_model` leaves them out.
    description : str
        The author's own words on the model, such as its tissue, platform and citation. Set it here
        or in `save_model`.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only if all the names are text.
    """

    calibrate: bool = True
    layer: str | None = None
    description = ""
    fitted_: Pipeline
    cv_calls_: pd.DataFrame | None = None
    _most_absent = 0.2
    _impute_by_rank = False
    _takes_spectra = False

    def _fit(self, training: Training) -> tuple[Pipeline, pd.DataFrame | None]:
        """Learn a preparation and a method, and give what `_assemble` makes of them."""
        raise NotImplementedError

    def _class_scores(self, scored: BlockScores) -> tuple[Floats, Floats]:
        """The scores that users see, and each sample's factor from the method's own to them."""
        return scored.log_odds, scored.factor

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from labelled samples.

        Parameters
        ----------
        X : container of shape (n_samples, n_features)
            May have gaps.
        y : array-like of shape (n_samples,), or str
            A Series is aligned by sample name. A string names a column of AnnData's `obs`.
        groups : array-like of shape (n_samples,), str or False, optional
            Replicates, such as one patient's samples, stay together in every inner fold. By
            default they are sought as `evaluate` seeks them, among up to 5000 samples.
        """
        self.__dict__.pop("fitted_", None)  # A fit that fails leaves no model.
        training, checks = self._training(X, y, groups)
        return self._keep(checks, *self._fit(training))

    def _training(self, X: Any, y: Any, groups: Any) -> tuple[Training, ValueChecks]:
        validate = as_flag(self.calibrate, "calibrate")
        samples = self._samples(X).loaded()
        classes, codes = np.unique(self._labels(y, samples), return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y has one class, {a_few(classes)}; give at least two.")
        if UNCLASS in classes.tolist():
            raise ValueError(f"y has a class named {UNCLASS!r}, which marks no call; rename it.")
        self._trained_on = dict(zip(digests(samples), samples.rows, strict=True))
        samples, checks = check_values(samples)
        labels = classes, codes, self._groups(groups, samples, codes)
        return Training(samples, *labels, validate, *survey(samples), checks.discrete), checks

    def _keep(self, checks: ValueChecks, fitted: Pipeline, calls: pd.DataFrame | None) -> Self:
        if not isinstance(fitted.preparation, Scale):  # A spectrum may well have zeros.
            checks = replace(checks, expressed=checks.expressed[:0])
        if isinstance(fitted.preparation, Panel):  # It takes counts, whatever it was trained on.
            checks = checks.for_any_scale()
            if len(fitted.features.used) < _FEWEST_FOR_CODES:
                checks = replace(checks, limits=np.array([checks.limits[0], np.finfo(float).max]))
        self.fitted_, self.cv_calls_ = freeze(replace(fitted, checks=checks)), calls
        return self

    def _assemble(
        self, training: Training, preparation: Preparation, trained: Trained
    ) -> tuple[Pipeline, pd.DataFrame | None]:
        """The calibrated pipeline around a method, and the training samples' held-out calls."""
        method, used, held_out, by_fold = trained
        features = Features(
            training.samples.columns,
            training.samples.is_frame,
            used,
            training.means[used] if self._impute_by_rank else training.neutral(used),
            self._impute_by_rank,
            training.most_gaps,
            self._most_absent,
            training.undetected(used),
        )
        fitted = Pipeline(training.classes, training.sizes, features, preparation, method, None)
        mapped = 1.0
        if isinstance(preparation, Scale):
            means = training.class_means(used)
            # A signature's genes may stray further than most: by their class's lead and one sd.
            lead = float(np.median(abs(means - means.mean(axis=0)).max(axis=0)))
            scale = replace(preparation, reach=max(preparation.reach, preparation.reach / 2 + lead))
            fitted = replace(fitted, preparation=scale, class_means=means)
            mapped = signal_kept(training, preparation, method, used)
        if held_out is None:
            return fitted, None
        centroids = fit_typicality(training, used, by_fold, isinstance(preparation, Spectra))
        calibration = fit_calibration(training, held_out, centroids, mapped)
        calls = held_out_calls(training, held_out, calibration)
        return replace(fitted, calibration=calibration), calls

    def predict(self, X: Any) -> np.ndarray:
        """Name a class for every sample. A tie goes to the first of `classes_`."""
        codes = self._answer(X, lambda scored: scored.log_odds.argmax(axis=1)).values
        return self.classes_[codes]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class (column), if all classes are equally common."""
        return self._answer(X, lambda one: self.fitted_.probabilities(one.log_odds)).values

    def calls(
        self, X: Any, cut: float = 0.0, *, priors: Any = None, groups: Any = None
    ) -> pd.DataFrame:
        """The table of calls, with a row for each sample.

        Parameters
        ----------
        X : container of shape (n_samples, n_features)
        cut : float, default 0
            Leave a sample "UNCLASS" if no class has this probability.
        priors : mapping or array-like of shape (n_classes,), optional
            How common each class is among such samples. By default, all are equally common.
        groups : array-like of shape (n_samples,), or str, optional
            Give one call for each group, such as a patient's replicates, from their mean
            probabilities. A string names a column of AnnData's `obs`.

        Returns
        -------
        DataFrame
            `class` is "UNCLASS" for a blank, and for a sample that is plainly none of the classes.
            `prob_CLASS` is each class's probability, and `note` any remark. `typicality` is about
            the share of the called class's true members that fit it less well. `candidates` lists
            the fewest classes whose probabilities reach 0.9 together.
        """
        return self._calls(X, cut, priors, groups)[0]

    def adapt(self, X: Any, y: Any, groups: Any = None) -> Self:
        """A new model for the lab that measured these labelled samples. This one is not changed.

        How the samples differ from their classes' training means is subtracted from every later
        sample. Give about three patients of each class, though some of the classes will do. A
        warning names the samples that contradict their labels. The arguments are those of `fit`.
        """
        check_is_fitted(self)
        samples = self._samples(X).loaded()
        labels = self._labels(y, samples)
        codes = match(pd.Index(labels), pd.Index(self.classes_))
        if (codes < 0).any():
            raise ValueError(
                f"y has the class {a_few(pd.unique(labels[codes < 0]))}, but the model knows only "
                f"{a_few(self.classes_)}; leave those samples out, or train on them too."
            )
        patients = self._groups(groups, samples, codes)
        model = copy.copy(self)
        model.fitted_ = freeze(
            adapted(self.fitted_, samples, self._layout(samples), codes, patients)
        )
        return model

    def class_scores(self, X: Any) -> pd.DataFrame:
        """Score each sample (row) for each class (column). The largest score is the call."""
        found = self._answer(X, lambda scored: self._class_scores(scored)[0])
        return pd.DataFrame(found.values, found.samples, self.classes_)

    def decision_function(self, X: Any) -> Floats:
        """The log-odds as an array; for two classes, the second's less the first's."""
        scores = self._answer(X, lambda scored: scored.log_odds).values
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def explain(self, X: Any) -> pd.DataFrame:
        """What each feature (column) adds to each sample's call, against the runner-up class.

        A row sums to the lead of the largest of its `class_scores` over the next. For PPC, the
        columns are the m/z values of `peaks_`.
        """
        found = self._answer(X, lambda one: contributions(one, *self._class_scores(one)))
        return pd.DataFrame(found.values, found.samples, self._explained_features, copy=False)

    def summary(self) -> str:
        """What was trained and how well it did in the inner folds, as text."""
        check_is_fitted(self)
        return summarise(self)

    def report(self, X: Any, path: FilePath, **options: Any) -> None:
        """Write one HTML page: the model, its `calls(X, **options)`, and why any is doubtful."""
        write_calls_page(self, X, self.calls(X, **options), path, **options)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of samples called right, with `y` and the weights aligned as in `fit`."""
        check_is_fitted(self)
        samples = self._samples(X)
        if sample_weight is not None:
            sample_weight = align_samples(sample_weight, "sample_weight", samples.rows)
        return super().score(samples, self._labels(y, samples), sample_weight)

    @property
    def classes_(self) -> np.ndarray:
        return self.fitted_.classes

    @property
    def selected_features_(self) -> pd.Index:
        return self.fitted_.features.names[self.fitted_.features.used]

    _explained_features = selected_features_

    @property
    def _scored_features(self) -> pd.Index:
        """The names of the values that the method scores."""
        return self.fitted_.preparation.scored_features(self.fitted_.features)

    @property
    def n_features_in_(self) -> int:
        return len(self.fitted_.features.names)

    @property
    def feature_names_in_(self) -> np.ndarray:
        if self.fitted_.features.names.inferred_type != "string":
            raise AttributeError("The training data had no text names for their features.")
        return np.asarray(self.fitted_.features.names, dtype=object)

    @property
    def feature_importances_(self) -> Floats:
        importances = np.zeros(self.n_features_in_)
        importances[self.fitted_.features.used] = self.fitted_.method.importances()
        return importances

    @property
    def cv_recall_(self) -> pd.Series:
        recall = np.full(len(self.classes_), np.nan)
        if (calibration := self.fitted_.calibration) is not None:
            recall[calibration.validation.classes] = calibration.validation.recall
        return pd.Series(recall, self.classes_, name="recall")

    @property
    def cv_accuracy_(self) -> float:
        recall = self.cv_recall_.dropna()
        return float(recall.mean()) if len(recall) > 1 else np.nan

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fitted_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Pickle our own classifiers by their public names, so that their modules can move."""
        if type(self) is getattr(omiclass, type(self).__name__, None):
            return blank, (type(self).__name__,), self.__getstate__()
        return super().__reduce_ex__(protocol)

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"format_version": FORMAT_VERSION}
        if "fitted_" in state:
            state["fitted_"] = as_state(self.fitted_)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        ours = next(kind for kind in type(self).__mro__ if kind.__module__.startswith("omiclass."))
        self.__dict__.update(unpickled(dict(state), vars(ours()), self))

    def _answer(
        self, X: Any, pick: Callable[[BlockScores], np.ndarray], allow_empty: bool = False
    ) -> Answer:
        """Score new samples, and keep what `pick` takes from each block."""
        check_is_fitted(self)
        samples = self._samples(X)
        return collect(self.fitted_, samples, self._layout(samples), pick, allow_empty)

    def _calls(self, X: Any, cut: float, priors: Any, groups: Any) -> tuple[pd.DataFrame, Floats]:
        check_is_fitted(self)
        cut, samples = as_number(cut, "cut", 0, 1), self._samples(X)
        return table_of_calls(self.fitted_, samples, self._layout(samples), cut, priors, groups)

    def _layout(self, new: Samples) -> Layout:
        return self.fitted_.preparation.locate(new, self.fitted_.features, type(self).__name__)

    def _samples(self, X: Any) -> Samples:
        if isinstance(X, str | os.PathLike) and not os.fspath(X).lower().endswith(".h5ad"):
            X = self._read_spectra(X) if self._takes_spectra else X
        # scikit-learn's checks would drop names and masks, and take longer than a fit on a frame.
        X = as_pandas(X)
        own = pd.DataFrame | np.ma.MaskedArray | Samples | str | os.PathLike
        if not (isinstance(X, own) or hasattr(X, "obs_names") or is_large_container(X)):
            X = check_array(X, ensure_all_finite=False, estimator=self, input_name="X")
        # A model that was trained on a layer may be given plain tables later.
        is_plain = not (hasattr(X, "layers") or isinstance(X, str | os.PathLike))
        return as_samples(X, None if is_plain and hasattr(self, "fitted_") else self.layer)

    def _read_spectra(self, path: FilePath) -> pd.DataFrame:
        """The spectra in a file or folder: once the model is fitted, on its grid."""
        from omiclass.readers.spectra.read import read_like, read_spectra

        settings = self.get_params(deep=False)
        if not hasattr(self, "fitted_"):
            return read_spectra(path, peaks=settings.get("peaks"))
        if (axis := find_axis(self.fitted_.features.names, settings.get("mz"))) is None:
            raise ValueError(f"{path} holds spectra, but the model's features are no m/z values.")
        low, high = settings.get("mz_min") or 0, settings.get("mz_max") or np.inf
        grid = np.unique(axis.mz[(axis.mz >= low) & (axis.mz <= high)])
        return read_like(path, grid, bool(axis.batches), settings.get("peaks"))

    def _groups(self, groups: Any, samples: Samples, codes: Ints) -> Ints:
        if groups is not None and groups is not False:
            return samples.labels(groups, "groups").codes
        found = None
        if groups is None and self.calibrate and len(codes) <= _MOST_SEARCHED:
            found = find_groups(samples.thinned(1000), codes)
        return np.arange(len(codes)) if found is None else found

    def _labels(self, y: Any, samples: Samples) -> np.ndarray:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if isinstance(y, list | tuple):
            y = np.asarray(y, dtype=object)  # Or a NaN among text would become the class "nan".
        if not isinstance(y := as_pandas(y), pd.Series | pd.DataFrame | Mapping | str):
            y = column_or_1d(np.asarray(y), warn=True)
        factor = samples.labels(y, "y")
        labels = factor.levels.to_numpy()[factor.codes]
        if labels.dtype.kind == "f" and np.isinf(labels).any():
            raise ValueError("y holds an infinite value; give class labels.")
        if factor.levels.inferred_type not in ("string", "integer"):
            check_classification_targets(labels)
        return labels


@dataclass(eq=False, repr=False, kw_only=True)
class ExpressionClassifier(Classifier):
    """A classifier that can put new samples on the scale of its training data.

    Parameters
    ----------
    normalize : {"auto", "always", "never"}, default "auto"
        With "auto", training data that look unlogged are logged, and a new sample that is not on
        their scale is mapped onto their quantiles. "always" maps every sample.
    calibrate : bool, default True
        Fit the probabilities to out-of-fold scores. With `normalize="never", calibrate=False`
        the estimator is the published method, but for far-out and missing values.
    layer : str, optional
        The layer to read, if `X` is AnnData or an h5ad file.
    """

    normalize: str = "auto"
    calibrate: bool = True
    layer: str | None = None

    def _fit(self, training: Training) -> tuple[Pipeline, pd.DataFrame | None]:
        normalize = as_choice(self.normalize, ("auto", "always", "never"), "normalize")
        always, count = normalize == "always", len(training.samples.columns)
        if always and count < FEWEST_TO_MAP:
            raise ValueError(
                f"normalize is 'always', but quantiles need {FEWEST_TO_MAP} features and the "
                f"matrix has {count}; use 'auto'."
            )
        preparation, rows = Preparation(), training.checked
        if always or (normalize == "auto" and not training.discrete):
            training = training.on_one_scale()
            codes = training.codes[rows]
            preparation = fit_scale(training.samples, rows, codes, log=True, always=always)
            training = training.scaled(preparation)
        training = training.imputed(self._impute_by_rank)
        return self._assemble(training, preparation, self._train(training))

    def _train(self, training: Training) -> Trained:
        """Fit the method to prepared and imputed samples. A feature that had no value is 0."""
        raise NotImplementedError
