"""All that `omiclass` may use of this package, besides its public names."""

from ppc_py._api.preprocess import report_left_out
from ppc_py._data import as_vector, labels_as_mz
from ppc_py._files.points import are_even
from ppc_py._kernels.nearest import Candidates
from ppc_py._kernels.preprocessing import Prepared, Preprocessing, fit_preprocessing
from ppc_py._kernels.sites import cut_into_sites, merge_neighbours
from ppc_py._parms import Parms, as_parms

__all__ = [
    "Candidates",
    "Parms",
    "Prepared",
    "Preprocessing",
    "are_even",
    "as_parms",
    "as_vector",
    "cut_into_sites",
    "fit_preprocessing",
    "labels_as_mz",
    "merge_neighbours",
    "report_left_out",
]
