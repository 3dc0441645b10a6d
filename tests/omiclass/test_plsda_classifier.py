"""PLSDAClassifier, beside mpda_py and scikit-learn's checks."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from mpda_py import mpda, pda, pdaDim, predict_mpda, predict_pda, vipCriterion
from omiclass import PLSDAClassifier, load_golub, load_model, save_model
from tests.mpda_py.data import simulate

BARE = {"normalize": "never", "calibrate": False}


@pytest.mark.filterwarnings("ignore:.*(training scale|constant)")
@parametrize_with_checks([PLSDAClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def split(n_variables, n_classes):
    y, X = simulate(70, n_variables, n_classes)
    X = pd.DataFrame(X + 100).add_prefix("g")
    return X[:50], y[:50], X[50:]


@pytest.mark.parametrize("n_variables", [8, 150])
@pytest.mark.parametrize("options", [{}, {"reg": 1, "prior": [1, 4], "max_dim": 4, "n_seg": 3}])
def test_two_classes_equal_pda(n_variables, options):
    X, y, new = split(n_variables, 2)
    model = PLSDAClassifier(**options, **BARE).fit(X, y)
    dimension = pdaDim(y, X, **options).Dimension
    theirs = pda(y, X, options.get("prior"), dimension)
    calls = predict_pda(theirs, new)[-1]
    assert model.n_components_.tolist() == [dimension]
    assert_allclose(model.class_scores(new), calls.Posteriors, rtol=1e-9)
    assert_allclose(model.predict_proba(new), calls.Posteriors, rtol=1e-9)
    assert_allclose(model.decision_function(new), np.log(calls.Posteriors[1] / calls.Posteriors[0]))
    assert_array_equal(model.predict(new), calls.Classifications)
    calibrated = PLSDAClassifier(**options, normalize="never").fit(X, y)
    assert_allclose(calibrated.raw_scores(new), calls.Posteriors, rtol=1e-9)
    assert_allclose(model.weights_[0, 1], theirs.PLS.coefficients.iloc[:, -1])
    assert_allclose(model.vip_[0, 1], vipCriterion(theirs.PLS, dimension))


@pytest.mark.parametrize("n_variables", [8, 150])
@pytest.mark.parametrize("options", [{}, {"reg": 0, "prior": [1, 4, 2, 3], "max_dim": 3}])
def test_more_classes_equal_mpda(n_variables, options):
    X, y, new = split(n_variables, 4)
    model, theirs = PLSDAClassifier(**options, **BARE).fit(X, y), mpda(y, X, **options)
    calls = predict_mpda(theirs, new)
    assert model.n_components_.tolist() == [pair.PLS.ncomp for pair in theirs]
    assert_allclose(model.class_scores(new), calls.Post_means, rtol=1e-9)
    assert_allclose(model.predict_proba(new), calls.Post_means / 2, rtol=1e-9)
    assert_array_equal(model.predict(new), calls.Classifications)
    assert_allclose(model.weights_[0, 3], theirs[2].PLS.coefficients.iloc[:, -1])


def test_reg_0_uses_max_dim():
    X, y, _ = split(8, 2)
    assert PLSDAClassifier(7, reg=0).fit(X, y).n_components_.tolist() == [7]


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.filterwarnings("ignore:.*are missing")
def test_gaps_and_absent_features_take_the_training_means(n_classes):
    X, y, new = split(20, n_classes)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    model, filled = (PLSDAClassifier(**BARE).fit(data, y) for data in (X, X.fillna(X.mean())))
    with pytest.warns(UserWarning, match="lacks 1 of"):
        scores = model.class_scores(new.drop(columns="g3").iloc[:, ::-1])
    assert_allclose(scores, filled.class_scores(new.assign(g3=X.g3.mean())), rtol=1e-9)


def test_a_call_does_not_depend_on_its_batch():
    X, y, new = split(150, 3)
    model = PLSDAClassifier().fit(X, y)
    assert_allclose(model.predict_proba(new[3:4]), model.predict_proba(new)[3:4], rtol=1e-9)


def test_grid_search_on_golub():
    search = GridSearchCV(PLSDAClassifier(reg=0), {"max_dim": [1, 3]}, cv=3).fit(*load_golub())
    assert search.best_score_ > 0.9


def cohort(y, n_features=500, effect=1.2, seed=0):
    """Each class raises 15 features of its own."""
    marked = np.arange(n_features) // 15 == np.c_[y]
    noise = np.random.default_rng(seed).normal(size=marked.shape)
    return np.linspace(4, 12, n_features) + effect * marked + noise


FORMS = ["copies", "collinear", "distant", "sparse", "by feature"]


@pytest.mark.parametrize(
    ("form", "dual"), [*((form, False) for form in FORMS), ("copies", True), ("sparse", True)]
)
def test_every_route_gives_the_models_of_mpda(form, dual):
    y = np.arange(40) % 8
    width = 75_000 if dual else 200
    X, new = cohort(y, width), cohort(y, width, seed=1)
    if form == "copies":
        X[32] = X[0]
    elif form == "collinear":
        X[:, 0] *= 1e4
    elif form == "distant":
        X[y == 2] += 1e5
    box = {"sparse": sparse.csr_array, "by feature": np.asfortranarray}.get(form, np.array)
    model, theirs = PLSDAClassifier(4, **BARE).fit(box(X), y), mpda(y, X, max_dim=4)
    assert model.fitted_.method.holds_samples() == dual
    assert model.n_components_.tolist() == [pair.PLS.ncomp for pair in theirs]
    assert_allclose(model.class_scores(new), predict_mpda(theirs, new).Post_means, atol=1e-6)
    weights = np.transpose([pair.PLS.coefficients.iloc[:, -1] for pair in theirs])
    assert_allclose(model.weights_, weights, atol=1e-9)
    vips = np.transpose([vipCriterion(pair.PLS, pair.PLS.ncomp) for pair in theirs])
    assert_allclose(model.vip_, vips, atol=1e-7)


def test_many_classes_need_little_memory_and_do_not_share_it():
    y = np.arange(300) % 30
    X = cohort(y, 5000, effect=4)
    PLSDAClassifier(**BARE).fit(X[:60, :900], y[:60])  # Loads the libraries.
    tracemalloc.start()
    model = PLSDAClassifier(**BARE).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.5 * X.nbytes  # Coefficients and VIPs alone would take 2.9 times.
    new, X[:] = X[:30].copy(), 0
    assert_array_equal(model.predict(new), y[:30])


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_a_model_in_dual_form_is_saved_only_on_request(dtype, tmp_path):
    y, path = np.arange(40) % 20, tmp_path / "model.json"
    X = cohort(y, 11_100, effect=3).astype(dtype)
    model = PLSDAClassifier(normalize="never").fit(X, y)
    with pytest.raises(ValueError, match="include_samples"):
        save_model(model, path)
    save_model(model, path, include_samples=True)
    assert_allclose(load_model(path).explain(X[:3]), model.explain(X[:3]), atol=1e-12)


def test_a_rare_class_is_found():
    y, truth = (np.arange(100) < 5).astype(int), np.arange(200) % 2
    X, new = cohort(y, 2000, 1.8), cohort(truth, 2000, 1.8, seed=1)
    assert PLSDAClassifier(prior=[1, 1], **BARE).fit(X, y).predict(new)[1::2].mean() < 0.5
    right = PLSDAClassifier().fit(X, y).predict(new) == truth
    assert min(right[::2].mean(), right[1::2].mean()) > 0.8


def test_probabilities_of_many_classes_come_near_1():
    y = np.arange(100) % 5
    model = PLSDAClassifier().fit(cohort(y, effect=3), y)
    assert np.median(model.predict_proba(cohort(y, effect=3, seed=1))[np.arange(100), y]) > 0.95


def test_priors_multiply_the_calibrated_odds():
    y = np.arange(40) % 2
    X, settings = cohort(y, effect=0.6), {"max_dim": 2, "reg": 0}
    even, uneven = (PLSDAClassifier(**settings, prior=p).fit(X, y) for p in (None, [1, 4]))
    middle = X.mean(axis=0, keepdims=True)
    assert_allclose(uneven.decision_function(middle) - even.decision_function(middle), np.log(4))


@pytest.mark.parametrize("replicates", [1, 3])
def test_noise_gets_no_sure_calls(replicates):
    groups, sure = np.arange(60) // replicates, []
    for seed in range(50):
        X = cohort(groups, effect=0, seed=seed)[groups] + 0.05 * cohort(groups, effect=0, seed=99)
        model = PLSDAClassifier(normalize="never").fit(X, groups % 2, groups)
        sure.append(model.predict_proba(1.05 * cohort(groups, effect=0, seed=98)).max(axis=1) > 0.9)
    assert np.mean(sure) <= 0.02


def test_replicates_do_not_choose_the_dimension():
    groups = np.arange(60) // 3
    X = cohort(groups, 30, effect=0)[groups] + 0.01 * cohort(groups, 30, effect=0, seed=1)
    leaky, kept = (PLSDAClassifier(reg=1).fit(X, groups % 2, given) for given in (None, groups))
    assert leaky.cv_accuracy_ == 1
    assert kept.cv_accuracy_ < 0.8
    assert kept.n_components_.item() != leaky.n_components_.item()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_class_of_one_sample_trains_and_gets_no_sure_call(n_classes):
    y = np.r_[np.arange(20) % (n_classes - 1), n_classes - 1]
    X = cohort(y, effect=4)
    chances = PLSDAClassifier().fit(X, y).predict_proba(X[-1:])[0]
    assert chances.argmax() == n_classes - 1
    assert chances.max() < 0.9


@pytest.mark.parametrize("settings", [{}, BARE])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_contributions_sum_to_the_lead_and_name_the_markers(n_classes, settings):
    y = np.arange(60) % n_classes
    model, new = (
        PLSDAClassifier(**settings).fit(cohort(y, effect=3), y),
        cohort(y, effect=3, seed=1),
    )
    parts, scores = model.explain(new), np.sort(model.class_scores(new), axis=1)
    assert_allclose(parts.sum(axis=1), scores[:, -1] - scores[:, -2])
    assert set(parts[y == 1].mean().nlargest(5).index) < set(range(15 * n_classes))


def test_feature_selectors_find_the_markers():
    y = np.arange(60) % 3
    X = cohort(y, 200, effect=3)
    for selector in (
        RFE(PLSDAClassifier(), n_features_to_select=45, step=0.3),
        SelectFromModel(PLSDAClassifier(), max_features=45),
    ):
        assert selector.fit(X, y).get_support()[:45].all()
