import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csc_array
from sklearn import config_context, metrics
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

from omiclass import CCMClassifier, LPSClassifier, PLSDAClassifier, evaluate, load_golub
from rbase_py.plumbing.messages import quietly, warn

NEAREST = KNeighborsClassifier(1)


def simulate(sizes=(20, 14, 9), n_genes=60, effect=1.0, seed=0):
    """Each class has five marker genes."""
    rng, codes = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(codes), n_genes)) + effect * (
        np.arange(n_genes) // 5 == codes[:, None]
    )
    X = pd.DataFrame(X).add_prefix("g").add_prefix(f"s{seed}_", axis=0)
    return X, pd.Series([f"c{code}" for code in codes], X.index)


def replicates(noise, patients=60, times=3):
    """A coin-flip label for each patient."""
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(patients), times)
    X = rng.normal(size=(patients, 200))[groups] + rng.normal(0, noise, (len(groups), 200))
    return X, rng.permutation(np.arange(patients) % 2)[groups], groups


@pytest.fixture(scope="module")
def result():
    models = {"bayes": GaussianNB(), "lps": LPSClassifier(5), "ridge": RidgeClassifier()}
    with quietly():
        return evaluate(*simulate(), models)


def test_the_calls_are_those_of_the_model_trained_on_the_other_folds(result):
    X, y = simulate()
    for _, held in result.predictions.query("method == 'lps'").groupby("split"):
        with quietly():
            calls = LPSClassifier(5).fit(X.drop(held["sample"]), y).calls(X.loc[held["sample"]])
        assert held["class"].tolist() == calls["class"].tolist()
        assert_allclose(held.filter(like="prob_"), calls.filter(like="prob_"))
        assert held["truth"].tolist() == y[held["sample"]].tolist()


def test_all_models_share_stratified_splits_that_hold_each_sample_out_once_a_round(result):
    splits = result.predictions.pivot(index=["round", "sample"], columns="method", values="split")
    assert splits.shape == (2 * 43, 3)
    assert (splits.nunique(axis=1) == 1).all()
    sizes = pd.crosstab(*result.predictions.query("method == 'lps'")[["split", "truth"]].T.values)
    assert len(sizes) == 20
    assert (sizes.max() - sizes.min() <= 1).all()


def test_the_measures_are_scikit_learns(result):
    table = result.predictions.query("method == 'bayes'")
    truth, calls, found = table["truth"], table["class"], result.overall.loc["bayes"]
    weights = 1 / truth.map(truth.value_counts())
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(truth, calls))
    assert found["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(truth, calls)
    )
    assert found["log_loss"] == pytest.approx(
        metrics.log_loss(truth, table.filter(like="prob_"), sample_weight=weights)
    )
    assert_allclose(2 * result.confusion.loc["bayes"], metrics.confusion_matrix(truth, calls))
    first = result.summary.loc["bayes", "c0"]
    assert first["sensitivity"] == pytest.approx(metrics.recall_score(truth == "c0", calls == "c0"))
    assert first["specificity"] == pytest.approx(metrics.recall_score(truth != "c0", calls != "c0"))
    by_round, by_split = (
        [metrics.roc_auc_score(x["truth"] == "c0", x["prob_c0"]) for _, x in table.groupby(key)]
        for key in ("round", "split")
    )
    assert first["auc"] == pytest.approx(np.mean(by_round))
    assert first["auc_sd"] == pytest.approx(np.std(by_split, ddof=1))


def test_the_clinical_measures_follow_their_definitions():
    X, y = simulate((40, 20), effect=0.8)
    found = evaluate(X, y, GaussianNB(), n_splits=5, cut=0.8, sensitivity=0.95)
    table, best, second = found.predictions, found.overall.iloc[0], found.summary.iloc[1]
    truth, calls, chance = table["truth"] == "c1", table["class"] == "c1", table["prob_c1"]
    weights = np.where(truth, 2.0, 1.0)
    assert second["ppv"] == pytest.approx(metrics.precision_score(truth, calls))
    assert second["npv"] == pytest.approx(metrics.precision_score(~truth, ~calls))
    assert best["brier"] == pytest.approx(
        metrics.brier_score_loss(truth, chance, sample_weight=weights)
    )
    sure = (chance >= 0.8) | (chance <= 0.2)
    assert best["called"] == pytest.approx(sure.mean())
    assert best["called_accuracy"] == pytest.approx((truth == calls)[sure].mean())
    assert f"at a cut of 0.8 is {sure.mean():.3f}" in found.details()
    false, true, _ = metrics.roc_curve(truth, chance)
    assert second["specificity_at_sensitivity"] == pytest.approx(1 - false[true >= 0.95].min())

    rare = evaluate(X, y, GaussianNB(), n_splits=5, priors={"c1": 0.01, "c0": 0.99})
    hit, alarm = 0.01 * second["sensitivity"], 0.99 * (1 - second["specificity"])
    assert rare.summary["ppv"].iloc[1] == pytest.approx(hit / (hit + alarm))
    assert rare.overall.equals(evaluate(X, y, GaussianNB(), n_splits=5).overall)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_calibration_slope_is_one_for_right_probabilities_and_less_for_too_sure_ones(n_classes):
    X, y = simulate([1500] * n_classes, n_genes=15, effect=0.5)
    slopes = [
        evaluate(x, y, GaussianNB(), False).overall["calibration_slope"].item()
        for x in (X, X.join(X, rsuffix="again"))
    ]
    assert slopes == pytest.approx([1, 0.5], abs=0.08)


@pytest.mark.parametrize(
    ("sizes", "asked", "drawn"),
    [((3, 3), None, 10), ((20, 20), 1, 5), ((20, 20), 21, 30), ((300, 300), None, 5)],
)
def test_splits_come_in_whole_rounds(sizes, asked, drawn):
    found = evaluate(*simulate(sizes), GaussianNB(), n_splits=asked)
    assert found.predictions["split"].nunique() == drawn
    assert found.overall.loc[:, :"log_loss"].notna().all(axis=None)


def test_the_best_comes_first_and_the_result_pickles(result):
    assert result.overall["balanced_accuracy"].is_monotonic_decreasing
    for methods in (result.summary.index.unique(0), result.predictions["method"].unique()):
        assert list(methods) == list(result.overall.index)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)
    assert str(result).startswith("Tested on 43 samples, by 20 splits")


def test_a_model_without_probabilities_has_an_auc_but_no_log_loss(result):
    assert result.overall.loc["ridge", "auc"] > 0.7
    assert result.overall.loc["ridge", "log_loss":].isna().all()


def test_scores_count_only_where_there_is_one_for_each_class():
    X, y = simulate(effect=2)
    models = {"bare": CCMClassifier(calibrate=False), "svm": SVC(kernel="linear")}
    models["pairs"] = SVC(decision_function_shape="ovo")
    found = evaluate(csc_array(X), y.tolist(), models, n_splits=5).overall
    assert found["auc"][["bare", "svm"]].min() > 0.9
    assert np.isnan(found["auc"]["pairs"])


@pytest.mark.parametrize("model", [PLSDAClassifier(), CCMClassifier()])
def test_many_clear_classes_are_found_as_by_the_model_that_users_get(model):
    with quietly():
        found = evaluate(*simulate([8] * 8, effect=4), model, n_splits=5)
    assert found.summary[["sensitivity", "specificity"]].min(axis=None) == 1


def test_selection_never_sees_the_held_out_samples():
    X, y = simulate((30, 30), n_genes=2000, effect=0)
    model = make_pipeline(SelectKBest(k=20), GaussianNB())
    assert evaluate(X.to_numpy(), y.to_numpy(), model).overall["accuracy_low"].item() < 0.5
    leaked = SelectKBest(k=20).fit_transform(X, y)
    assert evaluate(leaked, y.to_numpy(), GaussianNB()).overall["accuracy_low"].item() > 0.6


def test_random_labels_by_patient_give_chance_with_groups():
    X, y, groups = replicates(noise=1)
    found = evaluate(X, y, NEAREST, groups)
    assert found.overall["accuracy_low"].item() < 0.5 < found.overall["accuracy_high"].item()
    assert found.overall["patients"].item() == 60
    assert (found.predictions.groupby(["round", "group"])["split"].nunique() == 1).all()
    assert evaluate(X, y, NEAREST).overall["accuracy"].item() > 0.9


def test_near_copies_are_kept_together_unasked():
    X, y, groups = replicates(noise=0.3)
    with pytest.warns(UserWarning, match="^180 samples are copies"):
        found = evaluate(X, y, NEAREST)
    assert found.overall.equals(evaluate(X, y, NEAREST, groups).overall)
    assert evaluate(X, y, NEAREST, groups=False).overall["accuracy"].item() > 0.9


def test_a_patient_may_have_samples_of_both_classes():
    X, y = simulate((12, 12), effect=3)
    found = evaluate(X, y, GaussianNB(), np.arange(24) % 12)
    assert found.summary["patients"].tolist() == [12, 12]
    assert (found.predictions.groupby(["round", "group"])["split"].nunique() == 1).all()


class NeedsGroups(GaussianNB):
    def fit(self, X, y, groups=None):
        assert_array_equal(pd.factorize(groups)[0], np.arange(len(y)) // 3)
        return super().fit(X, y)


@pytest.mark.parametrize(
    "model",
    [
        NeedsGroups(),
        make_pipeline(StandardScaler(), NeedsGroups()),
        GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9]}, cv=GroupKFold(2)),
        GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9]}, cv=2),
    ],
)
def test_groups_reach_any_fit_that_takes_them(model):
    X, y, groups = replicates(noise=1, patients=20)
    assert evaluate(X, y, model, groups, n_splits=5).overall["n"].item() == 60


def test_groups_follow_scikit_learns_routing_when_it_is_on():
    X, y, groups = replicates(noise=1, patients=20)
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(StandardScaler(), NeedsGroups().set_fit_request(groups=True))
        assert evaluate(X, y, model, groups, n_splits=5).overall["n"].item() == 60


@pytest.mark.parametrize(
    ("model", "count"),
    [
        (LPSClassifier(10), 10),
        (make_pipeline(SimpleImputer(), StandardScaler(), LPSClassifier(10)), 10),
        (make_pipeline(SelectKBest(k=20), LPSClassifier(10)), 10),
        (GridSearchCV(make_pipeline(SelectKBest(), GaussianNB()), {"selectkbest__k": [12]}), 12),
        (make_pipeline(FunctionTransformer(np.negative), "passthrough", LPSClassifier(10)), 10),
        (make_pipeline(PCA(10), LPSClassifier(3)), 60),
        (GaussianNB(), 60),
    ],
)
@pytest.mark.parametrize("names", [lambda X: X.columns, lambda X: np.arange(60)[::-1]])
def test_selection_frequency_is_the_models_own_choice(model, count, names):
    X, y = simulate((20, 20), effect=3)
    with quietly():
        found = evaluate(X.set_axis(names(X), axis=1), y, model, n_splits=5).selection_frequency
    assert found.index.tolist() == list(names(X))
    assert found.sum().item() == pytest.approx(count)
    assert (found.iloc[:10] == 1).all(axis=None)


def test_a_blank_sample_gets_no_call_and_counts_as_wrong():
    X, y = load_golub()
    X.iloc[0] = 0
    with quietly():
        found = evaluate(X, y, LPSClassifier(), n_splits=5)
    assert found.predictions.loc[0, "class"] == "UNCLASS"
    assert found.predictions.loc[0, "note"]
    assert found.confusion["UNCLASS"].tolist() == [1, 0]
    assert found.summary["sensitivity"].iloc[0] <= 26 / 27


def test_a_models_warnings_are_summed_up_once():
    class Noisy(GaussianNB):
        def fit(self, X, y):
            warn(f"Only {len(y)}.")
            return super().fit(X, y)

    with pytest.warns(
        UserWarning, match=r"^Noisy, in 20 of 20 splits, such as: Only 38\.$"
    ) as said:
        evaluate(*simulate(), Noisy())
    assert len(said) == 1


def test_runs_repeat_unless_the_seed_changes():
    first, again, other = (
        evaluate(*simulate(), ExtraTreeClassifier(), seed=seed).predictions
        for seed in (None, None, 1)
    )
    assert first.equals(again)
    assert not first["split"].equals(other["split"])


def test_a_lead_is_told_from_a_tie():
    X, y = simulate((40, 40), effect=1.5)
    lead = evaluate(X, y, [DummyClassifier(), GaussianNB()]).comparison
    assert (lead.best, lead.runner_up, lead.ahead) == ("GaussianNB", "DummyClassifier", True)
    assert 0 < lead.low < lead.difference < lead.high
    tie = evaluate(X, y, [GaussianNB(), GaussianNB()]).comparison
    assert (tie.difference, tie.p_value, tie.ahead) == (0, 1, False)
    assert tie.low < -0.02 < 0.02 < tie.high
    assert str(tie).startswith("GaussianNB 1 is not clearly ahead of GaussianNB 2")


@pytest.mark.parametrize("model", [LPSClassifier(5), GaussianNB(), LogisticRegression(tol=1e-10)])
def test_every_container_gives_the_same(model):
    X, y = simulate()
    groups = np.arange(43) // 2
    containers = [X.to_numpy(), np.ascontiguousarray(X), csc_array(X.to_numpy())]
    containers.append(pytest.importorskip("dask.array").from_array(X.to_numpy(), chunks=10))
    with quietly():
        expected = evaluate(X, y[::-1], model, groups, n_splits=5).overall
        for container in containers:
            found = evaluate(container, y.tolist(), model, groups, n_splits=5).overall
            assert_allclose(found, expected, rtol=1e-5)


def test_anndata_gives_the_layer_the_labels_and_the_patients(tmp_path):
    anndata = pytest.importorskip("anndata")
    X, y = simulate()
    obs = pd.DataFrame({"type": y, "donor": np.arange(43) // 2})
    data = anndata.AnnData(0 * X, obs, layers={"log": X.to_numpy()})
    data.write_h5ad(tmp_path / "cells.h5ad")
    expected = evaluate(X, y, GaussianNB(), obs["donor"]).overall
    assert evaluate(data, "type", GaussianNB(), "donor", layer="log").overall.equals(expected)
    with pytest.warns(UserWarning, match="By column 'donor', 43 samples come from 22 patients"):
        found = evaluate(tmp_path / "cells.h5ad", "type", GaussianNB(), layer="log")
    assert found.overall.equals(expected)


def test_a_second_cohort_is_called_by_one_fit_on_the_shared_genes():
    (X, y), (new, truth) = simulate(), simulate((10, 10), seed=1)
    with pytest.warns(UserWarning, match="58 genes in common"):
        found = evaluate(X, y, GaussianNB(), test=(new.iloc[:, :1:-1], truth[::-1]))
    calls = GaussianNB().fit(X.iloc[:, 2:], y).predict(new.iloc[:, 2:])
    assert found.predictions["class"].tolist() == calls.tolist()
    assert found.overall["balanced_accuracy"].item() == pytest.approx((calls == truth).mean())
    assert found.summary["n"].tolist() == [10, 10, 0]
    assert "20 samples of a second cohort" in str(found)


def test_test_samples_that_training_has_seen_are_left_out():
    (X, y), (new, truth) = simulate(), simulate(seed=1)
    new.iloc[0] = 2 * X.iloc[3] + 1
    groups, new_groups = np.arange(43), np.r_[100, 7, 102:143]
    with pytest.warns(UserWarning, match="copies") as said:
        found = evaluate(X, y, GaussianNB(), groups, test=(new, truth, new_groups))
    assert str(said[-1].message).startswith("Left out 2 test sample(s)")
    assert found.predictions["sample"].tolist() == new.index[2:].tolist()
    with quietly(), pytest.raises(ValueError, match="All the test samples are copies"):
        evaluate(X, y, GaussianNB(), test=(X, y))


def test_training_samples_are_recognised_in_a_cohort_of_z_scores():
    rng = np.random.default_rng(0)
    X, y = rng.normal(8, 3, 400) + rng.normal(size=(60, 400)), np.arange(60) % 2
    z_scores = (X[25:] - X[25:].mean(axis=0)) / X[25:].std(axis=0)
    with quietly():
        found = evaluate(X[:40], y[:40], GaussianNB(), test=(z_scores, y[25:]))
    assert found.predictions["sample"].tolist() == list(range(15, 35))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"models": []}, ValueError, "models is empty"),
        ({"models": GaussianNB}, TypeError, "give a scikit-learn classifier"),
        ({"models": "lps"}, TypeError, "give a scikit-learn classifier"),
        ({"models": LinearRegression(), "y": np.arange(43) % 2}, TypeError, "predicts no classes"),
        ({"models": KNeighborsClassifier(40)}, ValueError, "KNeighborsClassifier failed on a"),
        ({"y": ["a"] * 43}, ValueError, "one class"),
        ({"y": ["a"] * 41 + ["b"] * 2}, ValueError, "under 3 samples of class.*'b'"),
        ({"y": ["a", "b"] * 21 + [None]}, ValueError, "missing"),
        ({"groups": np.arange(43) // 10}, ValueError, "under 3 patients or other groups"),
        ({"cut": 90}, ValueError, "cut is 90"),
        ({"priors": {"c0": 0.5, "other": 0.5}}, ValueError, "^priors has the names"),
        ({"groups": [1, 2]}, ValueError, "groups has 2"),
        ({"n_splits": 0}, ValueError, "n_splits is 0"),
        ({"test": simulate()[0]}, TypeError, r"\(X, y\)"),
        ({"test": simulate(seed=1), "n_splits": 5}, ValueError, "without splits"),
        ({"test": simulate([3] * 4, seed=1)}, ValueError, "'c3', which training lacks"),
        ({"test": (np.ones((2, 7)), ["c0", "c1"])}, ValueError, "has 7 features"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    X, y = simulate()
    with pytest.raises(error, match=message):
        evaluate(**{"X": X, "y": y, "models": GaussianNB()} | arguments)


def test_the_figure_shows_the_results(result):
    ranking, calls, roc, calibration = result.plot("bayes").axes[:4]
    assert [one.get_text() for one in ranking.get_yticklabels()] == result.overall.index.tolist()
    assert_allclose(ranking.lines[0].get_xdata(), result.overall["balanced_accuracy"])
    shares = result.confusion.loc["bayes"].div([20, 14, 9], axis=0)
    assert [x.get_text() for x in calls.texts] == [f"{x:.0%}" for x in shares.stack()]
    assert len(roc.get_legend().get_texts()) == 3
    assert 1 < len(calibration.lines[-1].get_xdata()) <= 5
    assert "no probabilities" in result.plot("ridge").axes[3].texts[0].get_text()
    with pytest.raises(ValueError, match="method is 'svm'"):
        result.plot("svm")


@pytest.mark.parametrize("classes", [["$a", r"$\frac"], [True, False], list(range(15))])
def test_any_classes_can_be_drawn(classes, tmp_path):
    X, _ = simulate([4] * len(classes), n_genes=80)
    found = evaluate(X, np.repeat(classes, 4), {"$": GaussianNB()}, n_splits=5)
    found.plot().savefig(tmp_path / "figure.png", dpi=40)
    assert found.confusion.columns.tolist() == sorted(classes)
