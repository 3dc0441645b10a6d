"""The figures of the PRPS README for training and testing, on the lymphoma data of Rosenwald."""

import pytest
from pytest import approx  # noqa: PT013

from omiclass import like_r
from tests.lps_py.labelled import apply, each_family, train, trained

# Five scores, `meansds`, calls (ABC, GCB, UNCLASS) and the lower limit of the accuracy.
TRAINING = {
    "LPS": (
        "-381.8028 238.8802 394.8919 20.8686 -306.2290",
        "372.6879 -321.0159 119.7825 156.9680",
        [16, 22, 2],
        "0.907487",
    ),
    "PRPS": (
        "-547.9281 236.5204 426.0489 -186.7313 -519.1118",
        "365.5507 -503.7345 125.9377 178.3519",
        [16, 23, 1],
        "0.909749",
    ),
    "PS": (
        "-0.783019 0.529790 0.865558 -0.270143 -0.726787",
        "0.812606 -0.752281 0.169338 0.227732",
        [17, 23, 0],
        "0.911903",
    ),
}
# Five scores, the first probability, and the calls of all 60 samples.
VALIDATION = {
    "LPS": ("-81.2841 -99.7149 -217.2496 215.3206 358.5024", 3.187588e-3, [22, 35, 3]),
    "PRPS": ("-187.1918 -250.8802 -410.6446 144.8326 332.5547", 4.486715e-4, [22, 36, 2]),
    "PS": ("-0.230082 -0.367263 -0.669133 0.608637 0.788191", 1.310137e-3, [23, 36, 1]),
}


@pytest.fixture(scope="module")
def lymphoma(r_data):
    return r_data("rosenwald.expr").to_pandas(), r_data("rosenwald.cli")


@pytest.fixture(scope="module")
def models(lymphoma):
    data, clinic = lymphoma
    groups = clinic.group[clinic.set == "Training"]
    with pytest.warns(UserWarning, match="dropped"):
        return {f: train(f, data[groups.index], groups, refGroup="GCB", topN=100) for f in TRAINING}


def assert_printed(values, printed):
    figures = printed.split()
    digits = len(figures[0].partition(".")[2])
    assert [f"{value:.{digits}f}" for value in list(values)[: len(figures)]] == figures


def calls(table):
    return [(table["class"] == call).sum() for call in ("ABC", "GCB", "UNCLASS")]


def test_selected_features(models):
    weights = models["LPS"].LPS_pars.weights
    assert list(weights.index[:5]) == ["17708", "27631", "24796", "26697", "27562"]
    assert_printed(weights.tValue, "7.938396 7.431466 7.144285 6.859320 6.793850")
    assert weights.iloc[0, 1:].tolist() == approx([1.662029e-9, 1.229237e-5], rel=1e-6, abs=0)
    assert weights.index[-1] == "16173"
    assert "30894" not in weights.index  # Its p is smaller, but its FDR is the same.
    assert models["PRPS"].PRPS_pars.dfs.tolist() == [16, 22]


@each_family
def test_training(models, family):
    scores, meansds, counts, lower = TRAINING[family]
    fit = models[family]
    assert_printed(trained(fit).score, scores)
    assert_printed(fit[f"{family}_pars"].meansds, meansds)
    assert calls(trained(fit)) == counts
    assert_printed([fit.classCompare.overall.AccuracyLower], lower)


@each_family
def test_validation(lymphoma, models, family):
    data, clinic = lymphoma
    scores, probability, all_calls = VALIDATION[family]
    table = apply(family, models[family], data.loc[:, clinic.set == "Validation"])
    assert_printed(table.score, scores)
    assert table.prob_test["LYM137"] == approx(probability, rel=1e-6)
    assert calls(table) == [6, 13, 1]
    assert calls(apply(family, models[family], data)) == all_calls


def test_prps_1_0_0_gives_the_numbers_that_the_readme_prints(lymphoma):
    data, clinic = lymphoma
    groups = clinic.group[clinic.set == "Training"]
    with like_r(prps="1.0.0"):
        with pytest.warns(UserWarning, match="dropped"):
            fit = train("PRPS", data[groups.index], groups, refGroup="GCB", topN=100)
        table = apply("PRPS", fit, data.drop(columns=groups.index))
    assert_printed(trained(fit).score, "-548 237 426 -187 -533")
    assert_printed(fit.PRPS_pars.meansds, "366 -508 126 179")
    assert_printed(table.score, "-187 -251 -411 145 333")
    assert [f"{p:.2e}" for p in table.prob_test[:3]] == ["4.62e-04", "2.49e-05", "9.28e-09"]
    assert calls(table) == [6, 13, 1]


def test_ps_depends_on_the_batch(lymphoma, models):
    data, clinic = lymphoma
    table = apply("PS", models["PS"], data)
    assert_printed(table.score, "-0.780746 0.509689 0.883254 -0.224172 -0.701271")
    assert table.prob_test["LYM018"] == approx(4.462956e-12, rel=1e-6, abs=0)
    assert calls(apply("PS", models["PS"], data.loc[:, clinic.group == "GCB"]))[0] == 13
