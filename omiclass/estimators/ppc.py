"""Peak Probability Contrasts as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd

from omiclass.estimators.base_old import Classifier, feature_means, fill_gaps
from ppc_py import ppc_train
from ppc_py._for_omiclass import Parms, are_even, as_parms, as_vector, labels_as_mz
from rbase_py.arrays import Floats, Ints
from rbase_py.matrix import Matrix
from rbase_py.messages import a_few
from rbase_py.names import is_named

_FEWEST_RAW_POINTS = 50


class PPCClassifier(Classifier):
    """Classify mass spectra by the peaks that they have: `ppc_py.ppc_train`, samples in rows.

    Parameters
    ----------
    mz : array-like of shape (n_features,), optional
        The m/z of each column. By default the column labels, if they are numbers; otherwise
        1, 2, 3, and so on.
    peaks : bool, optional
        Whether `X` is a table of peak heights, with 0 or NaN for an absent peak, and not raw
        spectra. By default it is if its m/z values are unevenly spaced or, where they leave that
        open, if neighbouring columns are unrelated.
    threshold : float, optional
        The shrinkage. By default it is chosen by cross-validation.
    span, smoothing_span, stn, minht, peak_gap, nsplits, mz_min, mz_max
        As in `user_parms`: the peak window, the background window, the least height over the
        background and in all, the width of a site in log m/z, the cuts to try, and the range.
    metric : {"euclidean", "binomial", "absolute"}
    seed : int, optional
        For the folds and for equally good cuts. Without it, every fit is still the same.

    Attributes
    ----------
    peaks_ : DataFrame
        The discriminating peaks, strongest first: `mz`, the height `cut`, and the share of each
        class above it.
    threshold_ : float
    model_ : PPCModel
        The result of each step, for the plots of `ppc_py`.
    selected_features_ : Index
        The columns within the m/z range, all of which serve to find the peaks.

    Examples
    --------
    >>> from omiclass import PPCClassifier, load_spectra
    >>> X, y = load_spectra()
    >>> classifier = PPCClassifier(span=51).fit(X, y)
    >>> list(classifier.peaks_.columns)
    ['mz', 'cut', 'share_cancer', 'share_control']
    >>> classifier.predict_proba(X).shape
    (16, 2)
    """

    def __init__(
        self,
        mz: Any = None,
        *,
        peaks: bool | None = None,
        threshold: float | None = None,
        span: float = 201,
        smoothing_span: float = 0.05,
        stn: float = 1.0,
        minht: float = 0.0,
        peak_gap: float = 0.005,
        nsplits: int = 10,
        mz_min: float | None = None,
        mz_max: float | None = None,
        metric: str = "euclidean",
        seed: int | None = None,
    ) -> None:
        self.mz = mz
        self.peaks = peaks
        self.threshold = threshold
        self.span = span
        self.smoothing_span = smoothing_span
        self.stn = stn
        self.minht = minht
        self.peak_gap = peak_gap
        self.nsplits = nsplits
        self.mz_min = mz_min
        self.mz_max = mz_max
        self.metric = metric
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from spectra of shape (n_samples, n_points), and one label for each."""
        super().fit(X, y)
        if self._is_table:  # There a gap is an absent peak, not an unknown height.
            self._means = np.zeros(len(self._mz))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The `prob` of `ppc_predict`. It ranks well, but stays near 1 / n_classes."""
        return self._apply(X, self._scorer)[0]

    def _fit(self, data: Matrix, codes: Ints, has_gaps: bool) -> Ints:
        user_parms = {name: v for name, v in self.get_params().items() if name in Parms._fields}
        parms, mz = as_parms(user_parms), self._column_mz(data.columns)
        self._is_table = self.peaks
        if self.peaks is None:
            self._is_table = _is_peak_table(data.values, has_gaps, mz, parms.span)
        if mz is None:
            mz = np.arange(1.0, len(data.columns) + 1)
            if self._is_table:  # Column numbers do not say which peaks are the same.
                user_parms["peak_gap"] = 0
        within = (mz > 0) & (mz >= (parms.mz_min or 0)) & (mz <= (parms.mz_max or np.inf))
        used = np.flatnonzero(within) if within.any() else np.arange(len(mz))
        self._mz = mz[used]
        values = data.values if len(used) == len(mz) else data.values[:, used]
        if has_gaps and not self._is_table:
            values = fill_gaps(values, feature_means(values, has_gaps))
        labels = {
            "ytr": pd.Categorical.from_codes(codes, self.classes_),
            "sample_labels": data.rows,
        }
        self.model_ = ppc_train(
            self._spectra(values) | labels,
            user_parms,
            preprocess=False,
            threshold=self.threshold,
            metric=self.metric,
            seed=self.seed,
        )
        self.peaks_, self.threshold_ = self.model_.peaks, self.model_.threshold
        return used

    def _locate(self, data: Matrix, is_frame: bool) -> Ints:
        columns = super()._locate(data, is_frame)
        # A model that was fitted on an array goes by position, whatever the new labels say.
        unchecked = self.mz is not None and not is_named(self._features)
        labels = labels_as_mz(data.columns) if unchecked else None
        if labels is not None and not np.allclose(labels[columns], self._mz, rtol=1e-4):
            raise ValueError("X is labelled with other m/z values than mz; put it on that grid.")
        return columns

    def _scores(self, values: Floats) -> Floats:
        return self.model_.predict_proba(self._spectra(values)).to_numpy()

    def _spectra(self, values: Floats) -> dict[str, Any]:
        if not self._is_table:
            return {"mz": self._mz, "xtr": values.T}
        logmz = np.log(self._mz)
        peaklist = [np.column_stack([logmz, row])[row > max(self.minht, 0)] for row in values]
        return {"mz": self._mz, "peaklist": peaklist}

    def _column_mz(self, columns: pd.Index) -> Floats | None:
        if self.mz is not None:
            mz = as_vector(self.mz, "mz")
            if len(mz) != len(columns):
                raise ValueError(
                    f"mz has {len(mz)} values, but X has {len(columns)} columns; "
                    "give one m/z per column, with the spectra in rows."
                )
            return mz
        labels = labels_as_mz(columns)
        if labels is not None and not np.isfinite(labels).all():
            raise ValueError(
                f"X has column(s) {a_few(columns[~np.isfinite(labels)])} among its m/z values; "
                "leave them out."
            )
        return labels


def _is_peak_table(values: Floats, has_gaps: bool, mz: Floats | None, span: float) -> bool:
    """Raw spectra have many points at even steps, and their peaks spread over neighbouring ones."""
    if values.shape[1] < _FEWEST_RAW_POINTS or (mz is not None and not are_even([np.unique(mz)])):
        return True
    if mz is not None and len(mz) > span:
        return False
    means = feature_means(values, has_gaps)[slice(None) if mz is None else mz.argsort()]
    means -= means.mean()
    return bool(means[1:] @ means[:-1] < 0.5 * (means @ means))  # The neighbours' correlation.
