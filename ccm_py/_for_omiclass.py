"""All that `omiclass` may use of this package, besides its public names."""

from ccm_py._correlate import METHODS, correlate, warn_of_constant
from ccm_py._pearson import unit_columns
from ccm_py._ranked import rank_columns
from ccm_py._summaries import Summary, read_summary, summarise
