"""What `AutoClassifier` adds to the promises of all the classifiers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from omiclass import AutoClassifier, load_model, load_spectra, save_model
from omiclass.estimators.auto.linear import fit_members

pytestmark = pytest.mark.filterwarnings("ignore:.*(training scale|are constant)")


def study(n=60, genes=300, classes=3, seed=0, effect=0.5):
    shared = np.random.default_rng(99)
    means = shared.normal(8, 2, genes) + effect * shared.normal(size=(classes, genes))
    y = np.arange(n) % classes
    X = means[y] + np.random.default_rng(seed).normal(size=(n, genes))
    return pd.DataFrame(X).add_prefix("g"), y


(X, Y), (NEW, TRUTH) = study(), study(seed=1)
MODEL = AutoClassifier().fit(X, Y)
# The same quantiles, but each gene has another level: what a second platform gives.
LEVELS = X.mean().to_numpy()
ELSEWHERE = NEW + (8 - LEVELS) * 0.4 + np.random.default_rng(2).normal(0, 1.6, len(LEVELS))


@parametrize_with_checks([AutoClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("level", [None, 8.0])
@pytest.mark.parametrize("genes", [30, 80])
def test_the_lda_member_solves_its_normal_equations(genes, level):
    values = X.to_numpy()[:, :genes]
    members = fit_members(
        lambda rows: values[rows].copy(), Y, np.full(60, 1 / 60), np.zeros((genes, 3)), level
    )
    scaled = (values - members.centre) / members.sds
    means = np.array([scaled[code == Y].mean(axis=0) for code in range(3)])
    covariance = (scaled - means[Y]).T @ (scaled - means[Y]) / 60
    penalty = 0.25 / 60 if level is None else 2 / min(genes, 60)
    covariance += np.eye(genes) * penalty * (scaled**2).sum() / 60
    if level is not None:
        nuisance = (members.centre - level) / members.sds
        covariance += np.outer(nuisance, nuisance)
    weights = 3 * members.weights[1] * members.sds[:, None]
    assert_allclose(covariance @ weights, means.T, atol=1e-10)


def test_samples_of_another_platform_get_the_transfer_model():
    assert not MODEL.choices_["normalize"]
    with pytest.warns(UserWarning, match="another lab"):
        calls, mapped = MODEL.calls(ELSEWHERE), MODEL.calls(2**ELSEWHERE)
    assert "mapped" not in "".join(calls["note"])
    assert_allclose(calls["typicality"], mapped["typicality"])
    passed = calls["note"] == ""
    assert_allclose(calls.filter(like="prob_")[passed], mapped.filter(like="prob_")[passed])
    assert MODEL.score(ELSEWHERE, TRUTH) > 0.9


def test_a_mixed_batch_is_called_and_explained_sample_by_sample():
    mixed = pd.concat([NEW[:3], ELSEWHERE[3:6], 2 ** NEW[6:9]])
    scores, parts = MODEL.class_scores(mixed), MODEL.explain(mixed)
    for name in mixed.index:
        assert_allclose(MODEL.class_scores(mixed.loc[[name]]), scores.loc[[name]])
        assert_allclose(MODEL.explain(mixed.loc[[name]]), parts.loc[[name]], atol=1e-12)
    second, first = np.sort(scores, axis=1)[:, -2:].T
    assert_allclose(parts.sum(axis=1), first - second)


def test_a_cohort_of_mixed_scales_is_normalised():
    stretch = np.random.default_rng(3).uniform(0.2, 2, (60, 1))
    model = AutoClassifier().fit(X * stretch, Y)
    assert model.choices_["normalize"]
    assert_allclose(model.predict_proba(NEW), model.predict_proba(NEW * 3))


def test_counts_are_logged():
    assert AutoClassifier().fit((2**X).round(), Y).choices_["log"]
    assert not MODEL.choices_["log"]


def test_a_sample_far_along_a_panel_keeps_its_class():
    panel, y = study(genes=40, classes=2, effect=0)
    model = AutoClassifier().fit(panel + 1.5 * y[:, None], y)
    assert not model.choices_["normalize"]
    noisy = study(genes=40, classes=2, effect=0, seed=4)[0]
    noisy += np.random.default_rng(5).normal(size=noisy.shape)
    assert model.score(noisy + 1.5 * y[:, None], y) > 0.9


def test_a_very_distinct_class_does_not_take_all_the_features():
    def cohort(seed):
        values, y = study(genes=6000, seed=seed, effect=0)
        values = values.to_numpy().copy()
        values[y == 0, :4000] += np.tile([-4, 4], 2000)
        values[y == 1, -40:] += 2
        return values, y

    assert AutoClassifier().fit(*cohort(0)).score(*cohort(1)) > 0.95


def test_choosing_features_does_not_flatter_the_validation():
    noise = [study(30, 6000, 2, seed, effect=0) for seed in range(6)]
    assert np.mean([AutoClassifier().fit(*one).cv_accuracy_ for one in noise]) < 0.65


def test_half_of_the_features_may_be_absent():
    with pytest.warns(UserWarning, match="lacks 150 of the model's 300"):
        half = MODEL.predict_proba(NEW.iloc[:, ::2])
    assert (half.argmax(axis=1) == TRUTH).mean() > 0.95
    assert half.max(axis=1).mean() < MODEL.predict_proba(NEW).max(axis=1).mean()


def test_weights_give_the_log_odds_of_typical_samples():
    centroids = X.groupby(Y).mean()
    scores = MODEL.class_scores(centroids).to_numpy()
    assert_allclose(np.diff(scores, axis=0), np.diff(centroids, axis=0) @ MODEL.weights_)


def test_a_few_features_in_different_units():
    assert cross_val_score(AutoClassifier(), *load_wine(return_X_y=True)).mean() > 0.95


def test_a_huge_cohort_is_thinned_but_keeps_its_rare_class():
    y = np.repeat([0, 1, 2], [12_000, 12_000, 10])
    values = np.random.default_rng(0).normal(size=(len(y), 3)) + 5 * np.eye(3)[y]
    model = AutoClassifier().fit(values, y)
    assert model.fitted_.sizes.tolist() == [6666, 6666, 10]
    assert model.predict(5 * np.eye(3)).tolist() == [0, 1, 2]


def spectra(seed):
    rng, mz, y = np.random.default_rng(seed), np.linspace(2000, 6000, 2000), np.arange(20) % 2
    heights = rng.uniform(80, 120, (20, 6)) * np.where(y[:, None], [1, 1, 0.2, 1, 1, 1], 1)
    peaks = np.exp(-(((mz - np.linspace(2400, 5600, 6)[:, None]) / 10) ** 2))
    values = heights @ peaks + 3e4 / mz + rng.uniform(0, 2, (20, 2000))
    return pd.DataFrame(values, columns=mz).add_prefix("s", axis=0), y


def test_spectra_are_called_at_any_intensity_and_on_any_grid():
    model, (new, y) = AutoClassifier().fit(*spectra(0)), spectra(1)
    assert_allclose(model.predict_proba(new / 2), model.predict_proba(new))
    assert_array_equal(model.predict(new.iloc[:, ::2]), y)
    assert_array_equal(model.predict(new.set_axis(new.columns * 1.003, axis=1)), y)
    assert model.explain(new).abs().sum().idxmax() == pytest.approx(3680, abs=20)


def test_a_blank_spectrum_is_left_out_and_gets_no_call():
    known, y = spectra(0)
    known.loc["s3"] = 0
    with pytest.warns(UserWarning, match="Left 1 of the spectra out of training: 's3'"):
        model = AutoClassifier().fit(known, y)
    with pytest.warns(UserWarning, match="should get no call"):
        assert model.calls(known[2:4])["class"].tolist() == [0, "UNCLASS"]
    known[y == 1] = 0
    with pytest.warns(UserWarning, match="Left 10"), pytest.raises(ValueError, match="no usable"):
        AutoClassifier().fit(known, y, groups=False)


def test_a_folder_of_spectra_is_read(tmp_path):
    known, y = spectra(0)
    for name, spectrum in known.iterrows():
        spectrum.to_csv(tmp_path / f"{name}.csv", header=False)
    model = AutoClassifier().fit(tmp_path, pd.Series(y, known.index))
    assert model.calls(tmp_path)["class"][known.index].tolist() == y.tolist()


@pytest.mark.filterwarnings("ignore:.*another lab")
@pytest.mark.parametrize("kind", ["expression", "spectra"])
def test_a_saved_model_gives_the_same_calls(kind, tmp_path):
    known, y = load_spectra() if kind == "spectra" else (X, Y)
    new = known if kind == "spectra" else pd.concat([NEW[:5], ELSEWHERE[5:]])
    save_model(model := AutoClassifier().fit(known, y, False), tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").calls(new).equals(model.calls(new))


def test_many_sparse_cells_are_called_from_their_counts_at_any_depth():
    rng, y = np.random.default_rng(0), np.arange(1800) % 3
    rates = rng.lognormal(-3, 1.5, 6000) * rng.lognormal(0, 0.5, (3, 6000))
    cells = csr_array(rng.poisson(rates[y]).astype(np.float32))
    model = AutoClassifier().fit(cells[:1700], y[:1700], groups=False)
    assert model.cv_accuracy_ > 0.99
    assert model.score(cells[1700:], y[1700:]) > 0.99
    with pytest.warns(UserWarning, match="mapped"):
        assert model.score(cells[1700:] * 50, y[1700:]) > 0.99
