"""New data that is unlike the training data: on another scale, or with empty features."""

from contextlib import nullcontext

import numpy as np
import pytest

import lps_py
from omiclass import RDifferenceWarning, load_golub
from tests.lps_py.cohorts import Y_WEIGHTS, y_cohort
from tests.lps_py.labelled import W, X, apply, each_family, plain, train, trained, x_with

ALL = slice(None)
lps_and_prps = pytest.mark.parametrize("family", ["LPS", "PRPS"])


@pytest.fixture(scope="module")
def golub():
    data, labels = load_golub()
    return data[::2].T, labels[::2], data[1::2].T


def test_prps_40_unlogged_data_gets_no_call_from_a_model_of_logs(golub):
    known, labels, new = golub
    with pytest.warns(UserWarning, match="19 of 19 samples.* over 6 sds.*LPSClassifier"):
        table = apply("LPS", train("LPS", known, labels, topN=50), 10 ** (new + 2.5))
    assert set(table["class"]) == {"UNCLASS"}
    assert table.score.notna().all()
    assert table[["prob_test", "prob_ref"]].isna().all(axis=None)


def test_prps_40_prps_warns_of_unlogged_data_although_its_score_levels_off(golub):
    known, labels, new = golub
    with pytest.warns(UserWarning, match="19 of 19 samples.*PRPSClassifier"):
        apply("PRPS", train("PRPS", known, labels, topN=50), 10 ** (new + 2.5))


@pytest.mark.parametrize(
    ("sd", "z", "call"),
    [(1, 7, "b"), (1, 38.56, "b"), (1, 38.58, "UNCLASS"), (1e6, 38, "b"), (1e6, 38.4, "UNCLASS")],
)
def test_prps_40_calls_end_where_the_densities_of_r_underflow(sd, z, call):
    model = {"LPS_pars": {"weights": [1], "meansds": [0, -sd, sd, sd]}, "labels": ("b", "a")}
    with pytest.warns(UserWarning, match=r"1 of 2 samples \(1\)"):
        assert apply("LPS", model, [[5.9 * sd, z * sd]])["class"].tolist() == ["b", call]


@pytest.mark.parametrize("family", ["PRPS", "PS"])
def test_prps_40_the_extensions_give_no_call_far_from_both_groups(family):
    data = y_cohort(40, 6)
    fit = getattr(lps_py, f"{family}stableSLwithWeights")(data, Y_WEIGHTS)
    pars = dict(fit[f"{family}_pars"], meansds=[500, 400, 1, 1])
    with pytest.warns(UserWarning, match="40 of 40 samples"):
        table = getattr(lps_py, f"{family}SLextension")({**fit, f"{family}_pars": pars}, data)
    assert set(plain(table)["class"]) == {"UNCLASS"}


@lps_and_prps
@pytest.mark.parametrize("standardization", [True, False])
def test_prps_39_testing_standardises_as_training_did(family, standardization):
    fit = train(family, standardization=standardization)
    with pytest.warns(RDifferenceWarning, match="PRPS-39") if standardization else nullcontext():
        table = apply(family, fit)
    assert table.score.equals(trained(fit).score)
    assert apply(family, fit, standardization=standardization).equals(table)


def test_prps_39_the_extension_standardises_as_self_training_did():
    data = y_cohort(40, 6)
    fit = lps_py.PRPSstableSLwithWeights(data, Y_WEIGHTS, standardization=True)
    with pytest.warns(RDifferenceWarning, match="PRPS-39"):
        assert lps_py.PRPSSLextension(fit, data).PRPS_score.equals(fit.PRPS_test.PRPS_score)


@pytest.mark.filterwarnings("ignore:.* over 6 sds")
@pytest.mark.parametrize("given", [True, False])
def test_prps_39_another_standardization_is_obeyed_with_a_warning(given):
    fit = train("LPS", weights=W, standardization=not given)
    with pytest.warns(UserWarning, match=f"standardization={not given}, but .* {given}"):
        table = apply("LPS", fit, standardization=given)
    assert table.score.equals(trained(train("LPS", weights=W, standardization=given)).score)


def test_prps_39_a_model_without_a_record_of_training_is_not_standardised():
    fit = train("LPS", weights=W)
    assert apply("LPS", {"LPS_pars": fit.LPS_pars, "labels": fit.labels}).equals(apply("LPS", fit))


@each_family
@pytest.mark.parametrize("options", [{}, {"imputeNA": True}, {"imputeNA": True, "byrow": False}])
def test_prps_13_a_feature_that_is_empty_in_all_new_samples_is_named(family, options):
    with pytest.warns(UserWarning, match=rf"1 of .* 3 features \('g3'\).*{family}Classifier"):
        apply(family, train(family, weights=W), x_with("g3", ALL, np.nan), **options)


def test_prps_13_so_is_one_that_standardising_empties():
    with pytest.warns(UserWarning, match=r"\('g3'\) are empty .* or constant"):
        apply("PS", train("PS", weights=W), x_with("g3", ALL, 4))


def test_prps_13_other_gaps_pass_in_silence():
    fit = train("LPS", weights=W.mask(W.index == "g3", 0))
    assert apply("LPS", fit, x_with("g3", ALL, np.nan)).equals(apply("LPS", fit))
    assert apply("LPS", fit, x_with("g2", X.columns[:7], np.nan)).score["s8"] == 19
