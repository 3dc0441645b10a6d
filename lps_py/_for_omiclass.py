"""All that `omiclass` may use of this package, besides its public names."""

from lps_py._calls import UNCLASS, log_odds, with_spread
from lps_py._moments import Moments
from lps_py._prepare import Preparation, prepare, standardize
from lps_py._scores import Family, Signature, fit_scores, fit_signature, group_meansds
from lps_py._select import Criteria, as_criteria, select, select_by_moments
from lps_py._sums import mean_sd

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
    "log_odds",
    "mean_sd",
    "prepare",
    "select",
    "select_by_moments",
    "standardize",
    "with_spread",
]
