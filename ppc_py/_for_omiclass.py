"""All that `omiclass` may use of this package, besides its public names."""

from ppc_py._api.preprocess import report_left_out
from ppc_py._data import as_vector, labels_as_mz
from ppc_py._files.points import are_even, read_points
from ppc_py._files.folders import SUBFOLDERS, list_folder, subfolder_kind, unpacked, without_suffix
from ppc_py._kernels.grid import interpolate
from ppc_py._kernels.nearest import Candidates
from ppc_py._kernels.preprocessing import Prepared, Preprocessing, fit_preprocessing
from ppc_py._kernels.sites import cut_into_sites, merge_neighbours
from ppc_py._parms import Parms, as_parms

__all__ = ['Candidates', 'Parms', 'Prepared', 'Preprocessing', 'SUBFOLDERS', 'are_even', 'as_parms', 'as_vector', 'cut_into_sites', 'fit_preprocessing', 'interpolate', 'labels_as_mz', 'list_folder', 'merge_neighbours', 'read_points', 'report_left_out', 'subfolder_kind', 'unpacked', 'without_suffix']
