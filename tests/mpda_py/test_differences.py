"""The right value for each mpda row of docs/differences.md."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mpda_py import (
    eliminator,
    mEliminator,
    mpda,
    pda,
    pdaDim,
    plot_pda,
    predict_mpda,
    predict_pda,
    summary_mpda,
    vipCriterion,
)
from tests.mpda_py.data import CLEAN, FRAME, X3, X, g, simulate, two_posteriors, u, v, w, y, y3


def test_mpda_1_corrects_are_in_input_order():
    order = [4, 5, 6, 7, 0, 1, 2, 3]
    corrects = pdaDim(np.take(y, order), X[order], max_dim=1, n_seg=4).Corrects
    assert corrects[0].tolist() == [False, True, True, True, True, True, True, False]


@pytest.mark.parametrize("method", ["plug-in", "debiased", "predictive"])
def test_mpda_2_an_exact_fit_separates_the_classes(method):
    model = pda(y, np.column_stack([g, u, v]), max_dim=3)
    assert predict_pda(model, method=method)[-1].Classifications.tolist() == y
    assert_array_equal(two_posteriors(model), [0, 0])


def test_mpda_2_an_exact_fit_cuts_at_one_half_whatever_the_prior():
    model = pda(y[1:], np.column_stack([g, u, v])[1:], prior=[99, 1], max_dim=3)
    calls = predict_pda(model, [[0.499, 9, 9], [0.501, 0, 0]])[-1]
    assert calls.Classifications.tolist() == ["a", "b"]


def test_mpda_3_losing_one_sample_is_no_loss():
    data = np.column_stack([X3[:, 0], [4, 7, 2, 4, 8, 8, 4, 4, 9, 8, 7, 9]])
    assert mEliminator(y3, data, max_dim=1, n_seg=4).iloc[0].tolist() == [True, False]
    path = eliminator(y, data[:8], max_dim=1, n_seg=4).Elimination
    assert path.Accuracy.tolist() == [0.875, 0.75]


def test_mpda_4_dimensions_stop_below_the_training_size():
    choice = pdaDim(y, np.hstack([X, X**2]), n_seg=4)
    assert (choice.Corrects.shape, choice.Dimension) == ((8, 5), 1)
    assert pda(y, np.hstack([X, X**2, X**3]), max_dim=8).PLS.ncomp == 7


@pytest.mark.parametrize("shape", [(36, 200), (300, 12)])
def test_mpda_4_defaults_work_on_wide_and_tall_data(shape):
    labels, data = simulate(*shape)
    assert (predict_pda(pda(labels, data))[-1].Classifications == labels).mean() > 0.7
    assert eliminator(labels, data).Elimination.Accuracy.max() > 0.7
    labels, data = simulate(*shape, n_classes=3)
    model = mpda(labels, data, selected=mEliminator(labels, data))
    assert (predict_mpda(model).Classifications == labels).mean() > 0.6


def test_mpda_5_one_variable():
    for model in pda(y, u), pda(y, X, selected=[True, False, False]), mpda(y3, X3[:, :1])[0]:
        assert model.PLS.ncomp == 1
        assert_allclose(two_posteriors(model), [0.01296407621, 0.83330352405], rtol=1e-9)


@pytest.mark.parametrize("scale", [1, 1e6])
@pytest.mark.parametrize("columns", [(u, v, u, v), (u, v, 0 * u, 0 * u)])
def test_mpda_6_exhausted_dimensions_repeat_the_last(columns, scale):
    model = pda(y, scale * np.column_stack(columns), max_dim=3)
    assert_allclose(two_posteriors(model), [0.0099930826, 0.7317430859], rtol=1e-8)
    assert not model.PLS.scores["Comp 3"].any()
    assert model.LDA[2].svd == model.LDA[1].svd
    assert_array_equal(vipCriterion(model.PLS, 3), vipCriterion(model.PLS, 2))
    calls = predict_pda(model, method="predictive")
    assert_array_equal(calls[2].Posteriors, calls[1].Posteriors)


def test_mpda_6_an_orthogonal_design_has_one_dimension():
    design = np.array([[a, b, c] for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)])
    calls = predict_pda(pda(list("aaababbb"), design, max_dim=3))
    assert_array_equal(calls[2].Posteriors, calls[0].Posteriors)


def test_mpda_6_the_rounding_of_an_offset_is_no_dimension():
    model = pda(y, np.column_stack([u, v, u + v]) / 7 + 1e8, max_dim=3)
    assert_allclose(two_posteriors(model), [0.0099930826, 0.7317430859], rtol=1e-5)


def test_mpda_7_no_absolute_limit_on_the_spread():
    assert_array_equal(two_posteriors(pda(y, np.column_stack([g, 2 * g]))), [0, 0])
    for scale in 1e-13, 1e-90, 1e90:
        assert_allclose(two_posteriors(pda(y, X * scale)), CLEAN, rtol=1e-9)


def test_mpda_8_more_folds_than_samples_leave_one_out():
    choice = pdaDim(y, X)
    assert (choice.Corrects.sum().tolist(), choice.Dimension) == ([6, 6, 5], 1)
    assert len(mpda(y3, X3)) == 3
    with pytest.raises(ValueError, match=r"n_seg is 9.*'a', 'b' have only 8 samples"):
        eliminator(y, X, n_seg=9)
    assert len(eliminator(y, X, n_seg=8).Selected) == 3


def test_mpda_9_unused_levels_are_dropped():
    assert_allclose(two_posteriors(pda(pd.Categorical(y, list("azb")), X)), CLEAN, rtol=1e-9)
    assert mpda(pd.Categorical(y3, list("czba")), X3).Levels.tolist() == list("cba")


def test_mpda_10_data_frames_and_vectors_are_matrices():
    model = pda(y, FRAME)
    assert_allclose(predict_pda(model, FRAME.iloc[[0, 3]])[-1].Posteriors["b"], CLEAN, rtol=1e-9)
    for sample in X[0], FRAME.iloc[0], FRAME.iloc[0, ::-1]:
        assert_allclose(predict_pda(model, sample)[-1].Posteriors["b"], CLEAN[:1], rtol=1e-9)


def test_mpda_11_the_best_variable_stays():
    path = eliminator(y, X, frac=1, vip_lim=5, n_seg=4)
    assert path.Selected.to_numpy().tolist() == [[True] * 3, [True, False, False]]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_mpda_12_gaps_are_named(bad):
    data = FRAME.copy()
    data.loc["s2", "v"] = bad
    with pytest.raises(ValueError, match=r"X has 1 missing .* row s2, column v"):
        pda(y, data)
    with pytest.raises(ValueError, match=r"y has a missing label.*'s7'"):
        pda([*y[:7], None], FRAME)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pda(y, np.full((8, 3), 0.1)), "X is constant"),
        (lambda: pda(y, np.vstack([X[:4], X[3::-1]]) / 7), "equal class means"),
        (lambda: pdaDim(y, np.vstack([X[:4], X[3::-1]])), "equal class means"),
        (lambda: mpda(y3, np.vstack([X, X[4:]])), "equal class means .* 'b', 'c'"),
        (lambda: pdaDim(list("aaaaaaab"), X), "one sample of class 'b'"),
        (lambda: pdaDim(y, X, n_seg=1), "n_seg is 1"),
        (lambda: pda(y, X, selected=[False] * 3), "selected has no True"),
        (lambda: eliminator(y, X, frac=2), "frac is 2"),
        (lambda: vipCriterion(pda(y, X).PLS, 3), "dim is 3.* from 1 to 2"),
    ],
)
def test_mpda_13_errors_name_their_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("prior", [(1, 0), (-1, 2), (1, 1, 1), (-1, -3), (1, np.nan), 0.5])
def test_mpda_14_one_positive_prior_per_class(prior):
    with pytest.raises(ValueError, match="one positive number for each of the 2 classes"):
        pda(y, X, prior=prior)


def test_mpda_14_unnamed_newdata_has_the_training_width():
    model = pda(y, X, selected=[True, True, False])
    for newdata in np.hstack([X, X]), X[:, :2]:
        with pytest.raises(ValueError, match="is expecting 3 features"):
            predict_pda(model, newdata)


def test_mpda_15_each_weight_vector_has_its_own_norm():
    pls = dict(pda(y, X).PLS)
    pls["loading_weights"] = pls["loading_weights"] * [1, 2]
    assert_allclose(vipCriterion(pls, 2), [1.4939548959, 0.7110213451, 0.5123938093], rtol=1e-9)


def test_mpda_15_the_leftmost_of_equal_variables_goes_first():
    path = eliminator(y, np.column_stack([u, *(w / 3 + k / 10 for k in range(9))]), frac=0, n_seg=4)
    assert path.Selected.sum().tolist() == [10, *range(1, 10)]


def test_mpda_16_summary_and_markers_go_by_class():
    assert "b (4 samples) and c (4 samples)" in summary_mpda(mpda(y3, X3))
    model = pda(y, X)
    first, second = plot_pda(model, pch=(1, 2)).axes[0].lines
    assert (first.get_marker(), second.get_marker()) == ("o", "^")
    assert_array_equal(second.get_xydata(), model.PLS.scores[4:])


def test_mpda_17_ties_are_not_drawn_at_random():
    model = pda(list("aabb"), [0.1, 0.2, 0.4, 0.5])
    calls = predict_pda(model, [0.1 + 0.2, 0.3, 0.3 + 1e-9, 0.3 - 1e-9])[0]
    assert calls.Classifications.tolist() == list("aaba")
    assert calls.Posteriors.iloc[0].tolist() == [0.5, 0.5]


@pytest.mark.parametrize("names", [("a", "b"), (0, 1), (1, 2), (False, True), (0.5, 1.5)])
def test_mpda_18_named_priors_go_by_name(names):
    first, second = names
    labels = pd.Series([first] * 2 + [second] * 6)
    by_frequency = labels.value_counts(), labels.astype("category").value_counts()
    for prior in *by_frequency, {second: 3, first: 1}, pd.Series([1, 3]), [1, 3]:
        assert pda(labels, X, prior=prior).LDA[0].prior.tolist() == [0.25, 0.75]
