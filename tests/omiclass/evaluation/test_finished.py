"""A finished model, tested as it is."""

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

from omiclass import LPSClassifier, evaluate
from rbase_py.plumbing.messages import quietly
from tests.omiclass.cohorts import cohort

X, Y = cohort()
NEW, TRUTH = cohort((6, 2, 5), effect=0.4, seed=1)


@pytest.mark.parametrize("model", [LPSClassifier(10), GaussianNB()])
def test_its_own_calls_are_measured_and_other_classes_counted_apart(model):
    with quietly():
        result = evaluate(NEW, TRUTH, FrozenEstimator(model.fit(X, Y)))
        probabilities = model.predict_proba(NEW)
    name = type(model).__name__
    assert result.predictions.filter(like="prob_").to_numpy() == pytest.approx(probabilities[:8])
    assert result.summary.loc[name, "n"].to_dict() == {"A": 6, "B": 2}
    assert result.other_classes.loc[name].sum(axis=1).to_dict() == {"C": 5}
    assert result.findings[0].startswith("5 sample(s) are of class(es) that the model lacks ('C')")
    assert str(result).startswith("Tested on 8 samples (taken to be new to the model)")


def test_its_features_are_its_own_in_whatever_order_the_cohort_has_them():
    model = LPSClassifier(10).fit(X, Y)
    with quietly():
        result = evaluate(NEW.iloc[:8, ::-1].assign(more=1), TRUTH, FrozenEstimator(model))
    chosen = result.selection_frequency["LPSClassifier"]
    assert set(chosen.index[chosen == 1]) == set(model.selected_features_)
    assert result.importances["LPSClassifier"].tolist() == model.feature_importances_.tolist()
    assert result.other_classes is None


def test_a_cohort_of_one_class_gives_a_sensitivity():
    result = evaluate(X[:10], Y, FrozenEstimator(GaussianNB().fit(X[10:], Y[10:])))
    assert result.verdict() == "GaussianNB calls 100% of the samples right, all of one class."
    assert np.isnan(result.overall["auc"].item())
    assert len(result.plot().axes) > 3


def test_what_cannot_be_tested_is_refused():
    model = FrozenEstimator(GaussianNB().fit(X, Y))
    for arguments, message in [
        ({"y": TRUTH.str.lower()}, "No sample is of the model's classes, 'A', 'B'; y has 'a'"),
        ({"models": [model, GaussianNB()]}, "alone or beside finished ones"),
        ({"test": (X, Y)}, "alone or beside finished ones"),
        ({"n_splits": 5}, "without splits"),
        ({"X": NEW[:6], "priors": [0.5, 0.5]}, r"No sample is of class\(es\) 'B'"),
    ]:
        with pytest.raises(ValueError, match=message):
            evaluate(**{"X": NEW, "y": TRUTH, "models": model} | arguments)
    with pytest.raises(NotFittedError):
        evaluate(NEW, TRUTH, FrozenEstimator(LPSClassifier()))
