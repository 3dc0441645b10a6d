"""The preprocessing of raw spectra as a scikit-learn transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from omiclass.core.axis import find_axis, plain_axis
from omiclass.core.samples import Samples, as_samples
from omiclass.core.spectra import fit_spectrum_step
from ppc_py._for_omiclass import Prepared
from rbase_py.plumbing.messages import a_few, warn


@dataclass(eq=False, repr=False)
class SpectrumPreprocessor(TransformerMixin, BaseEstimator):
    """Make raw spectra comparable, for any classifier. Spectra are in rows.

    Each spectrum goes through a square root, Savitzky-Golay smoothing, removal of its SNIP
    baseline, scaling by its total ion current, and alignment to the training mean. New spectra
    may be on another m/z grid, and come out on the training one.

    Parameters
    ----------
    mz : array-like of shape (n_features,), optional
        The m/z of each column. By default the column labels, if they are numbers; otherwise
        1, 2, 3, and so on.
    smoothing, baseline : float, optional
        The width of each window in m/z, at the middle point of the grid; 0 leaves the step out.
        By default, 2 and 8 times the width of the training spectra's strong peaks.
    max_drift : float, default 0.01
        The largest error of the mass calibration that is undone, as a share of m/z.
    mz_min, mz_max : float, optional
        The range to keep.

    Attributes
    ----------
    step_ : record
        `step_.parts[0]` holds the windows that were used and the `reference` spectrum.

    Examples
    --------
    >>> from omiclass import SpectrumPreprocessor, load_spectra
    >>> X, y = load_spectra()
    >>> preprocessor = SpectrumPreprocessor().fit(X)
    >>> bool(np.allclose(preprocessor.transform(X / 2), preprocessor.transform(X)))
    True
    """

    mz: Any = None
    _: KW_ONLY
    smoothing: float | None = None
    baseline: float | None = None
    max_drift: float = 0.01
    mz_min: float | None = None
    mz_max: float | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the windows, the usual ion current and the reference. `y` is ignored."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from spectra, and give them as `transform` would."""
        data, settings = self._samples(X, least=2), self.get_params()
        axis = find_axis(data.columns, settings.pop("mz"))
        axis = axis or plain_axis(np.arange(1.0, data.shape[1] + 1))
        self.step_, prepared = fit_spectrum_step(data, axis, peaks=False, **settings)
        self._check_names(data, reset=True)
        return self._result(data, prepared)

    def transform(self, X: Any) -> Any:
        """Prepare spectra, each by itself. A DataFrame gives a DataFrame, labelled by m/z."""
        check_is_fitted(self)
        data = self._samples(X, least=1)
        if find_axis(data.columns) is None:  # Spectra with m/z values may bring other ones.
            self._check_names(data, reset=False)
        return self._result(data, self.step_.prepare(data, type(self).__name__))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The m/z of the prepared columns, as text."""
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # It checks the names.
        return np.array([str(label) for label in self.step_.columns], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_names(self, data: Samples, reset: bool) -> None:
        names = pd.DataFrame(columns=data.columns)
        validate_data(self, names, reset=reset, skip_check_array=True)

    def _samples(self, X: Any, least: int) -> Samples:
        if not (isinstance(X, Samples | np.ma.MaskedArray) or hasattr(X, "columns")):
            X = check_array(X, ensure_all_finite=False, ensure_min_features=least, estimator=self)
        return as_samples(X)

    def _result(self, data: Samples, prepared: Prepared) -> Any:
        for fault in dict.fromkeys(filter(None, prepared.faults)):
            names = data.rows[np.array(prepared.faults) == fault]
            warn(f"{len(names)} of the spectra should get no call: {a_few(names)} ({fault}).")
        if not data.is_frame:
            return prepared.values
        has_mz = self.mz is not None or find_axis(data.columns) is not None
        columns = self.step_.columns if has_mz else self.get_feature_names_out()
        return pd.DataFrame(prepared.values, data.rows, columns, copy=False)
