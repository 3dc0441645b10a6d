"""The self-training figures of the PRPS package's README, on the data of Rosenwald et al."""

import pytest

import lps_py
from omiclass import RDifferenceWarning, like_r

pytestmark = pytest.mark.filterwarnings("ignore:.*feature:UserWarning")
TRAINING = ["LYM018", "LYM120", "LYM180", "LYM285", "LYM233"]
VALIDATION = ["LYM137", "LYM142", "LYM112", "LYM005", "LYM064"]


@pytest.fixture(scope="module")
def lymphomas(r_data):
    """The training samples, the t values of their best 100 features, and the other samples."""
    data, clinical = r_data("rosenwald.expr").to_pandas(), r_data("rosenwald.cli")
    known = clinical[clinical["set"] == "Training"]
    fit = lps_py.LPStraining(data[known.index], groupInfo=known["group"], refGroup="GCB", topN=100)
    return data[known.index], fit.LPS_pars.weights["tValue"], data.drop(columns=known.index)


def counts(calls):
    return [(calls == label).sum() for label in ("ABC", "GCB", "UNCLASS")]


def to_places(places, *numbers):
    return pytest.approx(list(numbers), abs=0.5 * 10**-places)


def test_ps(lymphomas):
    training, weights, validation = lymphomas
    fit = lps_py.PSstableSLwithWeights(training, weights, PShighGroup="ABC", PSlowGroup="GCB")
    scores = fit.PS_test.PS_score[TRAINING].tolist()
    assert scores == to_places(6, -0.756171, 0.550183, 0.881778, -0.217145, -0.692476)
    assert fit.PS_pars.meansds.tolist() == to_places(6, 0.833711, -0.723384, 0.155122, 0.249492)
    assert counts(fit.PS_test.PS_class) == [17, 23, 0]
    assert counts(fit.PS_test.stable_class) == [15, 18, 7]

    calls = lps_py.PSSLextension(fit, validation)
    scores = calls.PS_score[VALIDATION].tolist()
    assert scores == to_places(6, -0.175378, -0.335189, -0.628355, 0.654602, 0.815216)
    assert [calls.PS_prob_test["LYM137"]] == to_places(14, 1.161744e-8)
    assert counts(calls.PS_class) == [6, 13, 1]


def train_prps(lymphomas, **options):
    training, weights, validation = lymphomas
    labels = {"PRPShighGroup": "ABC", "PRPSlowGroup": "GCB"}
    fit = lps_py.PRPSstableSLwithWeights(training, weights, **labels, **options)
    assert counts(fit.PRPS_test.stable_class) == [14, 10, 16]
    assert fit.PRPS_pars.dfs.tolist() == [13, 9]
    return fit, lps_py.PRPSSLextension(fit, validation)


def test_prps_as_r_has_it(lymphomas):
    fit, calls = train_prps(lymphomas, r_quirks=True)
    assert fit.PRPS_pars.traitsmeansds.isna().any(axis=1).sum() == 34
    scores = fit.PRPS_test.PRPS_score[TRAINING].tolist()
    assert scores == to_places(4, -420.6176, 162.6601, 336.4169, -148.3843, -343.0662)
    assert fit.PRPS_pars.meansds.tolist() == to_places(4, 314.6593, -438.7056, 64.3025, 68.2512)
    assert counts(fit.PRPS_test.PRPS_class) == [18, 22, 0]

    scores = calls.PRPS_score[VALIDATION].tolist()
    assert scores == to_places(4, -65.4073, -224.1100, -340.7854, 130.1077, 255.8072)
    assert [calls.PRPS_prob_test["LYM137"]] == to_places(8, 7.940316e-2)
    assert counts(calls.PRPS_class) == [7, 11, 2]


def test_prps_1_0_0_gives_the_numbers_that_the_readme_prints(lymphomas):
    with like_r(r="3.5", prps="1.0.0"):
        fit, calls = train_prps(lymphomas)
    assert fit.PRPS_test.PRPS_score[TRAINING].tolist() == to_places(0, -421, 163, 336, -148, -343)
    assert fit.PRPS_pars.meansds.tolist() == to_places(1, 314.7, -438.7, 64.3, 68.3)
    assert f"{fit.PRPS_test.PRPS_prob1.iloc[0]:.2e}" == "4.46e-29"
    scores = calls.PRPS_score[VALIDATION].tolist()
    assert scores == to_places(1, -65.4, -224.1, -340.8, 130.1, 255.8)
    assert [f"{p:.2e}" for p in calls.PRPS_prob_test[:3]] == ["7.93e-02", "8.46e-14", "8.15e-23"]


def test_prps_with_gaps_skipped(lymphomas):
    with pytest.warns(RDifferenceWarning, match="PRPS-7"):
        fit, calls = train_prps(lymphomas)
    scores = fit.PRPS_test.PRPS_score[TRAINING].tolist()
    assert scores == to_places(4, -582.8597, 287.6746, 501.3096, -145.0706, -585.9465)
    assert fit.PRPS_pars.meansds.tolist() == to_places(4, 460.6517, -700.0375, 82.5390, 115.6929)
    assert counts(fit.PRPS_test.PRPS_class) == [17, 23, 0]

    scores = calls.PRPS_score[VALIDATION].tolist()
    assert scores == to_places(4, -175.5776, -300.4801, -410.6446, 207.0201, 381.7623)
    assert counts(calls.PRPS_class) == [7, 13, 0]
