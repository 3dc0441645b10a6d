import tracemalloc

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from ccm_py import create_ccm, predict_ccm
from omiclass import CCMClassifier, load_golub
from scripts.parity.compare import assert_matches

X, Y = load_golub()
X = X.iloc[:, :200]
TRAIN, TEST, LABELS = X[::2], X[1::2], Y[::2].mask(np.arange(19) < 4, "third")


@pytest.mark.filterwarnings("ignore:.*(training scale|constant)")
@parametrize_with_checks([CCMClassifier(), CCMClassifier("spearman", "median")])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:.*(lacks|constant)")
@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
@pytest.mark.parametrize("func", ["mean", "sum", "median", "max", np.std])
@pytest.mark.parametrize("genes", [200, 100])
def test_scores_are_those_of_the_r_named_functions(method, func, genes):
    train, test = TRAIN.copy(), TEST.iloc[:, :genes]
    train.iloc[5] = 1.0
    K = create_ccm(test.T, train.T, method)
    model = CCMClassifier(method, func, normalize="never", calibrate=False).fit(train, LABELS)
    assert_matches(model.class_scores(test), predict_ccm(K, LABELS, func, ret_scores=True).T)
    assert model.predict(test).tolist() == predict_ccm(K, LABELS, func).tolist()


def test_more_than_half_the_genes_absent_is_refused():
    with pytest.raises(ValueError, match=r"lacks 101 of the model's 200.*over 50%"):
        CCMClassifier().fit(TRAIN, LABELS).predict(TEST.iloc[:, :99])


@pytest.mark.filterwarnings("ignore:.*are missing")
def test_a_gene_that_training_never_saw_is_not_used():
    model = CCMClassifier().fit(TRAIN.assign(empty=np.nan), LABELS)
    expected = CCMClassifier().fit(TRAIN, LABELS).class_scores(TEST)
    assert_matches(model.class_scores(TEST.assign(empty=100)), expected)


def test_a_constant_sample_still_gets_a_class():
    with pytest.warns(UserWarning, match="1 sample.*constant"):
        assert CCMClassifier().fit(TRAIN, LABELS).predict(TEST[:1] * 0).tolist() == ["ALL"]


@pytest.mark.parametrize("func", ["mean", "max"])
def test_the_correlation_matrix_is_never_held(func):
    x = np.random.default_rng(0).normal(size=(6000, 10))
    model = CCMClassifier(func=func, normalize="never").fit(x, np.arange(6000) % 3)
    tracemalloc.start()
    model.predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000 * 6000 * 8 / 3


def test_a_constant_training_sample_is_named():
    with pytest.warns(UserWarning, match="constant.*'S01'"):
        CCMClassifier().fit(TRAIN.mul(TRAIN.index != "S01", axis=0), LABELS)


def test_a_gap_takes_the_samples_value_at_its_genes_rank():
    model = CCMClassifier(normalize="never").fit([[1, 4, 2, 3, 5], [2, 4, 1, 5, 6]], ["a", "b"])
    with_gaps = [[10, 70, 20, np.nan, 50], [np.nan, 70, 20, 30, 50]]
    filled = [[10, 70, 20, 50, 50], [20, 70, 20, 30, 50]]
    assert_matches(model.class_scores(with_gaps), model.class_scores(filled))


@pytest.mark.parametrize(
    ("method", "change"), [("pearson", lambda x: x / 10 + 8), ("spearman", np.exp)]
)
def test_gaps_do_not_tie_a_sample_to_the_training_scale(method, change):
    test = TEST.mask(np.random.default_rng(0).random(TEST.shape) < 0.1)
    model = CCMClassifier(method, normalize="never").fit(TRAIN, LABELS)
    assert_matches(model.class_scores(change(test)), model.class_scores(test))
