"""The whole method in one call, and the model that it gives."""

import os
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ppc_py._cv import CVFit, cross_validate
from ppc_py._data import Data, get_classes, get_grid
from ppc_py._match import PeakFit, match_fit
from ppc_py._parms import UserParms, as_parms
from ppc_py._predict import METRICS, SUMMARIES, PPCFit, classify
from ppc_py._sites import CentroidFit, ppc_make_centroid_list
from ppc_py._splits import Cuts, SplitFit, get_splits
from ppc_py._ties import NO_DRAWS, LikeR
from ppc_py._workflow.load import ppc_load_new
from ppc_py._workflow.peak_data import (
    as_peak_data,
    onto_grid,
    require_measured,
    require_spectra,
    true_positions,
    with_limits,
)
from ppc_py._workflow.peak_finder import SETTINGS, PeakFinder
from ppc_py._workflow.preprocess import Preprocess, as_settings, fit_batches, for_prepared
from rbase_py.plumbing.arguments import as_choice, as_number
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.spectra.preprocessing import Preprocessing
from rbase_py.semantics.random import Seed, as_stream
from rbase_py.semantics.record import Record

_THRESHOLDS = 30  # R's default in `ppc.predict`.
_SLOPES = np.geomspace(0.3, 100, 25)  # Our own grid, from nearly flat to nearly certain.


class PPCModel(Record):
    """A trained classifier, from `ppc_train`, with the result of each step."""

    classes: pd.Index
    """The caller's labels."""
    peaks: pd.DataFrame
    """The discriminating peaks, strongest first, by site number: true `mz`, `batch` if there are
    batches, the height `cut`, and for each class the `share_...` of its spectra above the cut."""
    threshold: float
    cv_error: float
    """The cross-validated error at `threshold`. It is optimistic, as it guided the choice.
    NaN if the caller gave the threshold."""
    metric: str
    summ: str
    user_parms: dict[str, Any]
    """The settings that the steps used: the caller's, and those that followed from the data."""
    mz: Floats | None
    """The grid of the raw training spectra; None if they were peak lists."""
    batches: list[Any] | None
    data: dict[str, Any]
    """The training data as the steps saw it: one peak matrix per patient, and no `xtr`."""
    centroid_fit: CentroidFit
    peak_fit: PeakFit
    split_fit: SplitFit
    ppc_fit: PPCFit
    cv: CVFit | None
    preprocessing: list[Preprocessing] | None = None
    """What was learned from raw spectra, for each batch; None without preprocessing."""

    def predict(self, new: Data | FilePath) -> pd.Series:
        """Name the class of each new spectrum, or with batches of each patient.

        A call depends on that spectrum alone. A tie goes to the first of `classes`.

        Parameters
        ----------
        new : mapping or path
            Like the training data, or a folder for `ppc_load_new`. Raw spectra on another grid
            are interpolated. Without `mz`, the grid is the row labels of `xtr` if they are
            m/z values, or else the training grid.

        Returns
        -------
        Series
            By sample or patient label. After preprocessing, a blank is "UNCLASS".
        """
        fit, faults = self._classify(new)
        calls = pd.Series(self.classes[fit.yhat[:, 0]], index=faults.index, name="class")
        bad = (faults != "").to_numpy()
        return calls.astype(object).mask(bad, "UNCLASS") if bad.any() else calls

    def predict_proba(self, new: Data | FilePath) -> pd.DataFrame:
        """The `prob` of `ppc_predict`, with one row per sample and one column per class.

        It ranks classes and samples, but is not calibrated: it stays near 1 / n_classes.
        """
        fit, faults = self._classify(new)
        return pd.DataFrame(fit.prob[:, :, 0], index=faults.index, columns=self.classes)

    def _classify(self, new: Data | FilePath) -> tuple[PPCFit, pd.Series]:
        if isinstance(new, str | os.PathLike):
            new = ppc_load_new(new, self)
        require_spectra(new, "new")
        finder = peak_finder(self)
        new = finder.like_training(new)
        if new.get("xtr") is not None:
            require_measured(new, self.peaks, self.centroid_fit.peak_gap)
        peaklist, faults = finder.find(new)
        if (bad := faults[faults != ""]).size:
            warn(f"{len(bad)} of the spectra get no class: {a_few(bad.index)} ({bad.iloc[0]}).")
        found = match_fit(self.centroid_fit, self.data["logmz"], peaklist, NO_DRAWS)
        thresholds = np.array([self.threshold])
        fit = classify(self.split_fit, found, thresholds, self.metric, self.summ, NO_DRAWS)
        fit.prob[(faults != "").to_numpy()] = 1 / len(self.classes)
        return fit, faults


def peak_finder(model: PPCModel) -> PeakFinder:
    """The part of a model that takes new spectra to their peaks."""
    parms, start = as_parms(model.user_parms), float(model.data["mz"][0])
    settings = {name: getattr(parms, name) for name in SETTINGS}
    return PeakFinder(model.mz, start, model.batches, model.preprocessing, **settings)


def ppc_train(
    data: Data,
    user_parms: UserParms = None,
    *,
    preprocess: Preprocess = True,
    groups: Any = None,
    threshold: float | None = None,
    metric: str = "euclidean",
    summ: str = "mean",
    seed: Seed = None,
) -> PPCModel:
    """Train a classifier: preprocessing, peaks, sites, cuts, and a cross-validated threshold.

    Of the thresholds that keep a site and do about as well as the best, the middle one is taken.
    They are judged by log loss for preprocessed spectra, and otherwise by the error.
    R has no such function, so `omiclass.like_r` does not affect it.

    Parameters
    ----------
    data : mapping
        As from `ppc_load`: `ytr`, and either `xtr` (points x spectra) with `mz`, or `peaklist`.
        If it has both, the peaks are found afresh. Missing intensities are interpolated. Batches
        need `batch_labels` and `patient_labels`.
    user_parms : mapping, optional
        The settings of the steps. Without `mz_min` and `mz_max`, the whole range is used.
    preprocess : bool or mapping, default True
        Whether raw spectra are made comparable first: square root, smoothing, baseline, total ion
        current and alignment. A blank is then left out, with a warning, `span` defaults to 0.5%
        of m/z, `stn` to 0 and `minht` to the noise floor. A mapping can set the windows
        `smoothing` and `baseline`, in m/z, and `max_drift`, as a share of m/z. False gives the
        numbers of R's steps.
    groups : array-like, optional
        A label for each spectrum. Replicates share theirs, and stay together in the folds.
        By default `data["groups"]`, if there is one.
    threshold : float, optional
        Use this one, and skip the cross-validation.
    metric, summ : str
        As in `ppc_predict`. The cross-validation always assesses the defaults given here.
    seed : int or RandomStream, optional
        For the folds, and for ties in training. Without it, each step starts from seed 1. New
        spectra are classified without chance.

    Returns
    -------
    PPCModel
        With `predict`, `predict_proba` and the table `peaks`.

    Examples
    --------
    >>> mz = np.arange(1000, 3000)
    >>> def spectrum(centre):
    ...     return np.exp(-((mz - centre) ** 2) / 50)
    >>> xtr = np.column_stack([spectrum(1500), spectrum(1501), spectrum(2400), spectrum(2401)])
    >>> model = ppc_train({"mz": mz, "xtr": xtr, "ytr": ["ill", "ill", "well", "well"]})
    >>> model.peaks.round(1)
              mz  cut  share_ill  share_well
    site
    0     1500.5  0.0        1.0         0.0
    1     2400.5  0.0        0.0         1.0
    >>> model.predict({"xtr": spectrum(2399)}).tolist()
    ['well']
    """
    require_spectra(data, "data")
    metric = as_choice(metric, METRICS, "metric", partial=True)
    summ = as_choice(summ, SUMMARIES, "summ", partial=True)
    given = None if threshold is None else np.array([as_number(threshold, "threshold", 0)])
    stream = None if seed is None else as_stream(seed)
    settings, parms = as_settings(preprocess), with_limits(data, user_parms)
    grid, steps = None, None
    if groups is not None:
        data = {**data, "groups": groups}
    if data.get("xtr") is not None:
        grid = get_grid(data)[0].copy()
        if settings is None:
            data = onto_grid(data, grid)
        else:
            steps, data = fit_batches(data, parms, settings)
            parms = for_prepared(parms, steps)
    data = as_peak_data(data, parms)

    sites = ppc_make_centroid_list(data, parms)
    match = partial(match_fit, sites, data["logmz"], data["peaklist"])
    found = match(LikeR(as_stream(stream)))
    classes = get_classes(data, len(data["peaklist"]))
    heights = np.where(found.ind, found.ht, 0.0)
    splits = Cuts(heights, as_parms(parms)).choose(classes, as_stream(stream))
    # R matches the peaks again, with new draws. Where positions must be equal, none can matter.
    draws = LikeR(as_stream(stream))
    again = match(draws) if sites.peak_gap else found
    fit = classify(splits, again, _THRESHOLDS if given is None else given, metric, summ, draws)
    if not fit.numsites.any():
        advice = "check the labels and settings" if given is None else "lower the threshold"
        raise ValueError(f"No peak differs enough between the classes to classify by; {advice}.")
    cv = validate(fit, data, parms, stream, "euclidean") if given is None else None
    best = 0 if cv is None else _best_threshold(cv, data.get("groups"), steps is not None)
    mz, batch = true_positions(sites.cent[:, 0], data, parms)
    batches = None if data.get("batch_labels") is None else data["batches"]
    shares, cuts = get_splits(splits, len(mz))
    return PPCModel(
        classes=classes.levels,
        peaks=peak_table(mz, batch, batches, cuts, shares, classes.levels).iloc[fit.sites[best]],
        threshold=float(fit.threshold[best]),
        cv_error=np.nan if cv is None else float(cv.err[best]),
        metric=metric,
        summ=summ,
        user_parms=parms,
        mz=grid,
        batches=batches,
        data=data,
        centroid_fit=sites,
        peak_fit=found,
        split_fit=splits,
        ppc_fit=fit,
        cv=cv,
        preprocessing=steps,
    )


def validate(fit: PPCFit, data: Data, parms: UserParms, seed: Seed, metric: str) -> CVFit:
    """Cross-validate the thresholds of a fit to `data`, with its groups kept together."""
    return cross_validate(fit, data, parms, LikeR(as_stream(seed)), metric, for_train=True)


def _best_threshold(cv: CVFit, groups: Ints | None, preprocessed: bool) -> int:
    if not preprocessed:
        return by_error(cv.err, cv.se, cv.numsites > 0, len(cv.y))
    count = len(cv.y) if groups is None else len(np.unique(groups))
    return by_log_loss(cv.prob, cv.y.codes, cv.numsites > 0, count)


def peak_table(
    mz: Floats, batch: Ints, batches: list[Any] | None, cuts: Floats, shares: Floats, classes: Any
) -> pd.DataFrame:
    """The columns of `PPCModel.peaks`, for every site."""
    columns: dict[str, Any] = {"mz": mz}
    if batches:
        columns["batch"] = pd.Index(batches)[batch].to_numpy()
    columns["cut"] = cuts
    columns |= {f"share_{label}": share for label, share in zip(classes, shares.T, strict=True)}
    return pd.DataFrame(columns, index=pd.Index(np.arange(len(mz)), name="site"))


def by_error(err: Floats, se: Floats, usable: Bools, count: int) -> int:
    """Good is within one standard error, or one of the `count` spectra, of the smallest error."""
    errors = np.where(usable, err, np.inf)
    # An error of 0 has no spread, yet one more mistake is no evidence against a threshold.
    return _middle(errors, max(se[errors == errors.min()].max(), 1 / count))


def by_log_loss(prob: Floats, codes: Ints, usable: Bools, count: int) -> int:
    """Good is within one unit of the best log-likelihood of `count` independent samples.

    That varies less by chance than a count of errors. R's `prob` (spectra x classes x thresholds)
    is too flat for it, so each threshold's is sharpened by the best of several factors. The
    targets are pulled slightly from 0 and 1, as in Platt (1999).
    """
    scores = prob - prob.max(axis=1, keepdims=True)
    units = -scores.mean(axis=(0, 1))
    scores /= np.where(units > 0, units, 1)
    own = scores[np.arange(len(codes)), codes]
    expected = own + (scores.mean(axis=1) - own) / count
    losses = [(np.log(np.exp(k * scores).sum(axis=1)) - k * expected).mean(axis=0) for k in _SLOPES]
    return _middle(np.where(usable, np.min(losses, axis=0), np.inf), 1 / count)


def _middle(losses: Floats, margin: float) -> int:
    """The largest good threshold would drop true peaks, and the smallest would list noise."""
    good = np.flatnonzero(losses <= losses.min() + margin + 1e-12)
    return int(good[len(good) // 2])
