"""All that `omiclass` may use of this package, besides its public names."""

from ppc_py._data import as_vector, labels_as_mz
from ppc_py._match import match_sites
from ppc_py._nearest import Candidates
from ppc_py._parms import Parms, as_parms
from ppc_py._predict import ShrunkenCentroids, probabilities
from ppc_py._sites import cut_into_sites, merge_neighbours
from ppc_py._splits import get_splits
from ppc_py._workflow.peak_data import require_measured, true_positions
from ppc_py._workflow.peak_finder import PeakFinder
from ppc_py._workflow.preprocess import report_left_out
from ppc_py._workflow.train import peak_finder, peak_table, validate
from rbase_py.plumbing.spectra.preprocessing import (
    BLANK,
    Prepared,
    Preprocessing,
    fit_preprocessing,
)
