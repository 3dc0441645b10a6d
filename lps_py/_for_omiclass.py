"""All that `omiclass` may use of this package, besides its public names."""

from lps_py._api.steps.inputs import as_criteria, as_weights
from lps_py._api.steps.prepare import standardize
from lps_py._kernels.calls import UNCLASS, log_odds, with_spread
from lps_py._kernels.moments import Moments
from lps_py._kernels.scores import LEAST_SD, Family, Signature
from lps_py._kernels.select import Criteria, select_by_moments, statistic_by_moments
