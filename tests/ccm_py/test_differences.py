"""The right value for each row of docs/differences.md."""

import numpy as np
import pandas as pd
import pytest

from ccm_py import cor_by_class, create_ccm, plot_ccm, predict_ccm

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")
GENES = list("abcde")
TRAIN = pd.DataFrame({"r1": [1, 2, 3, 4, 5], "r2": [5, 3, 4, 1, 2]}, GENES)
TEST = pd.DataFrame({"t1": [2.0, 1, 4, 3, 6], "t2": [9, 7, 2, 4, 1]}, GENES)
GAPPY = TEST.assign(t1=[2, np.nan, 4, 3, 6])
CLEAN = [0.8219949365, -0.3287979746]
K = np.array([[0.5, 0.5, 0.2, 0.8], [0.1, 0.2, 0.9, 0.7]])
Y = list("BBAA")


def is_about(values, printed):
    return list(values) == pytest.approx(printed, abs=1e-10, nan_ok=True)


def t1(*args, **kwargs):
    return create_ccm(*args, **kwargs).iloc[0]


@pytest.mark.parametrize("use", ["pairwise.complete.obs", "complete.obs", "na.or.complete"])
def test_ccm_1_use_applies_to_each_pair(use):
    result = create_ccm(GAPPY, TRAIN, use=use)
    assert is_about(result.loc["t1"], [0.8285714286, -0.4276179871])
    assert is_about(result.loc["t2"], [-0.8936848250, 0.5173964776])
    assert is_about(create_ccm(TRAIN, GAPPY, use=use)["t1"], [0.8285714286, -0.4276179871])


def test_ccm_1_use_is_checked():
    with pytest.raises(ValueError, match="use is 'some'"):
        create_ccm(GAPPY, TRAIN, use="some")
    with pytest.raises(ValueError, match="X_train has 1 missing"):
        create_ccm(TRAIN, GAPPY, use="all.obs")


def test_ccm_2_gaps_are_not_ranked():
    assert t1(GAPPY, TRAIN, "spearman").isna().all()
    assert is_about(t1(GAPPY, TRAIN, "spearman", "pairwise"), [0.8, -0.4])
    assert is_about(t1(GAPPY, TRAIN, "spearman", r_quirks=True), [0.3, -0.3])


def test_ccm_3_genes_are_matched_before_ranking():
    test = pd.concat([TEST, pd.DataFrame({"t1": [2.5, 2.7], "t2": [0, 0]}, ["f", "g"])])
    assert is_about(t1(test, TRAIN, "spearman"), [0.8, -0.3])
    assert is_about(t1(test, TRAIN, "spearman", r_quirks=True), [0.8551861105, -0.4275930552])


def test_ccm_4_identical_name_lists_pair_by_position():
    x = TRAIN.set_axis(list("aacde"))
    assert is_about(np.diag(create_ccm(x, x)), [1, 1])
    with pytest.warns(UserWarning, match=r"1 gene name\(s\) repeat \('a'\)"):
        assert is_about(np.diag(create_ccm(x, x, r_quirks=True)), [0.9722718241, 0.8703882798])


def test_ccm_4_otherwise_the_first_test_row_wins():
    with pytest.warns(UserWarning, match="repeat"):
        assert is_about(t1(pd.concat([TEST, -TEST[:1]]), TRAIN), CLEAN)


def test_ccm_5_kendall_is_kendall():
    assert is_about(t1(TEST, TRAIN, "kendall"), [0.6, -0.2])


def test_ccm_6_gaps_are_handled_class_by_class():
    x, y = GAPPY.join(TRAIN), list("AABB")
    assert is_about(cor_by_class(x, y)["A"], [-0.8774535954] * 2)
    assert is_about(cor_by_class(x, y)["B"], [-0.8] * 2)
    assert len(cor_by_class(x, y, use="everything")["A"]) == 0


@pytest.mark.parametrize("func", [min, "min", lambda values: min(values)])
def test_ccm_7_an_empty_class_cannot_win(func):
    y = pd.Categorical(Y, ["Z", "A", "B"])
    assert predict_ccm(K, y, func).tolist() == ["B", "A"]
    assert predict_ccm(K, y, func, ret_scores=True).loc["Z"].isna().all()
    assert predict_ccm(-K, y, sum).tolist() == ["A", "B"]


def test_ccm_8_unnamed_genes_pair_by_position():
    assert is_about(t1(TEST.to_numpy(), TRAIN.to_numpy()), CLEAN)
    assert is_about(t1(TEST.to_numpy(), TRAIN), CLEAN)


def test_ccm_9_absent_genes_are_left_out():
    with pytest.warns(UserWarning, match=r"lacks 1 of the 5 training genes \('e'\)"):
        assert is_about(t1(TEST[:4], TRAIN), [0.6, -0.0755928946])
    with pytest.warns(UserWarning, match="lacks 1"):
        assert is_about(t1(TEST[:4], TRAIN, "spearman"), [0.6, 0])
    with pytest.warns(UserWarning, match="lacks 2 of the 4"):
        assert is_about(t1(TEST[:2], TRAIN[:4]), [-1, 1])
    with pytest.raises(ValueError, match="Give both the same genes"):
        create_ccm(TEST[:2], TRAIN)


@pytest.mark.parametrize("one", [TEST[["t1"]], TEST["t1"][::-1], TEST["t1"].tolist()])
def test_ccm_10_one_test_sample(one):
    result = create_ccm(one, TRAIN)
    assert result.shape == (1, 2)
    assert is_about(result.iloc[0], CLEAN)


def test_ccm_11_one_row_or_one_labelled_column():
    assert predict_ccm(K[1], Y).tolist() == ["A"]
    assert predict_ccm(K, [None, "B", None, None]).tolist() == ["B", "B"]


@pytest.mark.parametrize("func", ["mean", "median", "max", "sum"])
def test_ccm_12_an_empty_row_gets_no_label(func):
    gappy = np.array([[np.nan] * 4, K[1]])
    assert predict_ccm(gappy, Y, func).fillna("none").tolist() == ["none", "A"]
    assert predict_ccm(gappy, Y, func, ret_scores=True).isna().all().tolist() == [True, False]
    with pytest.raises(ValueError, match="Sample 0 has no correlations"):
        plot_ccm(gappy, Y, 0)


def test_ccm_13_func_needs_no_na_rm():
    assert predict_ccm(K, Y, lambda values: values.sum() / len(values)).tolist() == ["A", "A"]


def test_ccm_14_a_class_of_one_has_no_correlations():
    result = cor_by_class(TEST.join(TRAIN), list("AAAB"))
    assert {label: len(values) for label, values in result.items()} == {"A": 6, "B": 0}


def test_ccm_15_an_unknown_method_is_refused():
    with pytest.raises(ValueError, match="method is 'Spearman'"):
        create_ccm(TEST, TRAIN, "Spearman")
    assert is_about(t1(TEST, TRAIN, "spear"), [0.8, -0.3])


@pytest.mark.parametrize("function", [predict_ccm, cor_by_class])
def test_ccm_16_labels_are_not_recycled(function):
    with pytest.raises(ValueError, match="2 labels for 4 samples"):
        function(K, ["A", "B"])


def test_ccm_17_unmatched_genes_are_refused():
    with pytest.raises(ValueError, match="X_test has 4 rows and X_train has 5"):
        create_ccm(TEST.to_numpy()[:4], TRAIN.to_numpy())
    with pytest.raises(ValueError, match="lacks 5 of the 5"):
        create_ccm(TEST.set_axis(list("vwxyz")), TRAIN)
    with pytest.raises(ValueError, match="transposed"):
        create_ccm(TEST.T, TRAIN.T)


def test_ccm_18_one_row_is_plotted():
    with pytest.raises(ValueError, match="one row only"):
        plot_ccm(K, Y, [0, 1])
