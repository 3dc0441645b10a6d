import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccm_py import cor_by_class, create_ccm, predict_ccm
from scripts.parity.compare import assert_matches

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")
methods = st.sampled_from(["pearson", "spearman", "kendall"])
generators = st.integers(0, 10_000).map(np.random.default_rng)


def simulate(rng, genes=30, samples=9, gaps=0.1):
    values = rng.normal(size=(genes, samples)).round(1)
    values[rng.random(values.shape) < gaps] = np.nan
    return pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")


def shuffled(frame, rng):
    return frame.iloc[rng.permutation(frame.shape[0]), rng.permutation(frame.shape[1])]


@given(generators, methods)
def test_gene_and_sample_order_change_nothing(rng, method):
    test, train = simulate(rng), simulate(rng)
    y = pd.Series(list("abc") * 3, train.columns)
    K = create_ccm(test, train, method, "pairwise")
    other = create_ccm(shuffled(test, rng), shuffled(train, rng), method, "pairwise")
    assert_matches(other.loc[K.index, K.columns], K)
    assert_matches(predict_ccm(shuffled(K, rng), y)[K.index], predict_ccm(K, y))


@given(generators, methods, st.sampled_from(["everything", "complete", "pairwise"]))
def test_inputs_are_left_as_they_were(rng, method, use):
    x, y = simulate(rng, gaps=0.02), np.array(list("cab") * 3)
    before = x.copy(deep=True)
    K = create_ccm(x, method=method, use=use)
    K_before = K.copy(deep=True)
    create_ccm(x, x, method, use, r_quirks=True)
    cor_by_class(x, y, method, use)
    for func in ("mean", "median", np.ndarray.max):
        predict_ccm(K, y, func)
    assert x.equals(before)
    assert K.equals(K_before)
    assert y.tolist() == list("cab") * 3


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
@pytest.mark.parametrize("shape", [(20, 150), (5000, 4)])
def test_pairwise_agrees_with_pandas_across_blocks_and_routes(method, shape):
    x = simulate(np.random.default_rng(0), *shape)
    x["s1"] = x["s1"].fillna(0.5)
    expected = x.iloc[:, :12].corr(method).iloc[:2, 2:]
    for result in (create_ccm(x, None, method, "p"), create_ccm(x.iloc[:, :2], x, method, "p")):
        assert_matches(result.loc[expected.index, expected.columns], expected)
    one_gap = x.iloc[:, :3].fillna(0)
    one_gap.iloc[0, 2] = np.nan
    assert create_ccm(one_gap, method=method).notna().sum().tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x.astype("Int64"),
        lambda x: x.astype(np.uint8),
        lambda x: x.astype(np.float32),
        lambda x: x.astype(object),
        lambda x: np.asfortranarray(x),
        lambda x: x.to_numpy().tolist(),
        lambda x: x * 1e-170,
        lambda x: x * 1e170,
    ],
)
def test_the_form_and_unit_of_the_input_change_nothing(form):
    x = pd.DataFrame(np.random.default_rng(0).integers(0, 255, (40, 5)))
    assert_matches(create_ccm(form(x)), create_ccm(x.astype(float)))


def test_a_shuffled_frame_without_names_keeps_its_genes():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 3)))
    assert_matches(create_ccm(x[::-1], x), create_ccm(x, x))


def test_a_constant_sample_is_named_in_a_warning():
    x = simulate(np.random.default_rng(0), gaps=0).assign(s3=0.1)
    for call in (lambda: create_ccm(x), lambda: create_ccm(x[["s0"]], x, "kendall")):
        with pytest.warns(UserWarning, match=r"1 sample\(s\) are constant.*'s3'") as caught:
            assert call()["s3"].isna().all()
        assert [warning.filename for warning in caught] == [__file__]


def test_no_complete_gene_is_refused_with_a_way_out():
    with pytest.raises(ValueError, match=r"Every gene of class 'a'.*pairwise"):
        cor_by_class([[1, np.nan], [np.nan, 2]], ["a", "a"])


def test_correlations_stay_within_one():
    x = np.random.default_rng(0).normal(size=(50, 200))
    assert create_ccm(x, 3 * x).to_numpy().max() == 1


def test_a_pair_whose_shared_genes_lie_far_from_the_rest_keeps_its_digits():
    x = np.random.default_rng(0).normal(size=(30, 2))
    x[:20] = [1e7, np.nan]
    assert_matches(create_ccm(x, use="pairwise").iloc[0, 1], np.corrcoef(x[20:].T)[0, 1])


def test_two_shared_genes_of_many_are_enough():
    x = np.full((5000, 2), np.nan)
    x[:2] = [[1, 4], [2, 3]]
    assert_matches(create_ccm(x, None, "kendall", "pairwise").iloc[0, 1], -1.0)


def test_an_array_pairs_by_position_with_a_frame_of_shuffled_numbers():
    frame = pd.DataFrame([1.0, 5, 2, 9], index=[2, 0, 3, 1])
    assert create_ccm(frame.to_numpy(), frame).iloc[0, 0] == pytest.approx(1)
    assert create_ccm(frame, frame.to_numpy()).iloc[0, 0] == pytest.approx(1)


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
@pytest.mark.parametrize("use", ["everything", "pairwise"])
@pytest.mark.parametrize("order", "CF")
def test_float32_is_computed_in_double_precision(method, use, order):
    x = np.random.default_rng(0).normal(1000, 1, (200, 6)).astype(np.float32, order)
    x[3, 0] = np.nan
    narrow, wide = (create_ccm(v[:, :3], v, method, use) for v in (x, x.astype(float)))
    np.testing.assert_allclose(narrow, wide, rtol=1e-13, atol=1e-15)
