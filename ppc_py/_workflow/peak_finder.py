"""Take new spectra to their peaks, the way that the training spectra went."""

from typing import Any

import numpy as np
import pandas as pd

from ppc_py._data import Data, get_labels, get_peaklist, get_samples, get_spectra
from ppc_py._workflow.peak_data import as_peak_data, new_grid, onto_grid
from ppc_py._workflow.preprocess import apply_batches
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.names import match
from rbase_py.plumbing.spectra.preprocessing import Preprocessing
from rbase_py.semantics.record import Record

SETTINGS = ("span", "smoothing_span", "stn", "minht", "mz_min", "mz_max")


class PeakFinder(Record):
    """All that it takes from a `PPCModel`. The settings are those of `user_parms`."""

    mz: Floats | None
    start: float
    """Any m/z within the limits."""
    batches: list[str] | None
    preprocessing: list[Preprocessing] | None
    span: float
    smoothing_span: float
    stn: float
    minht: float
    mz_min: float | None
    mz_max: float | None

    def like_training(self, new: Data) -> Data:
        """Checked spectra, with their own grid, and their batches in the training order."""
        if self.mz is None or new.get("xtr") is None:
            if new.get("peaklist") is None:
                raise ValueError("new has raw spectra, but the model needs a 'peaklist'.")
            if self.preprocessing is not None:
                raise ValueError(
                    "new has peak lists, whose heights are not on the scale of the model's "
                    "preprocessed spectra; give raw spectra, or train with preprocess=False."
                )
            # Only the peaks count, so any position within the limits will do for a grid.
            peaklist = get_peaklist(new)
            return {"peaklist": peaklist, "mz": [self.start]} | self._labels(new, len(peaklist))
        mz, _, xtr = get_spectra({"xtr": new["xtr"], **new_grid(new, self.mz)})
        return {"mz": mz, "xtr": xtr} | self._labels(new, xtr.shape[1])

    def find(self, spectra: Data) -> tuple[list[Floats], pd.Series]:
        """Each sample's peaks, and by its label what makes it unusable: "" if nothing does."""
        faults = None
        if self.preprocessing is not None:
            spectra, faults = apply_batches(self.preprocessing, spectra)
        elif self.mz is not None and spectra.get("xtr") is not None:
            spectra = onto_grid(spectra, self.mz)
        joined = as_peak_data(spectra, {name: self[name] for name in SETTINGS})
        samples = pd.Index(joined["sample_labels"], name="sample", tupleize_cols=False)
        if faults is not None and self.batches is not None:
            patients = np.asarray(spectra["patient_labels"])
            faults = pd.Series(faults).groupby(patients).max()[samples].to_numpy()
        return joined["peaklist"], pd.Series("" if faults is None else faults, samples, object)

    def _labels(self, new: Data, count: int) -> dict[str, Any]:
        """Labels that put the batches in the training order."""
        found = None if new.get("batch_labels") is None else get_labels(new, "batch_labels", count)
        if found is None and self.batches is None:
            return {"sample_labels": get_samples(new, count)}
        given = pd.Index([] if found is None else found.levels)
        wanted = pd.Index(self.batches or [])
        places = match(given, wanted)
        if found is None or len(given) != len(wanted) or (places < 0).any():
            raise ValueError(
                f"new has the batches [{a_few(given)}], but the model was trained on "
                f"[{a_few(wanted)}]; give the same ones."
            )
        patients = get_labels(new, "patient_labels", count).categorical()
        return {
            "batch_labels": pd.Categorical.from_codes(places[found.codes], wanted),
            "patient_labels": patients,
            "sample_labels": list(patients),
        }
