"""LPSClassifier, PRPSClassifier and PSClassifier."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import lps_py
from lps_py._kernels.select import STATISTIC_NAMES
from omiclass import LPSClassifier, PRPSClassifier, PSClassifier, load_golub

CLASSIFIERS = {"LPS": LPSClassifier, "PRPS": PRPSClassifier, "PS": PSClassifier}
BARE = {"normalize": "never", "calibrate": False}
each_family = pytest.mark.parametrize("family", CLASSIFIERS)


def cohort(classes="ab", effect=0.5, seed=0):
    y = pd.Series(list(classes) * 15).rename(lambda i: f"s{i}")
    shifts = np.random.default_rng(0).normal(size=(len(classes), 40)) * effect
    values = np.random.default_rng(seed + 1).normal(5, 2, (len(y), 40)) + np.tile(shifts, (15, 1))
    return pd.DataFrame(values, y.index).add_prefix("g"), y


def r_named(family, X, y, **options):
    options = {"topN": 10, "weightMethod": "limma"} | options
    return getattr(lps_py, f"{family}training")(X.T, groupInfo=y, **options)


@pytest.mark.filterwarnings("ignore:.*(training scale|are constant)")
@parametrize_with_checks([make() for make in CLASSIFIERS.values()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_family
@pytest.mark.parametrize("method", STATISTIC_NAMES)
def test_training_samples_get_the_results_of_the_r_named_function(family, method):
    X, y = cohort()
    model = CLASSIFIERS[family](10, weight_method=method, **BARE).fit(X, y)
    fit = r_named(family, X, y, weightMethod=method, r_quirks=False)
    weights, train = fit[f"{family}_pars"].weights, fit[f"{family}_train"]
    assert list(model.selected_features_) == list(model.weights_.index) == list(weights.index)
    assert_allclose(model.weights_["b"], weights.iloc[:, 0], rtol=1e-12)
    assert_allclose(model.raw_scores(X)["b"], train[f"{family}_score"], rtol=1e-10)
    assert_allclose(model.predict_proba(X), train[[f"{family}_prob_ref", f"{family}_prob_test"]])
    assert_array_equal(model.predict_or_unclass(X), train[f"{family}_class"])
    assert "UNCLASS" in set(train[f"{family}_class"])
    assert_array_equal(model.predict(X), np.where(train[f"{family}_prob_test"] > 0.5, "b", "a"))


@pytest.mark.parametrize("family", ["LPS", "PRPS"])
def test_new_samples_get_the_results_of_the_testing_function(family):
    (X, y), (new, _) = cohort(), cohort(seed=1)
    model = CLASSIFIERS[family](10, **BARE).fit(X, y)
    test = getattr(lps_py, f"{family}testing")(r_named(family, X, y), new.T, classProbCut=0.8)
    assert_allclose(model.raw_scores(new.iloc[:, ::-1])["b"], test[f"{family}_score"], rtol=1e-10)
    assert_array_equal(model.predict_or_unclass(new, cut=0.8), test[f"{family}_class"])
    odds = np.log(test[f"{family}_prob_test"] / test[f"{family}_prob_ref"])
    assert_allclose(model.decision_function(new), odds)


@each_family
@pytest.mark.filterwarnings("ignore:.*are missing")
def test_gaps_and_scale_come_from_training_and_not_from_the_batch(family):
    X, y = cohort()
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    scaled = {} if family == "PS" else {"standardization": True}
    model = CLASSIFIERS[family](10, **scaled).fit(X, y)
    train = r_named(family, X, y, imputeNA=True, imputeValue="mean", **scaled)[f"{family}_train"]
    alone = pd.concat(model.raw_scores(X.loc[[sample]]) for sample in X.index)
    assert_allclose(alone["b"], train[f"{family}_score"], rtol=1e-10)


@each_family
def test_more_classes_take_the_largest_log_odds_against_the_rest(family):
    X, y = cohort("abc")
    model = CLASSIFIERS[family](10, **BARE).fit(X, y)
    against_rest = []
    for label in "abc":
        fit = r_named(family, X, y.where(y == label, "rest"), refGroup="rest")
        weights, train = fit[f"{family}_pars"].weights.limma_t, fit[f"{family}_train"]
        assert_allclose(model.weights_[label], weights.reindex(model.weights_.index, fill_value=0))
        assert_allclose(model.raw_scores(X)[label], train[f"{family}_score"])
        against_rest.append(train[f"{family}_prob_test"])
    expected = pd.concat(against_rest, axis=1, keys=list("abc"))
    assert_array_equal(model.predict(X), expected.idxmax(axis=1))
    assert_allclose(model.predict_proba(X), expected.div(expected.sum(axis=1), axis=0))


@each_family
def test_a_sample_that_every_class_rejects_is_unclass(family):
    X, y = cohort("abcde", effect=4)
    model = CLASSIFIERS[family](10, **BARE).fit(X[y != "e"], y[y != "e"])
    rejected = (model.class_scores(X).max(axis=1) < 0).to_numpy()
    assert (model.predict_proba(X)[rejected].max(axis=1) > 0.9).any()
    calls = model.predict_or_unclass(X)
    assert set(calls[rejected]) == {"UNCLASS"}
    assert_array_equal(calls[y != "e"], y[y != "e"])


def test_the_likeliest_class_is_the_prediction_where_two_are_certain():
    y = np.arange(60) % 3
    X = np.eye(3)[y] + np.random.default_rng(0).normal(0, 0.02, (60, 3))
    model, new = LPSClassifier(1, **BARE).fit(X, y), [[0.9, 1, 0]]
    assert model.predict(new).tolist() == model.predict_proba(new).argmax(axis=1).tolist() == [1]
    assert_allclose(model.predict_proba(new), [[0.5, 0.5, 0]], atol=1e-12)
    assert model.predict_or_unclass(new).tolist() == ["UNCLASS"]


def test_a_group_whose_scores_are_all_equal_still_claims_scores_near_them():
    X = pd.DataFrame({"u": [1, 2, 3, 2, 7, 8, 9, 8], "v": [1, 2, 1, 6, 7, 8, 9, 7]})
    model = PSClassifier(**BARE).fit(X, list("aaaabbbb"))
    assert model.raw_scores(X)["b"][4:].tolist() == [1, 1, 1, 1]
    new = pd.DataFrame({"u": [9], "v": [5]})
    assert 0.9 < model.raw_scores(new).loc[0, "b"] < 1
    assert model.predict_or_unclass(new).tolist() == ["b"]


def test_a_sample_without_votes_is_a_tie():
    model = PSClassifier(**BARE).fit([[-2], [-1], [1], [2]], [0, 0, 1, 1])
    assert_allclose(model.predict_proba([[-0.1], [0], [0.1]])[:, 1], [0, 0.5, 1], atol=1e-15)
    assert model.predict([[0]]).tolist() == [0]
    assert model.predict_or_unclass([[0], [1]]).tolist() == ["UNCLASS", 1]


@each_family
def test_the_defaults_classify_golub_well(family):
    X, y = load_golub()
    splits = StratifiedShuffleSplit(10, test_size=1 / 3, random_state=0)
    assert cross_val_score(CLASSIFIERS[family](), X.to_numpy(), y, cv=splits).mean() > 0.9


def test_a_grid_search_on_golub_scores_as_training_and_testing_do():
    X, y = load_golub()
    halves = np.arange(0, 38, 2), np.arange(1, 38, 2)
    grid = {"lpsclassifier__top_n": [2, 50]}
    search = GridSearchCV(make_pipeline(LPSClassifier(**BARE)), grid, cv=[halves]).fit(
        X.to_numpy(), y
    )
    for top_n, accuracy in zip([2, 50], search.cv_results_["mean_test_score"], strict=True):
        fit = r_named("LPS", X[::2], y, topN=top_n)
        calls = lps_py.LPStesting(fit, X[1::2].T, classProbCut=0.5).LPS_class
        assert accuracy == (calls == y[1::2]).mean()


@pytest.mark.parametrize(
    ("model", "scale", "message"),
    [
        (LPSClassifier(0), 1, "top_n is 0"),
        (LPSClassifier(weight_method="t"), 1, "weight_method is 't'"),
        (LPSClassifier(fdr_cut=1e-30), 1, "No feature reaches fdr_cut.*class 'b'"),
        (PSClassifier(), 0, "No feature of X varies"),
        (PRPSClassifier(), 1e-5, "sd below 1e-4"),
    ],
)
def test_a_fit_that_cannot_work_is_refused(model, scale, message):
    X, y = cohort()
    with pytest.raises(ValueError, match=message):
        model.fit(X * scale, y, groups=False)


def test_unfit_labels_are_refused():
    X, y = cohort()
    with pytest.raises(ValueError, match="only 1 sample of class 'c'"):
        LPSClassifier().fit(X, [*y[1:], "c"])
    with pytest.raises(ValueError, match="class named 'UNCLASS'"):
        LPSClassifier().fit(X, y.replace("a", "UNCLASS")).predict_or_unclass(X)
