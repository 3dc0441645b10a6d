"""The whole method in one call, and the model that it gives."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ppc_py._api.cv import CVFit, ppc_cv
from ppc_py._api.load import ppc_load_new
from ppc_py._api.match import ppc_predict_peaks
from ppc_py._api.predict import PPCFit, classify, ppc_predict
from ppc_py._api.sites import CentroidFit, ppc_make_centroid_list
from ppc_py._api.splits import get_splits, ppc_find_splits
from ppc_py._api.train_spectra import (
    as_peak_data,
    new_grid,
    onto_grid,
    require_measured,
    true_positions,
    with_limits,
)
from ppc_py._data import Data, get_grid, get_labels, get_peaklist, get_samples, get_spectra
from ppc_py._kernels.centroids import METRICS, SUMMARIES
from ppc_py._kernels.cuts import SplitFit
from ppc_py._kernels.match import PeakFit
from ppc_py._parms import UserParms
from rbase_py.arguments import as_choice, as_number
from rbase_py.arrays import Floats, Ints
from rbase_py.files import FilePath
from rbase_py.messages import a_few
from rbase_py.names import match
from rbase_py.random import Seed, as_stream
from rbase_py.record import Record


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
    """The caller's settings, with any m/z limits that had to be added."""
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
            By sample or patient label.
        """
        fit, samples = self._classify(new)
        return pd.Series(self.classes[fit.yhat[:, 0]], index=samples, name="class")

    def predict_proba(self, new: Data | FilePath) -> pd.DataFrame:
        """The `prob` of `ppc_predict`, with one row per sample and one column per class.

        It ranks classes and samples, but is not calibrated: it stays near 1 / n_classes.
        """
        fit, samples = self._classify(new)
        return pd.DataFrame(fit.prob[:, :, 0], index=samples, columns=self.classes)

    def _classify(self, new: Data | FilePath) -> tuple[PPCFit, pd.Index]:
        if isinstance(new, str | os.PathLike):
            new = ppc_load_new(new, self)
        joined = as_peak_data(self._like_training(new), self.user_parms)
        fit = classify(
            self.centroid_fit,
            self.split_fit,
            self.data["logmz"],
            joined["peaklist"],
            np.array([self.threshold]),
            self.metric,
            self.summ,
        )
        return fit, pd.Index(joined["sample_labels"], name="sample", tupleize_cols=False)

    def _like_training(self, new: Data) -> Data:
        _require_spectra(new, "new")
        if self.mz is None or new.get("xtr") is None:
            if new.get("peaklist") is None:
                raise ValueError("new has raw spectra, but the model needs a 'peaklist'.")
            # Only the peaks count, so any position within the limits will do for a grid.
            spectra = {"peaklist": get_peaklist(new), "mz": self.data["mz"][:1]}
            return spectra | self._labels(new, len(spectra["peaklist"]))
        mz, _, xtr = get_spectra({"xtr": new["xtr"], **new_grid(new, self.mz)})
        spectra = {"mz": mz, "xtr": xtr} | self._labels(new, xtr.shape[1])
        require_measured(spectra, self.peaks, self.centroid_fit.peak_gap)
        return onto_grid(spectra, self.mz)

    def _labels(self, new: Data, count: int) -> dict[str, Any]:
        """Labels that put the batches in the training order."""
        found = None if new.get("batch_labels") is None else get_labels(new, "batch_labels", count)
        if found is None and self.batches is None:
            return {"sample_labels": get_samples(new, count)}
        given, wanted = (
            pd.Index([] if found is None else found.levels),
            pd.Index(self.batches or []),
        )
        places = match(given, wanted)
        if found is None or len(given) != len(wanted) or (places < 0).any():
            raise ValueError(
                f"new has the batches [{a_few(given)}], but the model was trained on "
                f"[{a_few(wanted)}]; give the same ones."
            )
        patients = pd.Categorical.from_codes(*get_labels(new, "patient_labels", count))
        return {
            "batch_labels": pd.Categorical.from_codes(places[found.codes], wanted),
            "patient_labels": patients,
            "sample_labels": list(patients),
        }


def ppc_train(
    data: Data,
    user_parms: UserParms = None,
    *,
    threshold: float | None = None,
    metric: str = "euclidean",
    summ: str = "mean",
    seed: Seed = None,
) -> PPCModel:
    """Train a classifier: peaks, common sites, cuts, and a threshold by cross-validation.

    A threshold is good if it keeps a site, and its error is within one standard error, or one
    spectrum, of the smallest. The middle one of these is taken: the largest would drop true
    peaks, and the smallest would list noise.

    Parameters
    ----------
    data : mapping
        As from `ppc_load`: `ytr`, and either `xtr` (points x spectra) with `mz`, or `peaklist`.
        If it has both, the peaks are found afresh. Missing intensities are interpolated. Batches
        need `batch_labels` and `patient_labels`.
    user_parms : mapping, optional
        The settings of the steps. Without `mz_min` and `mz_max`, the whole range is used.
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
    _require_spectra(data, "data")
    metric = as_choice(metric, METRICS, "metric", partial=True)
    summ = as_choice(summ, SUMMARIES, "summ", partial=True)
    given = None if threshold is None else [as_number(threshold, "threshold", 0)]
    stream = None if seed is None else as_stream(seed)
    parms = with_limits(data, user_parms)
    grid = None if data.get("xtr") is None else get_grid(data)[0].copy()
    data = as_peak_data(data if grid is None else onto_grid(data, grid), parms)
    if not any(map(len, data["peaklist"])):
        raise ValueError(
            "No spectrum in data has a peak. Lower 'span', 'stn' or 'minht' in user_parms, or "
            "if the files are peak lists, read them with ppc_load(folder, peaks=True)."
        )

    sites = ppc_make_centroid_list(data, parms)
    found = ppc_predict_peaks(sites, data, seed=stream)
    splits = ppc_find_splits(sites, found, data, parms, seed=stream)
    logmz, peaklist = data["logmz"], data["peaklist"]
    fit = ppc_predict(
        sites, splits, logmz, peaklist, threshold=given, metric=metric, summ=summ, seed=stream
    )
    if not fit.numsites.any():
        advice = "check the labels and user_parms" if given is None else "lower the threshold"
        raise ValueError(f"No peak differs enough between the classes to classify by; {advice}.")
    cv = ppc_cv(fit, data, parms, seed=stream) if given is None else None
    best = 0 if cv is None else _best_threshold(cv)
    return PPCModel(
        classes=splits.n_class.index,
        peaks=_peak_table(fit.sites[best], sites, splits, data, parms),
        threshold=float(fit.threshold[best]),
        cv_error=np.nan if cv is None else float(cv.err[best]),
        metric=metric,
        summ=summ,
        user_parms=parms,
        mz=grid,
        batches=None if data.get("batch_labels") is None else data["batches"],
        data=data,
        centroid_fit=sites,
        peak_fit=found,
        split_fit=splits,
        ppc_fit=fit,
        cv=cv,
    )


def _require_spectra(data: Any, argument: str) -> None:
    if not isinstance(data, Mapping):
        raise TypeError(
            f"{argument} is a {type(data).__name__}; give a mapping such as ppc_load returns, "
            "or {'xtr': points x spectra, 'mz': their m/z}."
        )
    if data.get("xtr") is None and data.get("peaklist") is None:
        raise ValueError(f"{argument} has neither 'xtr' nor 'peaklist'; it has {list(data)}.")


def _best_threshold(cv: CVFit) -> int:
    errors = np.where(cv.numsites > 0, cv.err, np.inf)
    # An error of 0 has no spread, yet one more mistake is no evidence against a threshold.
    margin = max(cv.se[errors == errors.min()].max(), 1 / len(cv.y))
    good = np.flatnonzero(errors <= errors.min() + margin + 1e-12)
    return int(good[len(good) // 2])


def _peak_table(
    chosen: Ints, sites: CentroidFit, splits: SplitFit, data: Data, user_parms: UserParms
) -> pd.DataFrame:
    mz, batch = true_positions(sites.cent[chosen, 0], data, user_parms)
    shares, cuts = get_splits(splits, len(sites.cent))
    columns: dict[str, Any] = {"mz": mz}
    if data.get("batch_labels") is not None:
        columns["batch"] = pd.Index(data["batches"])[batch].to_numpy()
    columns["cut"] = cuts[chosen]
    for label, share in zip(splits.n_class.index, shares[chosen].T, strict=True):
        columns[f"share_{label}"] = share
    return pd.DataFrame(columns, index=pd.Index(chosen, name="site"))
