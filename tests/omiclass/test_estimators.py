"""What all the classifiers promise."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import omiclass
from omiclass.cli.arguments import CLASSIFIERS
from scripts.parity.compare import assert_matches

RNG = np.random.default_rng(0)
Y = pd.Series(list("cab") * 15).add_prefix("s")
PROFILES = pd.DataFrame(
    RNG.normal(5, 2, (3, 30)), list("abc"), (1000 + 50 * np.arange(30)).astype(str)
)
X = PROFILES.loc[Y].set_axis(Y.index) + RNG.normal(size=(45, 30))
TEST = X[30:]


@pytest.fixture(params=CLASSIFIERS.values())
def model(request):
    return getattr(omiclass, request.param)().fit(X[:30], Y[::-1])


def test_three_classes_are_told_apart(model):
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.score(TEST, Y[::-1]) > 0.9
    assert model.predict(TEST).tolist() == model.class_scores(TEST).idxmax(axis=1).tolist()


@pytest.mark.filterwarnings("ignore:.*(calls are doubtful|seem foreign)")
def test_a_call_does_not_depend_on_the_batch(model):
    test = TEST.mask(np.random.default_rng(1).random(TEST.shape) < 0.1)
    alone = pd.concat(model.class_scores(test.loc[[name]]) for name in test.index)
    assert_matches(alone, model.class_scores(test))


@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_narrow_numbers_are_scored_in_double_precision(model, dtype):
    test = TEST.abs().astype(dtype)
    assert_matches(model.class_scores(test), model.class_scores(test.astype(float)), "exact")


def test_features_are_matched_by_name(model):
    assert_matches(model.class_scores(TEST.iloc[:, ::-1].assign(extra=1)), model.class_scores(TEST))
    with pytest.raises(ValueError, match="more than once"):
        model.predict(pd.concat([TEST, TEST], axis=1))
    with pytest.raises(ValueError, match="transposed"):
        model.predict(TEST.T)


@pytest.mark.parametrize(
    "name", ["LPSClassifier", "PRPSClassifier", "PSClassifier", "PLSDAClassifier"]
)
@pytest.mark.filterwarnings("ignore:.*are missing")
def test_up_to_a_fifth_of_the_features_take_their_training_means(name):
    train = X[:30].mask(np.random.default_rng(2).random((30, 30)) < 0.05)
    model = getattr(omiclass, name)().fit(train, Y)
    assert len(model.selected_features_) == 30
    with pytest.warns(UserWarning, match="lacks 6 of the model's 30 features"):
        scores = model.class_scores(TEST.iloc[:, 6:])
    filled = model.class_scores(TEST.assign(**train.mean()[:6]))
    # Only the factor differs, as a missing value adds nothing to a sample's distance.
    assert_matches(*(one.div(one.max(axis=1), axis=0) for one in (scores, filled)))
    with pytest.raises(ValueError, match="lacks 7 of the model's 30 features"):
        model.predict(TEST.iloc[:, 7:])


def test_an_empty_or_infinite_sample_is_refused(model):
    with pytest.raises(ValueError, match="infinite"):
        model.predict(TEST * np.inf)
    if not isinstance(model, omiclass.PPCClassifier):
        with pytest.raises(ValueError, match=r"no value.*'s30'"):
            model.predict(TEST[:1] * np.nan)


def test_the_model_outlives_its_training_data(model):
    values = X.to_numpy(copy=True)
    before = model.fit(values, Y).class_scores(TEST.to_numpy())
    values[:] = 0
    assert_matches(pickle.loads(pickle.dumps(model)).class_scores(TEST.to_numpy()), before, "exact")


def test_a_failed_fit_leaves_no_model(model):
    with pytest.raises(ValueError, match=r"y has a missing label.*'s0'"):
        model.fit(X, Y.mask(Y.index == "s0"))
    with pytest.raises(NotFittedError):
        model.predict(TEST)


def test_nested_validation_of_a_pipeline(model):
    pipeline = make_pipeline(StandardScaler(with_mean=False), model)
    search = GridSearchCV(pipeline, {"standardscaler__with_std": [False, True]}, cv=2)
    assert cross_val_score(search, X, Y, cv=2, error_score="raise").min() > 0.7


def test_an_empty_training_sample_is_refused(model):
    with pytest.raises(ValueError, match=r"no value.*'s3'"):
        model.fit(X.drop("s3").reindex(X.index), Y)


@pytest.mark.filterwarnings("ignore:.*are missing")
def test_features_that_arrive_as_gaps_are_reported():
    model, padded = omiclass.LPSClassifier().fit(X, Y), TEST.iloc[:, 7:].reindex(columns=X.columns)
    with pytest.warns(UserWarning, match="15 sample.* lack over 20%"):
        model.predict(padded)
    gappy = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    assert model.fit(gappy, Y).score(padded, Y) > 0.9  # No more gaps than it is used to.


def test_an_array_pairs_by_position_with_a_frame_of_shuffled_numbers():
    frame = pd.DataFrame(X.to_numpy()).sample(frac=1, axis=1, random_state=0)
    model = omiclass.CCMClassifier()
    expected = model.fit(X, Y).decision_function(X)
    assert_matches(model.fit(frame, Y).decision_function(frame.to_numpy()), expected)
    assert_matches(model.fit(frame.to_numpy(), Y).decision_function(frame), expected)


def test_masked_values_are_gaps():
    model, mask = omiclass.LPSClassifier().fit(X, Y), np.eye(15, 30, dtype=bool)
    masked = np.ma.masked_array(TEST.mask(mask, -999), mask)
    assert_matches(model.decision_function(masked), model.decision_function(TEST.mask(mask)))


def test_labels_in_a_dict_or_tuple():
    assert omiclass.CCMClassifier().fit(X, Y[::-1].to_dict()).score(X, Y) > 0.9
    with pytest.raises(ValueError, match="y has a missing label"):
        omiclass.CCMClassifier().fit(X, (np.nan, *Y[1:]))
