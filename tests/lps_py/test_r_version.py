"""The tests of features in R 4.6. The stored cases hold R's own numbers."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import rankdata

from tests.lps_py.labelled import each_family, simulated, train

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")


def weights(data, groups, method, **options):
    fit = train("LPS", data, groups, weightMethod=method, **options)
    return fit.LPS_pars.weights.reindex(data.index)


def p_by_enumeration(row, is_test):
    ranks, is_test = rankdata(row[~np.isnan(row)]), is_test[~np.isnan(row)]
    sums = np.array([sum(chosen) for chosen in combinations(ranks, is_test.sum())])
    observed = ranks[is_test].sum()
    return min(2 * (sums <= observed).mean(), 2 * (sums >= observed).mean(), 1)


@pytest.mark.parametrize("sizes", [(2, 9), (6, 6), (8, 3)])
@pytest.mark.parametrize("mean", [0.5, 3, 30])
def test_prps_36_mann_whitney_is_exact_with_ties(sizes, mean):
    is_test = np.repeat([False, True], sizes)
    values = np.random.default_rng(0).poisson(mean, (60, len(is_test))).astype(float)
    values[::3, 1] = np.nan
    data = pd.DataFrame(values[np.nanstd(values, axis=1) > 0]).add_prefix("g", axis=0)
    expected = [p_by_enumeration(row, is_test) for row in data.to_numpy()]
    assert_allclose(weights(data, is_test, "MannWhitneyU", r_version="4.6").pValue, expected, 1e-12)


def test_prps_37_limma_changes_only_with_unequal_degrees_of_freedom():
    for gaps in (0, 0.1):
        data, groups = simulated(0, gaps=gaps)
        old, new = weights(data, groups, "limma"), weights(data, groups, "limma", r_version="4.6")
        assert old.equals(new) == (gaps == 0)


@pytest.mark.parametrize("n", [49, 60])
def test_prps_38_the_smallest_p_values_keep_their_digits(n):
    rising = np.append(0, np.arange(2 * n - 1))  # One tie.
    data, groups = pd.DataFrame([rising, -rising], ["up", "down"]), np.arange(2 * n) >= n
    right = weights(data, groups, "MannWhitneyU", r_version="4.6").pValue
    in_r = weights(data, groups, "MannWhitneyU", r_version="4.6", r_quirks=True).pValue
    assert 0 < right["down"] == right["up"] == in_r["up"] < 1e-17
    assert in_r["down"] == 0


@each_family
@pytest.mark.parametrize("version", ["4.5", 4.6, None])
def test_an_unknown_version_is_refused(family, version):
    with pytest.raises(ValueError, match=r"r_version is .* use one of '4.2', '4.6'"):
        train(family, r_version=version)
