"""All that `omiclass` may use of this package, besides its public names."""

from ppc_py._api.peak_finder import PeakFinder
from ppc_py._api.preprocess import report_left_out
from ppc_py._api.splits import get_splits
from ppc_py._api.train import peak_finder, peak_table, validate
from ppc_py._api.train_spectra import require_measured, true_positions
from ppc_py._data import as_vector, labels_as_mz
from ppc_py._files.folders import (
    REPLICATE,
    SAMPLE,
    list_folder,
    subfolder_kind,
    unpacked,
    without_suffix,
)
from ppc_py._files.points import are_even, read_points
from ppc_py._kernels.centroids import Centroids, probabilities
from ppc_py._kernels.grid import interpolate
from ppc_py._kernels.match import match_sites
from ppc_py._kernels.nearest import Candidates
from ppc_py._kernels.preprocessing import BLANK, Prepared, Preprocessing, fit_preprocessing
from ppc_py._kernels.sites import cut_into_sites, merge_neighbours
from ppc_py._parms import Parms, as_parms
