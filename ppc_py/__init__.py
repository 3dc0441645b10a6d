"""Peak Probability Contrasts: classify mass spectra by the peaks that they have.

A port of the R package ppc 1.01, by Balasubramanian Narasimhan, R. Tibshirani and T. Hastie.
"""

from ppc_py._cv import CVFit, ppc_cv
from ppc_py._fdr import FDRFit, ppc_fdr
from ppc_py._match import PeakFit, ppc_predict_peaks, ppc_predict_peaks1
from ppc_py._peaks import ppc_make_peaklist, ppc_peaks
from ppc_py._predict import PPCFit, PPCFit1, ppc_predict, ppc_predict1
from ppc_py._reshape import ppc_subset_and_reshape, ppc_subset_and_reshape_peakdata
from ppc_py._sites import CentroidFit, ClustTree, ppc_make_centroid_list
from ppc_py._splits import SplitFit, ppc_find_splits
from ppc_py._summary import ppc_peak_summary
from rbase_py.random import RandomStream

__all__ = [
    "CVFit",
    "CentroidFit",
    "ClustTree",
    "FDRFit",
    "PPCFit",
    "PPCFit1",
    "PeakFit",
    "RandomStream",
    "SplitFit",
    "ppc_cv",
    "ppc_fdr",
    "ppc_find_splits",
    "ppc_make_centroid_list",
    "ppc_make_peaklist",
    "ppc_peak_summary",
    "ppc_peaks",
    "ppc_predict",
    "ppc_predict1",
    "ppc_predict_peaks",
    "ppc_predict_peaks1",
    "ppc_subset_and_reshape",
    "ppc_subset_and_reshape_peakdata",
]
