"""Peak Probability Contrasts as a scikit-learn classifier."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from omiclass.core.axis import Axis, as_data, find_axis, is_peak_table, plain_axis
from omiclass.core.features import Features, fill_gaps
from omiclass.core.samples import as_samples
from omiclass.core.spectra import are_joined_lists
from omiclass.estimators.base import Classifier
from omiclass.estimators.pipeline.calibration import fit_calibration
from omiclass.estimators.pipeline.calls import held_out_calls
from omiclass.estimators.pipeline.distance import fit_typicality
from omiclass.estimators.pipeline.fitted import Pipeline
from omiclass.estimators.pipeline.method import HeldOut
from omiclass.estimators.pipeline.training import Training
from omiclass.estimators.ppc.peaks import PeakRule, PeakSites, split_model
from ppc_py import PPCModel, ppc_train
from ppc_py._for_omiclass import BLANK, Parms, as_parms, peak_table, report_left_out, validate
from rbase_py.plumbing.arguments import as_flag
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import quietly

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOSTLY = 0.95
"""If this share of the training spectra has a peak, one without any is a blank."""


@dataclass(eq=False, repr=False)
class PPCClassifier(Classifier):
    """Classify mass spectra by the peaks that they have: `ppc_py.ppc_train`, samples in rows.

    `X` holds raw spectra or peak heights, with columns labelled by m/z or by (batch, m/z), or is a
    folder for `read_spectra`. New spectra may have other m/z values. In `calls`, a blank or a
    spectrum that is like no class is "UNCLASS". A blank training spectrum is left out.

    Parameters
    ----------
    mz : array-like of shape (n_features,), optional
        The m/z of each column. By default the column labels, if they are numbers; otherwise
        1, 2, 3, and so on.
    peaks : bool, optional
        Whether `X` is a table of peak heights, with 0 or NaN for an absent peak, and not raw
        spectra. By default it is if its m/z values are unevenly spaced or, where they leave that
        open, if neighbouring columns are unrelated.
    preprocess : bool, default True
        Whether raw spectra go through the steps of `SpectrumPreprocessor`.
    smoothing, baseline, max_drift
        The settings of those steps.
    calibrate : bool, default True
        Whether probabilities are fitted to held-out spectra. If not, they are R's `prob`, which
        stays near 1 / n_classes.
    threshold : float, optional
        The shrinkage. By default it is chosen by cross-validation.
    span, stn, minht : float, optional
        As in `user_parms`: the peak window, and the least height over the background and in all.
        By default they suit the preprocessed spectra; without preprocessing they are 201, 1 and 0.
    smoothing_span, peak_gap, nclust, recluster, nsplits, fix_at_one, mz_min, mz_max
        As in `user_parms`.
    metric : {"euclidean", "binomial", "absolute"}
    seed : int, optional
        For the folds and for equally good cuts. Without it, every fit is still the same.
    layer : str, optional
        The layer of an AnnData to use.

    Attributes
    ----------
    peaks_ : DataFrame
        The discriminating peaks, strongest first: `mz`, the height `cut`, and the share of each
        class above it.
    threshold_ : float
    model_ : PPCModel
        The result of each step, for the plots of `ppc_py`. It holds the training spectra's peaks,
        so `save_model` leaves it out.
    selected_features_ : Index
        The columns within the m/z range, all of which serve to find the peaks.

    Examples
    --------
    >>> from omiclass import PPCClassifier, load_spectra
    >>> X, y = load_spectra()
    >>> classifier = PPCClassifier().fit(X, y, groups=X.index.str[:-1])
    >>> list(classifier.peaks_.columns)
    ['mz', 'cut', 'share_cancer', 'share_control']
    >>> list(classifier.calls(X).columns)
    ['class', 'prob_cancer', 'prob_control', 'note', 'typicality', 'candidates']
    """

    _takes_spectra = True

    mz: Any = None
    _: KW_ONLY
    peaks: bool | None = None
    preprocess: bool = True
    smoothing: float | None = None
    baseline: float | None = None
    max_drift: float = 0.01
    calibrate: bool = True
    threshold: float | None = None
    span: float | None = None
    smoothing_span: float = 0.05
    stn: float | None = None
    minht: float | None = None
    peak_gap: float | None = None
    nclust: int | None = None
    recluster: bool = False
    nsplits: int = 10
    fix_at_one: bool = False
    mz_min: float | None = None
    mz_max: float | None = None
    metric: str = "euclidean"
    seed: int | None = None
    layer: str | None = None

    @property
    def peaks_(self) -> pd.DataFrame:
        sites, rule = self._sites, self._rule
        places = sites.site_mz, sites.site_batch, sites.finder.batches
        return peak_table(*places, rule.cuts, rule.shares, self.classes_).iloc[sites.needed]

    @property
    def threshold_(self) -> float:
        return self._rule.threshold

    @property
    def feature_importances_(self) -> Floats:
        """Each peak's importance stands at the column that is nearest to it."""
        sites, strengths = self._sites, self._rule.importances()
        importances = np.zeros(self.n_features_in_)
        for site in sites.needed:
            gaps = abs(sites.mz - sites.site_mz[site])
            gaps[sites.batch != sites.site_batch[site]] = np.inf
            importances[self.fitted_.features.used[gaps.argmin()]] += strengths[site]
        return importances

    @property
    def _sites(self) -> PeakSites:
        return cast(PeakSites, self.fitted_.preparation)

    @property
    def _rule(self) -> PeakRule:
        return cast(PeakRule, self.fitted_.method)

    @property
    def _explained_features(self) -> pd.Index:
        return self._scored_features[self._sites.needed]

    def plot_peaks(self, X: Any, y: Any, top: int = 10) -> "Figure":
        """Draw each class's mean spectrum, preprocessed, and mark the `top` strongest peaks."""
        from omiclass.estimators.ppc.figure import plot_peaks

        check_is_fitted(self)
        samples = self._samples(X).loaded()
        block = self._layout(samples).select(samples.read(), samples.rows)
        spectra = self._sites.spectra(block, self.fitted_.features)
        return plot_peaks(self._sites, *spectra, self._labels(y, samples), top)

    def _fit(self, training: Training) -> tuple[Pipeline, pd.DataFrame | None]:
        as_flag(self.preprocess, "preprocess")
        samples, labelled = training.samples, find_axis(training.samples.columns, self.mz)
        is_table = is_peak_table(samples, labelled) if self.peaks is None else self.peaks
        numbered = as_flag(is_table, "peaks") and labelled is None
        parms = {name: getattr(self, name) for name in Parms._fields if hasattr(self, name)}
        if numbered:  # Column numbers do not say which peaks are the same.
            parms |= {"peak_gap": 0, "nclust": None}
        axis = labelled or plain_axis(np.arange(1.0, samples.shape[1] + 1))
        used = _within(axis.mz, as_parms(parms))
        axis = Axis(axis.mz[used], axis.batch[used], axis.batches)

        values = samples.values  # The preprocessing converts a few spectra at a time.
        if is_table or not (self.preprocess and isinstance(values, np.ndarray)):
            values = samples.read()
        values = values if len(used) == samples.shape[1] else values[:, used]
        rows, means = np.arange(len(values)), np.zeros(len(used))
        if not (is_table or self.preprocess):
            means = np.nan_to_num(training.means[used])
            values = fill_gaps(values, means) if training.most_gaps else values
        elif is_table and self.preprocess and not numbered:
            usable = (values > 0).any(axis=1)
            report_left_out(samples.rows, np.where(usable, "", BLANK))
            values, rows = values[usable], rows[usable]
        data = as_data(values, samples.rows[rows], axis, (self.minht or 0) if is_table else None)
        self.model_ = model = self._train_on(data, training, rows[data["patient_labels"]], parms)

        rows = rows if is_table else rows[np.asarray(model.data["patient_labels"])]
        heights = replace(as_samples(model.ppc_fit.ht.T), rows=samples.rows[rows])
        by_site = training.on_spectra(heights, rows)
        listed = is_table and not numbered and are_joined_lists(axis.mz, values)
        gaps = training.most_gaps, 1.0 if listed else self._most_absent
        features = Features(samples.columns, samples.is_frame, used, means, False, *gaps)
        sites, rule = split_model(
            model,
            mz=axis.mz,
            batch=axis.batch,
            has_mz=labelled is not None,
            kind_given=self.peaks is not None,
            needs_peak=bool(heights.read().any(axis=1).mean() >= _MOSTLY),
        )
        fitted = Pipeline(training.classes, by_site.sizes, features, sites, rule, None)
        if not self.calibrate:
            return fitted, None
        held_out = self._held_out(model, by_site)
        centroids = fit_typicality(by_site, np.arange(heights.shape[1]), spectra=True)
        calibration = fit_calibration(by_site, held_out, centroids)
        calls = held_out_calls(by_site, held_out, calibration)
        return replace(fitted, calibration=calibration), calls

    def _train_on(
        self, data: dict[str, Any], training: Training, rows: Ints, parms: dict[str, Any]
    ) -> PPCModel:
        """Run `ppc_train` on spectra that come from these `rows` of the training samples."""
        training.require_classes(rows)
        settings = {name: getattr(self, name) for name in ("smoothing", "baseline", "max_drift")}
        replicated = len(np.unique(training.groups)) < len(training.groups)
        return ppc_train(
            data | {"ytr": pd.Categorical.from_codes(training.codes[rows], training.classes)},
            parms,
            preprocess=settings if self.preprocess else False,
            groups=training.groups[rows] if replicated else None,
            threshold=self.threshold,
            metric=self.metric,
            seed=self.seed,
        )

    def _held_out(self, model: PPCModel, training: Training) -> HeldOut:
        """Use the folds that chose the threshold, or else run them for this threshold alone."""
        cv, rows = model.cv, np.arange(len(training.codes))
        if np.bincount(training.codes).min() < 2:
            return HeldOut(rows[:0], np.empty((0, len(training.classes))))
        if cv is None or model.metric != "euclidean":
            threshold, numsites = np.array([model.threshold]), np.array([len(model.peaks)])
            fit = replace(model.ppc_fit, threshold=threshold, numsites=numsites)
            with quietly():
                cv = validate(fit, model.data, model.user_parms, self.seed, model.metric)
        return HeldOut(rows, cv.prob[:, :, (cv.threshold == model.threshold).argmax()])


def _within(mz: Floats, parms: Parms) -> Ints:
    """The columns in the range; all if there are none, which `ppc_train` then explains."""
    within = (mz > 0) & (mz >= (parms.mz_min or 0)) & (mz <= (parms.mz_max or np.inf))
    return np.flatnonzero(within) if within.any() else np.arange(len(mz))
