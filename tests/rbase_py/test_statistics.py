import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from statsmodels.stats.contingency_tables import mcnemar

from rbase_py.semantics.mcnemar import mcnemar_p
from rbase_py.semantics.quantile import quantile
from rbase_py.semantics.rank import rank_rows

AWKWARD = [0.0, -0.0, 1.0, np.nextafter(1, 2), np.nextafter(1, 0), -1.0, 5e-324, np.inf, -np.inf]
shapes = array_shapes(min_dims=2, max_dims=2, max_side=12)


@given(arrays(float, shapes, elements=st.floats() | st.sampled_from([*AWKWARD, np.nan])))
def test_ranks_agree_with_pandas(values):
    np.testing.assert_array_equal(rank_rows(values), pd.DataFrame(values).rank(axis=1))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(20, 9000), (3000, 40)])
def test_ranks_of_large_arrays_agree_with_pandas(order, shape):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape)
    values[1::7] = values[1::7].round(1)
    values[2::7] = 1 + values[2::7] * 1e-13
    values[3::7] = rng.choice([*AWKWARD, np.nan, -np.nan], values[3::7].shape)
    ranks = rank_rows(np.asarray(values, order=order))
    np.testing.assert_array_equal(ranks, pd.DataFrame(values).rank(axis=1))


@given(arrays(float, shapes, elements=st.floats(-100, 100)), st.floats(0, 1))
def test_quantiles_agree_with_numpy(values, probability):
    expected = np.quantile(values, [probability], axis=1).T
    np.testing.assert_allclose(quantile(values, probability), expected, atol=1e-12)


def test_a_quantile_between_equal_values_is_that_value():
    assert set(quantile(np.full(8, 0.1), np.linspace(0, 1, 50))) == {0.1}


@pytest.mark.parametrize(("b", "c"), [(0, 4), (7, 2), (3, 4), (40, 90)])
def test_mcnemar_agrees_with_statsmodels(b, c):
    assert mcnemar_p(b, c) == pytest.approx(mcnemar([[0, b], [c, 0]], exact=False).pvalue)


def test_mcnemar_follows_r_on_equal_counts():
    assert mcnemar_p(3, 3) == 1
    assert np.isnan(mcnemar_p(0, 0))
