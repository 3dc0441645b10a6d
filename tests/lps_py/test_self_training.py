"""Self-training and its extension: R's faults, bad input and properties."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lps_py import (
    PRPSSLextension,
    PRPSstableSLwithWeights,
    PSSLextension,
    PSstableSLwithWeights,
)
from lps_py._api.steps.self_training import ratio_grid
from lps_py._kernels.stable_groups import side_meansds
from scripts.parity.compare import assert_matches
from tests.lps_py.cohorts import Y_WEIGHTS as W
from tests.lps_py.cohorts import y_cohort

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")
TRAINERS = pytest.mark.parametrize("train", [PRPSstableSLwithWeights, PSstableSLwithWeights])
FAMILIES = pytest.mark.parametrize(
    ("train", "extend"),
    [(PRPSstableSLwithWeights, PRPSSLextension), (PSstableSLwithWeights, PSSLextension)],
)
NARROW = {"ratioRange": (0.4, 0.6)}


def table(fit):
    return list(fit.values())[1]


def stable(fit):
    """The stable classes as text, with a letter per sample."""
    return "".join(
        table(fit)["stable_class"].map({fit.labels[0]: "H", fit.labels[1]: "L"}).fillna("-")
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_prps_6_a_group_without_spread_keeps_new_scores_near_its_own(sign):
    meansds = [1, -0.8, 0, 0.3] if sign > 0 else [0.8, -1, 0.3, 0]
    pars = {"weights": [1, 0.02], "meansds": meansds, "traitsmeans": [0, 0]}
    batch = sign * np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
    table = PSSLextension({"PS_pars": pars, "labels": ("high", "low")}, batch)
    assert (sign * table.PS_score).round(2).tolist() == [1, 0.96, -0.96, -1]
    assert table.PS_class.tolist() == ["high", "high", "low", "low"][::sign]
    assert table.filter(like="prob").iloc[0].tolist() == [1, 0][::sign]


def test_prps_7_a_gap_in_a_stable_sample_is_skipped():
    data = y_cohort(40, 6)
    data.loc["g1", "s1"] = np.nan
    fit = PRPSstableSLwithWeights(data, W, **NARROW)
    low = fit.PRPS_pars.traitsmeansds.loc["g1", ["means1", "sds1"]]
    assert low.tolist() == pytest.approx([2.583684, 1.928641], abs=1e-6)
    assert fit.PRPS_test.PRPS_score["s40"] == pytest.approx(8.858220, abs=1e-6)
    with pytest.warns(UserWarning, match="add nothing.*'g1'"):
        as_r = PRPSstableSLwithWeights(data, W, **NARROW, r_quirks=True)
    assert as_r.PRPS_test.PRPS_score["s40"] == pytest.approx(6.494185, abs=1e-6)


@pytest.mark.parametrize("fields", [3, 2], ids=["with labels", "as R saves it"])
@FAMILIES
def test_prps_8_the_extension_keeps_both_labels(train, extend, fields):
    data = y_cohort(40, 1)
    fit = train(data, W, classProbCut=1, **NARROW)
    assert fit.labels[0] not in set(table(fit).iloc[:, 1])
    calls = extend(dict(list(fit.items())[:fields]), data, classProbCut=0.5)
    high, low = fit.labels
    assert calls.iloc[:, 4].tolist() == np.where(calls.iloc[:, 0] > 0, high, low).tolist()
    assert calls.iloc[:, 1].tolist() == np.where(calls.iloc[:, 2] > 0.5, high, low).tolist()
    assert set(calls.iloc[:, 1]) == {high, low}


def test_prps_11_the_extension_takes_one_sample():
    data = y_cohort(40, 6)
    fit = PRPSstableSLwithWeights(data, W, **NARROW)
    alone = PRPSSLextension(fit, data["s40"])
    assert alone.PRPS_class.to_dict() == {"s40": "PRPShigh"}
    assert alone.PRPS_score["s40"] == pytest.approx(fit.PRPS_test.PRPS_score["s40"], rel=1e-12)


def test_prps_16_ratios_without_degrees_of_freedom_are_skipped():
    with pytest.warns(UserWarning, match=r"Skipped 2 ratio.*20 samples.*0\.05, 0\.95"):
        fit = PRPSstableSLwithWeights(y_cohort(20, 6), W)
    assert stable(fit) == "L" * 10 + "H" * 10
    assert fit.PRPS_test.PRPS_score["s1"] == pytest.approx(-6.679340, abs=1e-6)
    with pytest.warns(UserWarning, match=r"Skipped 1 ratio.*: 0\.05\.$"):
        fit = PRPSstableSLwithWeights(y_cohort(39, 6), W)
    assert "".join(fit.PRPS_test.PRPS_class0.str[4]) == "l" * 20 + "h" * 19


def test_prps_17_a_feature_with_an_empty_side_sits_that_ratio_out():
    data = y_cohort(40, 6)
    data.iloc[0, :8] = 0
    fit = PSstableSLwithWeights(data, W)
    assert fit.PS_test.PS_class0.tolist() == ["PSlow"] * 20 + ["PShigh"] * 20
    assert fit.PS_pars.traitsmeans.notna().all(axis=None)


def test_prps_18_two_distinct_scores_are_the_two_classes():
    assert stable(PSstableSLwithWeights(y_cohort(40, 7), W)) == "L" * 20 + "H" * 20
    fit = PSstableSLwithWeights(y_cohort(40, 7), W, ratioRange=(0.5, 0.5))
    assert stable(fit) == "L" * 20 + "H" * 20
    assert fit.PS_test.PS_class.tolist() == ["PSlow"] * 20 + ["PShigh"] * 20


@TRAINERS
def test_prps_19_samples_count_by_position(train):
    data = y_cohort(40, 6)
    named = table(train(data, W))
    for columns in (range(40), [*data.columns[:-1], "s1"]):
        other = table(train(data.set_axis(columns, axis=1), W))
        pd.testing.assert_frame_equal(other, named.set_axis(columns))
    assert stable(train(data, W, ratioRange=(0.5, 0.5))) == "L" * 20 + "H" * 20


@TRAINERS
def test_prps_19_an_empty_sample_is_unclassified_and_changes_nothing(train):
    data = y_cohort(40, 1)
    gaps = pd.DataFrame(np.nan, data.index, range(9))
    padded = table(train(pd.concat([gaps, data], axis=1), W, **NARROW))
    assert_matches(padded[9:], table(train(data, W, **NARROW)))
    assert padded.iloc[0].fillna("NA").tolist() == ["NA", "UNCLASS", "NA", "NA", "NA", "UNCLASS"]


def test_prps_21_a_tiny_stable_group_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"stable groups have .* narrower ratioRange"):
        PRPSstableSLwithWeights(y_cohort(40, 0), W, tmp_path / "a.pdf")
    assert not list(tmp_path.iterdir())
    lone = y_cohort(12, 0)
    lone["s12"] += 100 * W
    with pytest.raises(ValueError, match="stable groups have 1 and 11"):
        PSstableSLwithWeights(lone, W, **NARROW)


def test_prps_33_ratios_at_which_no_feature_counts_are_skipped():
    data = y_cohort(40, 6)
    data.iloc[:2, :6], data.iloc[2:, :6] = -1, 7
    data.iloc[:2, -6:], data.iloc[2:, -6:] = 12, -7
    with pytest.warns(UserWarning, match=r"Skipped 6 ratio\(s\) at which the scores do not vary"):
        fit = PRPSstableSLwithWeights(data, W)
    assert_matches(fit, PRPSstableSLwithWeights(data, W, ratioRange=(0.2, 0.8)))


@TRAINERS
@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"weights": W.to_numpy()}, ValueError, "weights has no feature names"),
        ({"weights": {"h1": 1}}, ValueError, "None of the features"),
        ({"newdat": y_cohort(40, 6).T}, ValueError, "looks transposed"),
        ({"newdat": y_cohort(40, 6) * 0}, ValueError, "do not vary|features that vary"),
        ({"newdat": y_cohort(40, 6).iloc[[0, 0, 1, 2, 3]]}, ValueError, "more than one row"),
        ({"newdat": y_cohort(1, 6)}, ValueError, "at least (4|two)"),
        ({"newdat": y_cohort(3, 6)}, ValueError, "at least 4"),
        ({"newdat": y_cohort(40, 6) + np.inf}, ValueError, "infinite"),
        ({"newdat": y_cohort(40, 6).astype(str)}, ValueError, "numbers only"),
        ({"weights": W.replace(-1, np.nan)}, ValueError, "weights has 2 missing"),
        ({"imputeValue": "Mean"}, ValueError, "imputeValue is 'Mean'"),
        ({"classProbCut": 1.5}, ValueError, "classProbCut is 1.5"),
        ({"ratioRange": 0.5}, ValueError, "give two ratios"),
        ({"ratioRange": (5, 95)}, ValueError, "ratioRange is 5"),
        ({"ratioRange": (0.6, 0.4)}, ValueError, "smaller ratio first"),
        ({"ratioRange": (1, 1)}, ValueError, "nearer to 0.5|do not vary"),
        ({"stepby": 0}, ValueError, "stepby is 0"),
        ({"stepby": 1e-12}, ValueError, "over 1001 ratios"),
        ({"plotName": True}, TypeError, "plotName is True"),
    ],
)
def test_prps_22_24_25_26_bad_input_is_named(train, change, error, message):
    with pytest.raises(error, match=message):
        train(**{"newdat": y_cohort(40, 6), "weights": W} | change)


def test_prps_22_values_too_small_to_score_are_refused():
    with pytest.raises(ValueError, match="larger unit"):
        PRPSstableSLwithWeights(y_cohort(40, 6) * 1e-5, W)


@pytest.mark.parametrize("low", ["UNCLASS", "PShigh"])
def test_prps_23_the_groups_need_two_names_of_their_own(low):
    with pytest.raises(ValueError, match="PShighGroup with PSlowGroup names the groups"):
        PSstableSLwithWeights(y_cohort(40, 6), W, PSlowGroup=low)


@FAMILIES
def test_prps_24_unnamed_rows_are_positions(train, extend):
    data = y_cohort(40, 6)
    named, unnamed = train(data, W), train(data.to_numpy(), W.tolist())
    assert_matches(extend(unnamed, data.to_numpy()), extend(named, data).reset_index(drop=True))


@FAMILIES
def test_prps_13_25_the_extension_refuses_what_testing_refuses(train, extend):
    data = y_cohort(40, 6)
    fit = train(data, W)
    with pytest.raises(ValueError, match="lacks 1 of the model's 4 features"):
        extend(fit, data[1:])
    standardised = train(data, W, standardization=True) if extend is PRPSSLextension else fit
    with pytest.raises(ValueError, match="at least two"):
        extend(standardised, data[["s1"]])
    with pytest.raises(TypeError, match="SLObj is a NoneType"):
        extend(None, data)
    with pytest.raises(ValueError, match="field 'labels'"):
        extend(dict(list(fit.items())[:1]), data)


@TRAINERS
def test_prps_9_gaps_can_be_filled_from_the_sample(train):
    data = y_cohort(40, 6)
    data.loc["g1", "s1"] = np.nan
    filled = train(data.fillna(data.median()), W)
    assert_matches(table(train(data, W, imputeNA=True, byrow=False)), table(filled))


@FAMILIES
def test_prps_10_one_feature_is_enough(train, extend):
    data = y_cohort(40, 9)
    fit = train(data, W[:1], **NARROW)
    assert "".join(extend(fit, data).iloc[:, 4].str[-3:]) == "low" * 20 + "igh" * 20


@TRAINERS
def test_there_is_a_histogram_for_each_ratio_and_sign_and_a_final_one(train, tmp_path):
    train(y_cohort(40, 6), W, tmp_path / "fits.pdf", ratioRange=(0.4, 0.6), stepby=0.2)
    assert b"/Count 5 " in (tmp_path / "fits.pdf").read_bytes()


def test_plot_name_is_the_whole_name_and_changes_no_result(tmp_path):
    data = y_cohort(40, 7).assign(empty=np.nan)
    fit = PSstableSLwithWeights(data, W, tmp_path / "fits", ratioRange=(0.5, 0.5))
    assert b"/Count 3" in (tmp_path / "fits").read_bytes()
    assert_matches(fit.PS_test, PSstableSLwithWeights(data, W, ratioRange=(0.5, 0.5)).PS_test)


def test_the_ratios_round_as_in_r():
    ratios = ratio_grid((0.05, 0.95), 0.05)
    assert len(ratios) == 19
    assert (ratios[2], ratios[-1]) == (0.15000000000000002, 0.95)
    assert ratio_grid((0.1, 0.3), 0.1).tolist() == [0.1, 0.2, 0.3]


@given(
    arrays(float, (3, 12), elements=st.integers(0, 6).map(float) | st.just(np.nan)),
    st.sampled_from([0.25, 0.5, 0.75]),
    st.sampled_from([0, 1e9]),
)
def test_the_sides_are_those_of_each_feature_cut_by_itself(values, ratio, offset):
    rising, falling = side_meansds(
        values + offset, np.array([[False] * 3, [True] * 3]), np.full(2, ratio)
    )
    for x, *found in zip(map(pd.Series, values), rising, falling, strict=True):
        highs = x >= x.quantile(1 - ratio), x <= x.quantile(ratio)
        for high, meansds in zip(highs, found, strict=True):
            expected = [
                x[high].mean() + offset,
                x[~high].mean() + offset,
                x[high].std(),
                x[~high].std(),
            ]
            assert meansds == pytest.approx(expected, rel=1e-13, nan_ok=True)


@FAMILIES
@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_order_does_not_matter_and_inputs_stay_untouched(train, extend, seed):
    random = np.random.default_rng(seed)
    weights = pd.Series(random.normal(size=12)).rename("g{}".format)
    values = random.normal(size=(12, 44)) + 2 * np.outer(np.sign(weights), np.arange(44) < 20)
    values[random.random(values.shape) < 0.03] = np.nan
    data = pd.DataFrame(values, weights.index).rename(columns="s{}".format)
    options = {"imputeNA": seed % 2 == 0}
    before = pickle.dumps((data, weights))
    fit = train(data, weights, ratioRange=(0.2, 0.8), **options)
    calls = extend(fit, data, **options)
    assert pickle.dumps((data, weights)) == before
    assert_matches(calls.iloc[:, 0], table(fit).iloc[:, 0])

    mixed = data.iloc[random.permutation(12), random.permutation(44)]
    again = train(mixed, weights.iloc[random.permutation(12)], ratioRange=(0.2, 0.8), **options)
    assert_matches(table(again).loc[data.columns], table(fit))
    assert_matches(
        extend(pickle.loads(pickle.dumps(again)), mixed, **options).loc[data.columns], calls
    )


@TRAINERS
@settings(max_examples=60)
@given(
    arrays(
        float,
        st.tuples(st.just(3), st.integers(1, 14)),
        elements=st.sampled_from([0, 1, 2, np.nan, 1e-300, 1e300]) | st.floats(-9, 9),
        fill=st.nothing(),
    )
)
def test_any_cohort_gives_stable_groups_or_a_reason(train, values):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            outcome = stable(train(values, [1, -2, 0.5], **NARROW))
        except ValueError as error:
            outcome = str(error)
    assert "newdat" in outcome or "ratioRange" in outcome or min(map(outcome.count, "HL")) >= 2


def test_prps_34_a_lone_score_below_zero_gives_no_calls_and_no_extension():
    data = [[10, -22, 4, -18, -3, -2], [-1, -1, 2, 37, 10, 0]]
    with pytest.warns(UserWarning, match="Every sample is UNCLASS"):
        fit = PSstableSLwithWeights(data, [1, 1], ratioRange=(0.5, 0.5))
    assert set(fit.PS_test.PS_class) == {"UNCLASS"}
    with pytest.raises(ValueError, match="meansds has 1 missing"):
        PSSLextension(fit, data)


def test_a_ps_score_of_zero_is_low_by_its_sign_but_high_in_meansds():
    half = np.array([[4, 5, 6, 7, -1, 1], [7, 6, 5, 4, 1, -1]])
    data = np.hstack([half, -half])
    fit = PSstableSLwithWeights(data, [1, 1], ratioRange=(0.3, 0.7))
    zero = fit.PS_test.PS_score == 0
    assert fit.PS_test.PS_class0[zero].tolist() == ["PSlow"] * 4
    assert PSSLextension(fit, data).PS_class0[zero].tolist() == ["PSlow"] * 4
    assert fit.PS_pars.meansds[:2].tolist() == [0.5, -1]


@pytest.mark.parametrize("seed", range(6))
def test_ps_names_the_stable_groups_by_their_final_scores(seed):
    noise = np.random.default_rng(seed).standard_t(2, size=(3, 30))
    calls = PSstableSLwithWeights(noise, [1, -1, 1], **NARROW).PS_test
    means = calls.groupby("stable_class").PS_score.mean()
    assert means["PShigh"] > means["PSlow"]
