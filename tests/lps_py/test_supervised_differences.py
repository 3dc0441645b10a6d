"""Where R is wrong or fails in training and testing: the rows of docs/differences.md."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from tests.lps_py.labelled import (
    GROUPS,
    W,
    X,
    apply,
    each_family,
    simulated,
    train,
    trained,
    x_with,
)

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")
ALL = slice(None)


def near(value):
    return approx(value, abs=1e-6)


@pytest.mark.parametrize(("gaps", "in_r"), [(["s1"], 0), (["s1", "s2"], 0.875)])
def test_prps_1_rank_biserial_weights_use_the_observed_values(gaps, in_r):
    data = x_with("g1", gaps, np.nan)
    right = train("LPS", data, weightMethod="MannWhitneyU").LPS_pars.weights
    quirk = train("LPS", data, weightMethod="MannWhitneyU", r_quirks=True).LPS_pars.weights
    assert right.Rank_biserial_r["g1"] == -1
    assert quirk.Rank_biserial_r["g1"] == in_r
    assert right.pValue.equals(quirk.pValue)


@pytest.mark.parametrize(("r_quirks", "sign"), [(False, 1), (True, -1)])
def test_prps_2_ps_weights_point_to_the_test_group(r_quirks, sign):
    fit = train("PS", weightMethod="MannWhitneyU", r_quirks=r_quirks)
    assert (sign * fit.PS_pars.weights.Rank_biserial_r).tolist() == [1, -0.875, 0.25]
    assert trained(fit).class0.tolist() == apply("PS", fit)["class"].tolist() == GROUPS[::sign]
    assert trained(fit)["class"].tolist() == GROUPS


def test_prps_2_given_weights_are_negated_with_a_warning():
    with pytest.warns(UserWarning, match="'b'.*negated"):
        fit = train("PS", weights=-W)
    expected = train("PS", weights=W)
    assert fit.PS_pars.weights.equals(expected.PS_pars.weights)
    assert fit.PS_pars.meansds.equals(expected.PS_pars.meansds)
    assert fit.PS_train.equals(expected.PS_train)


@pytest.mark.parametrize("family", ["LPS", "PRPS"])
def test_prps_2_the_other_scores_keep_the_sign(family):
    fit = train(family, weightMethod="MannWhitneyU")
    assert fit[f"{family}_pars"].weights.Rank_biserial_r.tolist() == [-1, 0.875, -0.25]


def test_prps_3_both_limits_apply():
    assert list(train("LPS", topN=3, FDRcut=0.05).LPS_pars.weights.index) == ["g1", "g2"]
    assert list(train("LPS", topN=1, FDRcut=0.05).LPS_pars.weights.index) == ["g1"]


@each_family
def test_prps_4_an_empty_sample_has_no_score(family):
    s8 = apply(family, train(family, weights=W), x_with(ALL, "s8", np.nan)).loc["s8"]
    assert s8["class"] == "UNCLASS"
    assert s8.drop("class").isna().all()


def test_prps_4_an_empty_sample_stays_out_of_the_group_mean():
    assert train("LPS", x_with(ALL, "s8", np.nan), weights=W).LPS_pars.meansds.testLPSmean == 12


@pytest.mark.parametrize("family", ["LPS", "PRPS"])
def test_prps_5_names_match_exactly(family):
    with pytest.raises(ValueError, match=r"lacks 1 .*'g1'"):
        apply(family, train(family, weights=W), X.rename({"g1": "g10"}))
    with pytest.warns(UserWarning, match=r"lacks 1 .*'g1'"):
        fit = train(family, X.rename({"g1": "g10"}), weights=W)
    assert trained(fit).score.equals(trained(train(family, weights=W[1:])).score)
    assert ("g1" in fit[f"{family}_pars"].weights.index) == (family == "LPS")


def test_prps_6_a_group_without_spread_claims_its_own_score():
    data = x_with("g2", "s7", 3)
    fit = train("PS", data, weights=W[:2])
    assert fit.PS_pars.meansds.tolist() == [1, -1, 0, 0]
    for table in (trained(fit), apply("PS", fit, data)):
        assert table["class"].tolist() == GROUPS
        assert table.prob_test.tolist() == [0] * 4 + [1] * 4


def test_prps_9_imputing_by_sample():
    data = x_with("g1", "s1", np.nan)
    options = {"imputeNA": True, "byrow": False}
    assert trained(train("LPS", data, weights=W, **options)).score["s1"] == 3
    only_g1 = train("LPS", weights={"g1": 1})
    assert apply("LPS", only_g1, data, **options).score["s1"] == 5.5


@pytest.mark.parametrize("options", [{"topN": 1}, {"selectedTraits": "g1"}])
def test_prps_10_one_feature(options):
    fit = train("LPS", **options)
    for table in (trained(fit), apply("LPS", fit)):
        assert table.score[["s1", "s8"]].tolist() == near([4.904543, 49.045433])
    assert trained(train("PS", **options))["class"].tolist() == GROUPS


def test_prps_10_one_feature_left_by_the_sd_rule():
    with pytest.warns(UserWarning, match="1 feature.* add nothing.*'g2'"):
        fit = train("PRPS", x_with("g2", ["s1", "s2", "s3", "s4"], 7), weights=W[:2])
    assert list(fit.PRPS_pars.weights.index) == ["g1", "g2"]
    for model in (fit, train("PRPS", weights=W[:1])):
        assert apply("PRPS", model).score[["s1", "s8"]].tolist() == near([-2.112218, 2.865048])


@pytest.mark.parametrize("sample", [X[["s8"]], X["s8"]])
def test_prps_11_one_sample(sample):
    table = apply("PRPS", train("PRPS", weights=W), sample)
    assert table.loc["s8", ["score", "class"]].tolist() == [near(4.173133), "b"]
    assert apply("LPS", train("LPS", weights=W), sample).score.to_dict() == {"s8": 23}


def test_prps_12_one_vote():
    assert apply("PS", train("PS", weights=W), x_with(["g1", "g2"], "s8", np.nan)).score["s8"] == 1


@each_family
def test_prps_13_another_form_of_a_name_is_found(family):
    fit = train(family, weights=W)
    with pytest.warns(UserWarning, match="another form.*'g1' with 'G1'"):
        assert apply(family, fit, X.rename(str.upper)[::-1]).equals(apply(family, fit))


@each_family
def test_prps_13_absent_features_are_refused(family):
    with pytest.raises(ValueError, match=r"lacks 1 of .* 3 features \('g1'\).*Classifier"):
        apply(family, train(family, weights=W), X[1:])


@pytest.mark.parametrize(("family", "score"), [("LPS", 3), ("PRPS", 1.308085)])
def test_prps_13_empty_rows_give_the_numbers_of_r(family, score):
    with pytest.warns(UserWarning, match="empty in all samples"):
        table = apply(family, train(family, weights=W), X[1:].reindex(X.index))
    assert table.score["s8"] == near(score)


@pytest.mark.parametrize("g3", [[np.nan] + [5] * 7, [0] * 4 + [1] * 4, [0.1] * 4 + [0.7] * 4])
def test_prps_14_a_row_without_a_finite_t_is_dropped(g3):
    with pytest.warns(UserWarning, match="1 feature.* dropped.*'g3'"):
        fit = train("LPS", x_with("g3", ALL, g3))
    assert fit.LPS_pars.weights.FDR.to_dict() == near({"g1": 0.006589, "g2": 0.030976})


@pytest.mark.parametrize(
    ("method", "gaps"),
    [("MannWhitneyU", X.columns[:4]), ("PearsonR", X.columns[1:7]), ("SpearmanR", X.columns[1:])],
)
def test_prps_15_a_row_with_too_few_values_is_dropped(method, gaps):
    with pytest.warns(UserWarning, match="1 feature.* dropped.*'g3'"):
        fit = train("LPS", x_with("g3", gaps, np.nan), weightMethod=method)
    assert fit.LPS_pars.weights.equals(train("LPS", X[:2], weightMethod=method).LPS_pars.weights)


@each_family
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"FDRcut": 1e-9}, "No feature has an FDR"),
        ({"weights": [2, -1, 0.5]}, "no feature names"),
        ({"weights": pd.Series([2, -1, 0.5])}, "no feature names"),
        ({"weights": {"h1": 1}}, "None of the features in weights"),
        ({"weights": W * 0}, "only zeros"),
        ({"selectedTraits": ["h1"]}, "None of the features in selectedTraits"),
        ({"data": X * 0}, "Every feature of trainDat"),
        ({"data": X * np.nan, "weightMethod": "limma"}, "Every feature of trainDat"),
    ],
)
def test_prps_22_no_usable_feature(family, options, message):
    with pytest.raises(ValueError, match=message):
        train(family, **options)


def test_prps_22_only_zero_weights_are_shared():
    with pytest.warns(UserWarning, match="lacks 1"), pytest.raises(ValueError, match="weight is 0"):
        train("LPS", weights={"g1": 0, "other": 1})


def test_prps_22_values_too_small_for_prps():
    with pytest.raises(ValueError, match="below 1e-4"):
        train("PRPS", X * 1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": list("aaaabbcc")}, "3 group.*'a', 'b', 'c'"),
        ({"groups": list("aaaaaaaa")}, "1 group"),
        ({"groups": [*"aaaabbb", None]}, "missing label.*'s8'"),
        ({"refGroup": "z"}, "refGroup is 'z'.*'a', 'b'"),
        ({"groups": list("aaaaaaab")}, "one sample of class 'b'"),
        ({"groups": GROUPS[1:]}, "7 labels for 8 samples"),
        ({"data": X.T}, "transposed"),
        ({"groups": ["a"] * 4 + ["UNCLASS"] * 4}, "'UNCLASS', 'a'"),
        ({"data": x_with(ALL, ["s6", "s7", "s8"], np.nan), "weights": W}, "Fewer than two.*'b'"),
    ],
)
def test_prps_23_unfit_labels(options, message):
    with pytest.raises(ValueError, match=message):
        train("LPS", **options)


def test_prps_24_a_needed_name_must_be_unique():
    twice = X.rename({"g3": "g1"})
    for options in ({}, {"topN": 1}, {"weights": W[:2]}, {"selectedTraits": ["g1"]}):
        with pytest.raises(ValueError, match="more than one row named 'g1'"):
            train("LPS", twice, **options)
    with pytest.raises(ValueError, match="more than one row named 'g1'"):
        apply("LPS", train("LPS", topN=2), twice)
    with pytest.raises(ValueError, match="lists 'g1' more than once"):
        train("LPS", weights=W.rename({"g3": "g1"}))
    others = X.rename({"g3": "g2"})
    assert apply("LPS", train("LPS", others, topN=1), others).score["s1"] == near(4.904543)


@each_family
def test_prps_24_rows_without_names_are_positions(family):
    values = X.to_numpy()[::-1]
    fit = train(family, values, topN=2)
    assert list(fit[f"{family}_pars"].weights.index) == [2, 1]
    expected = apply(family, train(family, topN=2)).score.tolist()
    assert apply(family, fit, values.tolist()).score.tolist() == approx(expected)
    numbered = X.reset_index(drop=True)
    fit = train(family, numbered, topN=2)
    assert apply(family, fit, numbered[::-1]).score.tolist() == approx(expected)
    given = train(family, values, weights=[0.5, -1, 2])
    assert trained(given).score.tolist() == approx(trained(train(family, weights=W)).score.tolist())


@each_family
@pytest.mark.parametrize("ids", [[1, 2, 3], ["1", "2", "0"]])
def test_prps_24_positions_do_not_pass_for_gene_ids(family, ids):
    named, bare = X.set_axis(ids), X.to_numpy()
    with pytest.raises(ValueError, match=r"3 rows without names, but .* rows named"):
        apply(family, train(family, named, topN=2), bare)
    with pytest.raises(ValueError, match=r"rows named .* trained on 3 rows without names"):
        apply(family, train(family, bare[::-1], topN=2), named)


def test_prps_24_rows_without_names_must_be_as_many_as_in_training():
    with pytest.raises(ValueError, match=r"2 rows without names, but .* 3 rows without"):
        apply("LPS", train("LPS", X.to_numpy(), topN=1), X.to_numpy()[1:])


def test_prps_24_text_ids_are_not_positions():
    model = {"LPS_pars": {"weights": {"1": 2}, "meansds": [1, 0, 1, 1]}, "labels": ("b", "a")}
    with pytest.raises(ValueError, match="newdat has no row names"):
        apply("LPS", model, X.to_numpy())
    with pytest.raises(ValueError, match="trainDat has no row names"):
        train("LPS", X.to_numpy(), weights={"1": 2})


def test_prps_24_a_table_of_ids_and_weights_is_not_read_by_position():
    with pytest.raises(ValueError, match="weights has no feature names"):
        train("LPS", X.to_numpy(), weights=pd.DataFrame({"id": [2, 1], "weight": [0.5, -1]}))


@each_family
def test_prps_25_standardising_needs_two_samples(family):
    options = {} if family == "PS" else {"standardization": True}
    with pytest.raises(ValueError, match="newdat has one sample"):
        apply(family, train(family, **options), X[["s8"]], **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weightMethod": "Limma"}, "weightMethod is 'Limma'"),
        ({"imputeValue": "Mean"}, "imputeValue is 'Mean'"),
        ({"topN": -1}, "topN is -1"),
        ({"FDRcut": 5}, "FDRcut is 5"),
        ({"classProbCut": 1.5}, "classProbCut is 1.5"),
        ({"imputeNA": "FALSE"}, "imputeNA is 'FALSE'"),
        ({"groups": None}, "groupInfo is None"),
        ({"weights": None}, "weights is None"),
        ({"weights": {"g1": 2, "g2": np.nan}}, "weights has 1 missing"),
        ({"data": x_with("g2", "s3", np.inf)}, "infinite.* row g2, column s3"),
        ({"data": X.astype({"s3": str})}, "trainDat holds '3.0'"),
    ],
)
def test_prps_26_nonsense_is_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        train("LPS", **options)


@pytest.mark.parametrize("method", ["ttest", "limma", "PearsonR", "SpearmanR", "MannWhitneyU"])
def test_prps_27_equal_features_keep_their_order(method):
    copies = X.loc[["g1", "g3"] * 20].set_axis([f"h{i}" for i in range(40)])
    fit = train("LPS", copies, weightMethod=method, topN=18)
    assert list(fit.LPS_pars.weights.index) == list(copies.index[:36:2])


def test_prps_28_a_feature_without_a_midpoint_casts_no_vote():
    with pytest.warns(UserWarning, match="1 feature.* add nothing.*'g3'"):
        fit = train("PS", x_with("g3", ALL, 5), weights=W)
    assert apply("PS", fit).equals(apply("PS", train("PS", weights=W[:2])))


@pytest.mark.parametrize("new", [X, X[1:]])
def test_prps_29_a_feature_that_training_lacked_stays_out_of_testing(new):
    with pytest.warns(UserWarning, match="lacks 1"):
        fit = train("LPS", X[1:], weights=W)
    assert fit.LPS_pars.weights.weights.to_dict() == W.to_dict()
    assert apply("LPS", fit, new).equals(trained(fit).drop(columns="true_class"))


@pytest.mark.parametrize("method", ["limma", "PearsonR"])
def test_prps_35_weights_do_not_depend_on_an_offset(method):
    data, groups = simulated(0, gaps=0.03)
    far = data + 1e6
    fits = [train("LPS", x, groups, weightMethod=method) for x in (far, far - 1e6)]  # Exact.
    pd.testing.assert_frame_equal(*(fit.LPS_pars.weights for fit in fits), rtol=1e-13, atol=0)
