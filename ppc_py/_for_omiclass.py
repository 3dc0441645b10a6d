"""All that `omiclass` may use of this package, besides its public names."""

from ppc_py._data import as_vector, labels_as_mz
from ppc_py._files.points import are_even
from ppc_py._parms import Parms, as_parms

__all__ = ["Parms", "are_even", "as_parms", "as_vector", "labels_as_mz"]
