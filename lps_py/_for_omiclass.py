"""All that `omiclass` may use of this package, besides its public names."""

from lps_py._api.steps.inputs import as_criteria
from lps_py._api.steps.prepare import Preparation, prepare, standardize
from lps_py._kernels.calls import UNCLASS, log_odds, with_spread
from lps_py._kernels.moments import Moments, group_moments
from lps_py._kernels.scores import Family, Signature, fit_scores, fit_signature, group_meansds
from lps_py._kernels.select import Criteria, select, select_by_moments, statistic_by_moments
from lps_py._kernels.student import log_tail
from rbase_py.sums import mean_sd

__all__ = [
    "UNCLASS",
    "Criteria",
    "Family",
    "Moments",
    "Preparation",
    "Signature",
    "as_criteria",
    "fit_scores",
    "fit_signature",
    "group_meansds",
    "group_moments",
    "log_odds",
    "log_tail",
    "mean_sd",
    "prepare",
    "select",
    "select_by_moments",
    "standardize",
    "statistic_by_moments",
    "with_spread",
]
