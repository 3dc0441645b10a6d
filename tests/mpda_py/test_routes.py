"""Every route to a PLS fit gives the textbook's numbers."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mpda_py import eliminator, mpda, pda, pdaDim, predict_mpda, predict_pda
from mpda_py._crossval import cholesky_factor, qr_factor
from mpda_py._inputs import read_problem
from mpda_py._pls import components
from scripts.parity.mpda import deflation_pls
from tests.mpda_py.data import simulate

seeds = st.integers(0, 10_000)
offsets = st.sampled_from([0, 1e3, 1e6])


def collinear(seed, spread, offset=0, shape=(30, 90), n_classes=2):
    """Two strong directions that ignore the class, with all else `spread` times their size."""
    y, X = simulate(*shape, n_classes, seed)
    rng = np.random.default_rng(seed + 1)
    return y, rng.normal(size=(shape[0], 2)) @ rng.normal(size=(2, shape[1])) + spread * X + offset


def refitted(y, X, count, n_seg, prior=None):
    """`Corrects` the long way round, from a model for each fold."""
    folds = y.argsort(kind="stable").argsort() % n_seg
    corrects = np.empty((len(y), count), dtype=bool)
    for out in folds == np.arange(n_seg)[:, None]:
        calls = predict_pda(pda(y[~out], X[~out], prior, count), X[out])
        corrects[out] = np.transpose([call.Classifications == y[out] for call in calls])
    return corrects


@given(seeds, st.sampled_from([1, 1e-2, 1e-4]), offsets, st.sampled_from([(30, 90), (60, 12)]))
def test_pda_equals_deflation_in_extended_precision(seed, spread, offset, shape):
    y, X = collinear(seed, spread, offset, shape)
    pls = pda(y, X, max_dim=6).PLS
    steps = list(deflation_pls(X.astype(np.longdouble), y.astype(np.longdouble), 6))
    for ours, key in (pls.loading_weights, "w"), (pls.scores, "t"), (pls.residuals, "r"):
        theirs = np.array([step[key] for step in steps], dtype=float).T
        size = np.abs(theirs).max(axis=0)
        assert_allclose(ours / size, theirs / size, atol=1e-8, rtol=0)


@given(seeds, st.sampled_from([1, 0.1, 0.01]), offsets)
def test_gram_qr_and_direct_routes_give_the_same_held_out_predictions(seed, spread, offset):
    problem, *_ = read_problem(*collinear(seed, spread, offset), None, None)
    data, training = problem.data, np.arange(30) % 5 != np.arange(5)[:, None]

    def predictions(route, recall):
        steps = components(route, problem.second, training, 6, recall)
        return np.cumsum([step.y_loadings[:, None] * step.scores for step in steps], axis=0)

    gram = cholesky_factor(data.values @ data.values.T, data.origin)._replace(from_gram=False)
    for route in data, gram, qr_factor(data):
        assert_allclose(predictions(route, 1), predictions(data, 6), atol=1e-9, rtol=0)


@given(seeds, st.sampled_from([1, 1e-3, 1e-6, 1e-8]), st.sampled_from([0, 1e4]), st.booleans())
def test_cross_validation_equals_refitting(seed, spread, offset, wide):
    y, X = collinear(seed, spread, offset, (30, 90) if wide else (60, 12))
    prior = [1, 2] if seed % 2 else None
    corrects = pdaDim(y, X, prior=prior, max_dim=7, n_seg=3).Corrects
    assert_array_equal(corrects, refitted(y, X, 7, 3, prior))


def test_copied_samples_and_all_dimensions():
    y, X = simulate(12, 6000)
    y, X = np.tile(y, 2)[:-3], np.tile(X, (2, 1))[:-3]
    assert_array_equal(pdaDim(y, X, n_seg=4).Corrects, refitted(y, X, 14, 4))


def test_folds_in_several_batches_and_the_qr_factor_in_several_blocks():
    y, X = simulate(9000, 4)
    assert_array_equal(pdaDim(y, X, n_seg=5).Corrects, refitted(y, X, 4, 5))
    y, X = collinear(0, 1e-7, shape=(30, 12_000))
    assert_array_equal(pdaDim(y, X, max_dim=6, n_seg=3).Corrects, refitted(y, X, 6, 3))


@pytest.mark.parametrize("distance", [0, 1e4, 3e7, 1e9])
def test_a_distant_class_does_not_blur_the_shared_gram_matrix(distance):
    for seed in range(5):
        y, X = simulate(40, 120, 3, seed)
        X[y == 2] += distance
        alone = pdaDim(y[y < 2], X[y < 2], reg=1, prior=[1, 1], max_dim=6)
        assert mpda(y, X, reg=1, prior=[1, 1, 1], max_dim=6)[0].PLS.ncomp == alone.Dimension


def test_a_fold_without_variation_goes_by_the_prior():
    corrects = pdaDim(list("aaaaabbb"), [0, 0, 0, 0, 0, 0, 0, 1.0]).Corrects
    assert corrects[0].tolist() == [True] * 5 + [False] * 3


def test_scores_stay_orthogonal_until_tall_data_converge_to_least_squares():
    y, X = simulate(500, 40)
    pls = pda(y, X, max_dim=40).PLS
    scores = pls.scores.loc[:, pls.scores.any()].to_numpy()
    assert_allclose(np.corrcoef(scores.T), np.eye(scores.shape[1]), atol=1e-12)
    least_squares = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
    assert_allclose(pls.coefficients.iloc[:, -1], least_squares, atol=1e-12)


@pytest.mark.parametrize("shape", [(50_000, 50), (100, 25_000)])
def test_memory_stays_near_one_copy_of_the_data(shape):
    y, X = simulate(*shape)
    tracemalloc.start()
    pdaDim(y, X, max_dim=2, verbose=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * X.nbytes


def test_both_memory_orders_eliminate_alike_in_many_blocks():
    y, X = simulate(30, 6000)
    first, second = (eliminator(y, np.array(X, order=order), max_dim=3, frac=0.7) for order in "CF")
    assert_array_equal(first.Selected, second.Selected)
    assert first.Elimination.equals(second.Elimination)


@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.uint8, bool])
def test_narrow_numbers_are_fitted_in_double_precision(dtype):
    y, X = simulate(30, 80, 3)
    X = (X > 0 if dtype is bool else (X * 20).clip(0, 127)).astype(dtype)
    narrow, wide = (predict_mpda(mpda(y, v, max_dim=2), v[:5]) for v in (X, X.astype(float)))
    assert_allclose(narrow.Post_means, wide.Post_means, rtol=1e-12)
