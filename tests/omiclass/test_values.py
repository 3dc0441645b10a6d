"""Values that are no measurements, two scales, units, and missing values."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import omiclass
from omiclass import AutoClassifier, LPSClassifier
from tests.omiclass.cohorts import cohort, each_estimator

(X, Y), (NEW, TRUTH) = cohort((12, 12), genes=40), cohort((8, 8), genes=40, seed=1)


def with_cell(table, value, row=3, column=0):
    changed = table.copy()
    changed.iloc[row, column] = value
    return changed


@each_estimator
@pytest.mark.parametrize("code", [-9999, 99999, -999])
def test_a_far_out_value_trains_as_a_missing_one(name, code):
    with pytest.warns(UserWarning, match=r"1 value\(s\) are missing"):
        expected = getattr(omiclass, name)().fit(with_cell(X, np.nan), Y).predict_proba(NEW)
    with pytest.warns(UserWarning, match="value") as said:
        model = getattr(omiclass, name)().fit(with_cell(X, code), Y)
    assert f"{code} for 'g0' in 's3'" in str(said[0].message)
    assert_allclose(model.predict_proba(NEW), expected)


@each_estimator
@pytest.mark.parametrize("code", [-9999, 99999])
def test_a_far_out_value_decides_no_call(name, code):
    model = getattr(omiclass, name)().fit(X, Y)
    with pytest.warns(UserWarning, match=f"{code} for 'g0' in 's3'"):
        calls = model.calls(with_cell(NEW, code))
    assert_allclose(calls["prob_A"], model.calls(with_cell(NEW, np.nan))["prob_A"])
    assert calls["note"].str.contains("far outside").tolist() == [row == 3 for row in range(16)]


@pytest.mark.parametrize("values", [X, (2**X).round()], ids=["logs", "counts"])
@pytest.mark.parametrize("share", [0.01, 0.55])
def test_a_code_is_found_however_often_it_occurs(values, share):
    gaps = np.random.default_rng(0).random(X.shape) < share
    with pytest.warns(UserWarning, match="value") as said:
        AutoClassifier().fit(values.mask(gaps, -9999), Y)
    assert str(said[0].message).startswith(f"{gaps.sum()} value(s) lie far outside")


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (2**X, -9),
        (2**X, 99_999_999),
        (2**X / (2**X).to_numpy().sum(axis=1, keepdims=True), 99),
        (1 / (1 + 2 ** (8 - X)), -1),
        (X + 16, 0),
        ((X // 3 - 1).clip(0, 2), 9),
        ((X > 8) * 1.0, -9),
    ],
    ids=["amounts", "high amounts", "fractions", "betas", "LFQ", "genotypes", "mutations"],
)
def test_a_code_is_found_in_any_kind_of_data(values, code):
    model = LPSClassifier().fit(values, Y, groups=False)
    for use in model.calls, lambda table: model.fit(table, Y, groups=False):
        with pytest.warns(UserWarning, match="value|sample") as said:
            use(with_cell(values, code))
        assert f"{code:g} for 'g0' in 's3'" in str(said[0].message)


@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_an_infinite_value_is_refused(value):
    with pytest.raises(ValueError, match="infinite"):
        AutoClassifier().fit(with_cell(X, value), Y)


def test_high_counts_and_a_feature_in_another_unit_are_measurements():
    AutoClassifier().fit(with_cell((2**X).round(), 1e5), Y)
    rng = np.random.default_rng(0)
    calls = pd.DataFrame(rng.integers(0, 2, (24, 6)), X.index).add_prefix("g")
    age = rng.uniform(40, 55, 24) + 25 * (Y == "B")
    assert AutoClassifier().fit(calls.assign(age=age), Y, groups=False).cv_accuracy_ > 0.9
    AutoClassifier().fit((X.iloc[:, :5] + 130).assign(sex=np.arange(24) % 2), Y)


@each_estimator
@pytest.mark.parametrize(
    "other",
    [lambda x: 2**x, lambda x: x * np.log(2), lambda x: x - 8],
    ids=["raw", "ln", "centred"],
)
def test_training_samples_on_two_scales_are_put_on_one(name, other):
    (X, y), (new, truth) = cohort((12, 12)), cohort((8, 8), seed=1)
    X.iloc[::2] = other(X.iloc[::2])
    with pytest.warns(UserWarning, match="12 of the 24 training samples .* another scale"):
        model = getattr(omiclass, name)().fit(X, y)
    assert model.cv_accuracy_ == 1
    with pytest.warns(UserWarning, match="mapped"):
        assert model.score(pd.concat([new, other(new)]), np.tile(truth, 2)) == 1


def test_a_class_is_not_told_by_its_scale():
    X, y = cohort((15, 15), effect=0)
    X[y == "B"] = 2 ** X[y == "B"]
    with pytest.warns(UserWarning, match="15 of the 30 training samples"):
        assert LPSClassifier().fit(X, y).cv_accuracy_ < 0.75


def test_logs_are_found_among_libraries_of_any_depth():
    X, y = cohort((20, 20))
    counts = (2**X).mul(np.random.default_rng(0).lognormal(-2, 1, 40), axis=0).round()
    counts.iloc[::3] = np.log2(counts.iloc[::3] + 1)
    with pytest.warns(UserWarning, match="14 of the 40 training samples"):
        assert LPSClassifier().fit(counts, y).cv_accuracy_ > 0.9


def test_a_class_whose_values_all_rise_keeps_its_signal_beside_a_wrong_label():
    X, y = cohort((20, 20), effect=0)
    X = (2**X).mul(np.where(np.arange(40) >= 19, 5, 1), axis=0)
    assert AutoClassifier().fit(X, y).cv_accuracy_ > 0.9


def test_two_scales_of_a_few_features_are_refused_by_name():
    mixed = X.iloc[:, :10].copy()
    mixed.iloc[[2, 5, 20]] = 2 ** mixed.iloc[[2, 5, 20]]
    with pytest.raises(ValueError, match=r"'s2', 's5', 's20'\) are on another scale"):
        LPSClassifier().fit(mixed, Y)


def test_two_scales_are_refused_where_a_few_features_have_no_clear_profile():
    X, y = omiclass.load_golub()
    mixed = X.iloc[::2, :15].copy()
    mixed.iloc[:3] = 100 * 10 ** mixed.iloc[:3]
    with pytest.raises(ValueError, match=r"'S01', 'S03', 'S05'\) are on another scale"):
        LPSClassifier().fit(mixed, y)


@each_estimator
@pytest.mark.parametrize("unit", [1e-7, 1e-3, 1e4])
def test_the_unit_of_amounts_does_not_matter(name, unit):
    (X, y), (new, _) = cohort((12, 12)), cohort((8, 8), seed=1)
    expected = getattr(omiclass, name)().fit(2**X, y).predict_proba(2**new)
    model = getattr(omiclass, name)().fit(2**X * unit, y)
    assert model.fitted_.preparation.log
    assert_allclose(model.predict_proba(2**new * unit), expected, atol=1e-6)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.beta(0.3, 0.3, size),
        lambda rng, size: rng.beta(0.2, 1.5, size),
        lambda rng, size: rng.lognormal(0, 1, size),
        lambda rng, size: np.log2(rng.negative_binomial(0.3, 0.05, size) + 1),
    ],
    ids=["betas", "low betas", "ratios", "logs with a floor"],
)
def test_betas_ratios_and_logs_stay_as_they_are(draw):
    values = draw(np.random.default_rng(0), (24, 300))
    assert not AutoClassifier().fit(values, Y.to_numpy()).choices_["log"]


def on_and_off(seed):
    """Class B lacks ten proteins, and nothing else differs."""
    X, y = cohort((12, 12), genes=100, effect=0, seed=seed)
    X.loc[y == "B", X.columns[:10]] = np.nan
    return X, y


@each_estimator
def test_a_protein_that_one_class_lacks_counts(name, tmp_path):
    with pytest.warns(UserWarning, match=r"120 value\(s\) are missing .* too low to detect"):
        model = getattr(omiclass, name)().fit(*on_and_off(0))
    omiclass.save_model(model, tmp_path / "model.json")
    new, truth = on_and_off(1)
    assert omiclass.load_model(tmp_path / "model.json").score(new, truth) == 1


def test_four_samples_a_class_show_that_proteins_are_lacking():
    X, y = (one.iloc[8:16] for one in on_and_off(0))
    with pytest.warns(UserWarning, match="mostly in some classes"):
        AutoClassifier().fit(X.mask(np.random.default_rng(0).random(X.shape) < 0.03), y)


def test_a_protein_that_was_not_measured_is_not_taken_for_absent():
    with pytest.warns(UserWarning, match="too low to detect"):
        model = AutoClassifier().fit(*on_and_off(0))
    new = on_and_off(1)[0].iloc[:12, 6:]
    with pytest.warns(UserWarning, match="lacks 6"):
        assert set(model.predict(new)) == {"A"}


def test_values_missing_below_a_limit_are_low_and_those_missing_at_random_are_not():
    X, y = cohort((12, 12))
    with pytest.warns(UserWarning, match="mostly in features of low abundance"):
        AutoClassifier().fit(X.mask(X < 5), y)
    with pytest.warns(UserWarning, match="each takes its feature's mean"):
        AutoClassifier().fit(X.mask(np.random.default_rng(0).random(X.shape) < 0.1), y)


def test_genes_that_were_filled_in_with_zeros_are_named():
    model, filled = AutoClassifier().fit(X, Y), X.mean().nlargest(2).index.sort_values()
    with pytest.warns(UserWarning, match="feature|mapped|another lab") as said:
        model.calls(NEW.assign(**dict.fromkeys(filled, 0.0)))
    assert all(repr(name) in str(said[0].message) for name in filled)
    assert "write NA" in str(said[0].message)


@pytest.mark.parametrize("genes", [8, 30])
@pytest.mark.parametrize("kind", [AutoClassifier, LPSClassifier])
def test_a_wild_type_is_no_blank(kind, genes):
    mutations = (np.random.default_rng(0).random((60, genes)) < 0.05).astype(int)
    mutations[:, 0] = np.arange(60) % 2
    model = kind().fit(mutations, mutations[:, 0], groups=False)
    calls = model.calls(np.zeros((1, genes)))
    assert calls[["class", "note"]].to_numpy().tolist() == [[0, ""]]


@each_estimator
def test_a_class_named_unclass_is_refused_at_fit(name):
    with pytest.raises(ValueError, match="class named 'UNCLASS'"):
        getattr(omiclass, name)().fit(X, Y.replace("B", "UNCLASS"))


def test_names_given_to_a_model_without_any_draw_a_warning():
    model = LPSClassifier().fit(X.to_numpy(), Y.to_numpy())
    with pytest.warns(UserWarning, match="fitted without feature names"):
        assert model.score(NEW, TRUTH) == 1
