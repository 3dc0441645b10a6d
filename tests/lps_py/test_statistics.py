"""The kernels of training, against exact arithmetic, SciPy and statsmodels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import fdrcorrection

from lps_py._api.steps.class_compare import compare_classes
from lps_py._kernels.limma import moderated_t
from lps_py._kernels.moments import group_moments
from lps_py._kernels.scores import fit_signature
from lps_py._kernels.select import benjamini_hochberg, statistic_by_moments
from lps_py._kernels.student import log_tail
from tests.lps_py.labelled import each_family, simulated, train


def test_a_tight_group_far_from_the_other_keeps_its_variance():
    is_test = np.arange(20) >= 10
    values = np.random.default_rng(0).normal(size=(5, 20)) + 1e7 * is_test
    expected = [values[:, group].var(axis=1, ddof=1) for group in (is_test, ~is_test)]
    assert_allclose(group_moments(values, is_test).variances, expected, rtol=1e-12)


@pytest.mark.parametrize("df", [1, 2, 3.5, 16, 99, 5000, 1e6])
def test_the_t_table_is_exact(df):
    t = np.concatenate([np.linspace(-17, 17, 20_001), [0, 16, 1e3, 1e300, np.inf, np.nan]])
    expected = np.log10(2 * stats.t.sf(np.abs(t), df) + 1e-8)
    assert_allclose(log_tail(t, df), expected, rtol=0, atol=1e-13)


def test_fdr_skips_missing_p_values():
    p = np.random.default_rng(0).random(200).round(2) ** 3
    fdr = benjamini_hochberg(np.append(np.nan, p))
    assert_allclose(fdr, np.append(np.nan, fdrcorrection(p)[1]))


@pytest.mark.parametrize(("samples", "method"), [(9, "exact"), (98, "exact"), (99, "asymptotic")])
def test_mann_whitney_is_exact_below_50_in_each_group(samples, method):
    data, groups = simulated(0, samples=samples)
    weights = train("LPS", data, groups, weightMethod="MannWhitneyU").LPS_pars.weights
    a, b = (data.loc[weights.index, groups == group] for group in "ab")
    assert_allclose(weights.pValue, stats.mannwhitneyu(b, a, axis=1, method=method).pvalue, 1e-10)


def test_a_feature_at_the_fdr_cut_is_kept():
    data, groups = simulated(0)
    fdr = train("LPS", data, groups).LPS_pars.weights.FDR
    assert len(train("LPS", data, groups, FDRcut=fdr.iloc[2]).LPS_pars.weights) >= 3


def test_class_compare_of_a_known_table():
    calls = np.repeat(["a", "b", "a", "b", "UNCLASS"], [8, 2, 1, 5, 3])
    is_test = np.repeat([False, True], [10, 9])
    summary, table = compare_classes(calls, is_test, ("b", "a"), "LPS_class")
    expected = [0.8125, 0.612903, 0.543543, 0.959526, 0.625, 0.094738, 1]
    assert_allclose(summary.overall, expected, atol=1e-6)
    assert summary.table.to_numpy().tolist() == [[8, 1], [2, 5]]
    assert table.loc["b"].to_dict() == {"a": 1, "b": 5, "UNCLASS": 3}
    assert (table.index.name, table.columns.name) == ("groupInfo", "LPS_class")
    assert (summary.table.index.name, summary.table.columns.name) == ("Prediction", "Reference")


def test_predictive_values_need_calls_in_both_groups_as_in_caret():
    calls, is_test = np.array(["b", "b", "a", "UNCLASS"]), np.array([True, True, True, False])
    summary, _ = compare_classes(calls, is_test, ("b", "a"), "LPS_class")
    nan = np.nan
    assert_allclose(summary.byClass, [2 / 3, nan, nan, nan, 1, 2 / 3, 0.8, 1, 2 / 3, 2 / 3, nan])


def test_the_b_statistic_that_orders_limma_rows():
    i, j = np.arange(1, 451)[:, None], np.arange(1, 11)
    values = np.sin(i * j**2) * (1 + i % 3) + 12 / (1 + i) * (j > 5)
    values[(i + j) % 13 == 0] = np.nan
    from_limma = [1.76814137708146, -4.75671498103733, 0.78392863194033, -3.84400429900746]
    assert_allclose(moderated_t(group_moments(values, j > 5))[2][:4], from_limma, rtol=1e-10)


@each_family
def test_the_parts_of_a_score_add_up_to_it(family):
    data, groups = simulated(0, gaps=0.1)
    values, is_test = data.to_numpy(), (groups == "b").to_numpy()
    signature = fit_signature(family, values, np.linspace(-1, 2, 20), is_test, ~is_test)
    assert_allclose(signature.parts(values).sum(axis=1), signature.score(values))


@pytest.mark.filterwarnings("ignore:1 feature")
@pytest.mark.parametrize("method", ["ttest", "limma", "PearsonR"])
def test_the_statistic_alone_is_that_of_selection(method):
    data, groups = simulated(0, gaps=0.05)
    data.iloc[3] = 1
    expected = train("LPS", data, groups, weightMethod=method).LPS_pars.weights.iloc[:, 0]
    moments = group_moments(data.to_numpy(), (groups == "b").to_numpy())
    assert_allclose(statistic_by_moments(moments, method), expected.reindex(data.index))
