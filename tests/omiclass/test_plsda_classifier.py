"""PLSDAClassifier, beside mpda_py and scikit-learn's checks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from mpda_py import mpda, pda, pdaDim, predict_mpda, predict_pda, vipCriterion
from omiclass import PLSDAClassifier, load_golub
from tests.mpda_py.data import simulate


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
    model = PLSDAClassifier(**options).fit(X, y)
    dimension = pdaDim(y, X, **options).Dimension
    theirs = pda(y, X, options.get("prior"), dimension)
    calls = predict_pda(theirs, new)[-1]
    assert model.n_components_.tolist() == [dimension]
    assert_allclose(model.class_scores(new), calls.Posteriors, rtol=1e-9)
    assert_allclose(model.predict_proba(new), calls.Posteriors, rtol=1e-9)
    assert_allclose(model.decision_function(new), np.log(calls.Posteriors[1] / calls.Posteriors[0]))
    assert_array_equal(model.predict(new), calls.Classifications)
    assert_allclose(model.weights_[0, 1], theirs.PLS.coefficients.iloc[:, -1])
    assert_allclose(model.vip_[0, 1], vipCriterion(theirs.PLS, dimension))


@pytest.mark.parametrize("n_variables", [8, 150])
@pytest.mark.parametrize("options", [{}, {"reg": 0, "prior": [1, 4, 2, 3], "max_dim": 3}])
def test_more_classes_equal_mpda(n_variables, options):
    X, y, new = split(n_variables, 4)
    model, theirs = PLSDAClassifier(**options).fit(X, y), mpda(y, X, **options)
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
def test_gaps_and_absent_features_take_the_training_means(n_classes):
    X, y, new = split(20, n_classes)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    model, filled = PLSDAClassifier().fit(X, y), PLSDAClassifier().fit(X.fillna(X.mean()), y)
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
