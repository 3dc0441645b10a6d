"""Peak Probability Contrasts: classify mass spectra by the peaks that they have.

A port of the R package ppc 1.01, by Balasubramanian Narasimhan, R. Tibshirani and T. Hastie.
"""

from ppc_py._api.cv import CVFit, ppc_cv
from ppc_py._api.fdr import FDRFit, ppc_fdr
from ppc_py._api.filenames import ppc_remove_beforeslash_and_suffix, ppc_remove_suffix
from ppc_py._api.load import ppc_load, ppc_load_new
from ppc_py._api.match import ppc_predict_peaks, ppc_predict_peaks1
from ppc_py._api.peaks import ppc_make_peaklist, ppc_peaks
from ppc_py._api.predict import PPCFit, PPCFit1, ppc_predict, ppc_predict1
from ppc_py._api.read import (
    PeakLists,
    RawSpectra,
    ppc_read_peaks_batch,
    ppc_read_peaks_nobatch,
    ppc_read_raw_batch,
    ppc_read_raw_nobatch,
)
from ppc_py._api.reshape import ppc_subset_and_reshape, ppc_subset_and_reshape_peakdata
from ppc_py._api.sites import CentroidFit, ClustTree, ppc_make_centroid_list
from ppc_py._api.splits import ppc_find_splits
from ppc_py._api.summary import ppc_peak_summary
from ppc_py._api.train import PPCModel, ppc_train
from ppc_py._kernels.cuts import SplitFit
from ppc_py._kernels.match import PeakFit
from ppc_py._plots.errors import ppc_plotcv, ppc_plotcvprob, ppc_plotfdr
from ppc_py._plots.hist import ppc_plot_hist
from rbase_py.random import RandomStream
from rbase_py.record import moved

__all__ = [
    "CVFit",
    "CentroidFit",
    "ClustTree",
    "FDRFit",
    "PPCFit",
    "PPCFit1",
    "PPCModel",
    "PeakFit",
    "PeakLists",
    "RandomStream",
    "RawSpectra",
    "SplitFit",
    "ppc_cv",
    "ppc_fdr",
    "ppc_find_splits",
    "ppc_load",
    "ppc_load_new",
    "ppc_make_centroid_list",
    "ppc_make_peaklist",
    "ppc_peak_summary",
    "ppc_peaks",
    "ppc_plot_hist",
    "ppc_plotcv",
    "ppc_plotcvprob",
    "ppc_plotfdr",
    "ppc_predict",
    "ppc_predict1",
    "ppc_predict_peaks",
    "ppc_predict_peaks1",
    "ppc_read_peaks_batch",
    "ppc_read_peaks_nobatch",
    "ppc_read_raw_batch",
    "ppc_read_raw_nobatch",
    "ppc_remove_beforeslash_and_suffix",
    "ppc_remove_suffix",
    "ppc_subset_and_reshape",
    "ppc_subset_and_reshape_peakdata",
    "ppc_train",
]

_WITH_RECORDS = ("cv", "fdr", "match", "predict", "read", "sites", "splits", "train")
moved({f"ppc_py._{name}": f"ppc_py._api.{name}" for name in _WITH_RECORDS})
