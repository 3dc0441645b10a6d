"""Names, labels, gaps, messages and plots."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal

import mpda_py as port
from mpda_py import eliminator, mEliminator, mpda, pda, pdaDim, predict_mpda, predict_pda
from tests.mpda_py.data import CLEAN, FRAME, FRAME3, X3, X, simulate, two_posteriors, u, y, y3


@pytest.mark.parametrize("selected", [None, [True, False, True]])
def test_newdata_is_matched_by_name(selected):
    model = pda(y, FRAME, selected=selected)
    shuffled = FRAME[["w", "u", "v"]].assign(other=np.nan)
    assert_allclose(two_posteriors(model, shuffled), two_posteriors(model), rtol=1e-12)
    with pytest.raises(ValueError, match=r"newdata lacks 1 of .*\('w'\)"):
        predict_pda(model, FRAME[["v", "u"]])
    with pytest.raises(ValueError, match="'u' occur more than once"):
        predict_pda(model, FRAME[["w", "u", "v", "u"]])


def test_several_classes_match_newdata_and_selected_by_name():
    selected = pd.DataFrame([[1, 1, 0], [0, 1, 1], [0, 1, 0]], columns=list("uvw")) == 1
    expected = predict_mpda(mpda(y3, X3, selected=selected.to_numpy())).Post_means
    model = mpda(y3, FRAME3, selected=selected[["w", "u", "v"]])
    assert_allclose(predict_mpda(model, FRAME3[["v", "w", "u"]]).Post_means, expected)
    with pytest.raises(ValueError, match=r"lacks 1 .*'w'"):
        predict_mpda(model, FRAME3[["v", "u"]])


def test_labels_are_aligned_by_name_and_come_back_as_given():
    labels = pd.Series([7] * 4 + [10] * 4, index=FRAME.index)
    model = pda(labels.iloc[::-1], FRAME)
    assert_allclose(two_posteriors(model), CLEAN, rtol=1e-9)
    calls = predict_pda(model)[-1].Classifications
    assert (calls.dtype, calls["s0"], calls["s7"]) == (labels.dtype, 7, 10)


def test_other_columns_of_newdata_may_hold_text():
    model, table = pda(y, FRAME), FRAME.assign(label=y)
    assert_allclose(two_posteriors(model, table), CLEAN, rtol=1e-9)
    assert_allclose(predict_pda(model, table.iloc[0])[-1].Posteriors["b"], CLEAN[:1], rtol=1e-9)


def test_arrays_go_by_position_beside_shuffled_integer_names():
    frame = pd.DataFrame(X3, columns=[2, 0, 1])
    assert_allclose(two_posteriors(pda(y, frame[:8]), X), CLEAN, rtol=1e-9)
    assert pda(y, frame[:8], selected=[True, True, False]).PLS.Xmeans.index.tolist() == [2, 0]
    model = mpda(y3, frame, selected=np.tri(3, dtype=bool))
    expected = predict_mpda(mpda(y3, X3, selected=np.tri(3, dtype=bool))).Post_means
    for newdata in X3, frame, frame.sort_index(axis=1):
        assert_allclose(predict_mpda(model, newdata).Post_means, expected)
    with pytest.raises(ValueError, match="is expecting 3 features"):
        predict_mpda(model, np.hstack([X3, X3]))


def test_selected_may_be_a_row_a_column_or_nullable():
    mask = pd.Series({"w": False, "u": True, "v": True})
    row = np.array([[True, True, False]])
    for selected in row, row.T, mask, mask.to_frame(), mask.astype("boolean"):
        assert pda(y, FRAME, selected=selected).Selected.tolist() == [True, True, False]


def test_rows_of_selected_follow_their_pairs():
    selected = mEliminator(y3, FRAME3, n_seg=4)
    selected[:] = np.tri(3, dtype=bool)
    backwards = mpda(pd.Categorical(y3, list("cba")), FRAME3, selected=selected)
    assert [pair.Selected.sum() for pair in backwards] == [3, 2, 1]
    assert pda(y3[4:], FRAME3[4:], selected=selected).Selected.sum() == 3
    with pytest.raises(ValueError, match="no row for the classes 'x', 'y'"):
        mpda(np.repeat(list("xyz"), 4), FRAME3, selected=selected)
    with pytest.raises(ValueError, match="no row for the classes 'a', 'z'"):
        mpda([*y, *"zzzz"], FRAME3, selected=selected)


def test_gaps_matter_only_where_they_are_used():
    data = X.copy()
    data[1, 2] = np.nan
    model = pda(y, data, selected=[True, True, False])
    assert predict_pda(model, data)[-1].Classifications.notna().all()
    calls = predict_pda(pda(y, X), data)[-1]
    assert calls.Classifications.isna().tolist() == [False, True] + [False] * 6
    assert calls.Posteriors.iloc[1].isna().all()
    data[1, 2] = np.inf
    with pytest.raises(ValueError, match=r"newdata has 1 infinite .* row 1, column 2"):
        predict_pda(pda(y, X), data)


def test_unlabelled_samples_are_left_out_but_classified():
    labels, data = simulate(30, 100, 3)
    with pytest.warns(UserWarning, match="Left out 2 sample"):
        model = mpda([None, None, *labels[2:]], data)
    expected = predict_mpda(mpda(labels[2:], data[2:]), data)
    assert_allclose(predict_mpda(model).Post_means, expected.Post_means)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("selected", [None, np.arange(12_000) % 7 > 0])
def test_large_newdata_gets_the_training_scores(order, selected):
    labels, data = simulate(40, 12_000)
    data = np.array(data, order=order)
    model = pda(labels, data, max_dim=2, selected=selected)
    assert_allclose(predict_pda(model, data)[-1].Scores, model.PLS.scores, atol=1e-9)


@pytest.mark.parametrize("order", ["C", "F"])
def test_wide_data_are_centred_whole(order):
    labels, data = simulate(40, 2000)
    pls = pda(labels, np.array(data + 50, order=order), max_dim=1).PLS
    assert_allclose(pls.Xmeans, data.mean(axis=0) + 50)
    assert pls.Xtotvar == pytest.approx(40 * data.var(axis=0).sum())


def test_inputs_are_left_alone_and_models_are_independent_of_them(capsys):
    data = X3.copy()
    eliminator(y, data[:8], n_seg=4)
    mEliminator(y3, data, n_seg=4)
    model = mpda(y3, data)
    assert_array_equal(data, X3)
    data[:] = 0
    assert_array_equal(model.X, X3)
    assert capsys.readouterr() == ("", "")


def test_models_survive_pickling_and_may_be_plain_mappings():
    model = mpda(y3, FRAME3)
    copy = pickle.loads(pickle.dumps(model))
    assert predict_mpda(copy).Post_means.equals(predict_mpda(model).Post_means)
    assert copy["Levels"].tolist() == list("abc")
    assert_allclose(two_posteriors(dict(pda(y, X)), X), CLEAN, rtol=1e-9)


def test_small_posteriors_keep_their_digits():
    model = pda(y, u)
    near, far = (predict_pda(model, [x])[0].Posteriors.iloc[0] for x in (6.375, 5.375 + 200))
    assert far["a"] == pytest.approx((near["a"] / near["b"]) ** 200, rel=1e-10, abs=0)


def test_extreme_values_do_not_overflow():
    model = pda(y, X, prior=[1e308, 1e308])
    assert predict_pda(model, [1e305, 0, 0])[-1].Posteriors.iloc[0].tolist() == [0, 1]
    assert_allclose(predict_pda(model, [1e200, 0, 0], method="predictive")[-1].Posteriors, 0.5)


def test_the_first_of_tied_classes_wins():
    data = np.kron(np.eye(3), np.ones((2, 1)))
    prediction = predict_mpda(mpda(list("aabbcc"), data), [[0, 0.5, 0.5]])
    assert prediction.Post_means.iloc[0].tolist() == [0, 0.75, 0.75]
    assert prediction.Classifications.tolist() == ["b"]


def test_identical_variables_are_not_below_a_limit_of_one():
    for count in range(2, 12):
        assert len(eliminator(y, np.tile(u[:, None] / 3, count), n_seg=4).Selected) == 1


def test_constant_variables_have_no_importance():
    labels, data = simulate(30, 5)
    data[:, 2] = 0.1
    assert port.vipCriterion(pda(labels, data).PLS, 3)[2] == 0


def test_predict_mpda_warns_of_what_it_ignores():
    with pytest.warns(UserWarning, match="ignores 'prior'"):
        predict_mpda(mpda(y3, X3), prior=[0.8, 0.1, 0.1])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pda(y, X.T), ValueError, "looks transposed"),
        (lambda: pda(y3, X3), ValueError, "use mpda"),
        (lambda: eliminator(y3, X3), ValueError, "use mEliminator"),
        (lambda: pda(["a"] * 8, X), ValueError, "y has 1 class"),
        (lambda: mpda(y, X), ValueError, "use pda"),
        (lambda: pda(y, X, max_dim=0), ValueError, "max_dim is 0"),
        (lambda: pda(y, X, prior="equal"), TypeError, "prior is 'equal'"),
        (lambda: pda(y, X, selected=[0, 1, 2]), ValueError, "boolean mask"),
        (lambda: pda(y, FRAME, selected=["u", "v"]), TypeError, "X.columns.isin"),
        (lambda: pda(y, FRAME, selected=np.array(["u"])), TypeError, "X.columns.isin"),
        (lambda: pda(y, X, prior={"x": 1, "z": 2}), ValueError, "names 'x', 'z'"),
        (lambda: pda(y, X, prior=pd.Series({"b": 1, "A": 2})), ValueError, "names 'b', 'A'"),
        (lambda: pda(y, X * 1e200), ValueError, "rescale"),
        (lambda: pda(y, X * 1e-200), ValueError, "rescale"),
        (lambda: pdaDim(y, X, reg=np.nan), ValueError, "reg is nan"),
        (lambda: mpda(y3, X3, selected=[True] * 3), ValueError, "each of the 3 pairs"),
        (lambda: eliminator(y, u, n_seg=4), ValueError, "one variable"),
        (lambda: mEliminator(y3, X3, reg2=2), ValueError, "reg2 is 2"),
        (lambda: predict_pda(pda(y, X), prior=[1, 1]), ValueError, "sum to 1"),
        (lambda: predict_pda(pda(y, X), method="x"), ValueError, "method is 'x'"),
        (lambda: predict_pda(mpda(y3, X3)), TypeError, "object is a MPDAModel"),
        (lambda: predict_mpda(pda(y, X)), TypeError, "ending in _pda"),
        (lambda: port.vipCriterion(pda(y, X)), ValueError, "no field 'loading_weights'"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_one_dimension_is_plotted_against_the_class():
    ax = pyplot.subplots()[1]
    figure = port.plot_pda(pda(["_a"] * 4 + ["b$^$"] * 4, u), ax=ax, main="Title", xlim=(-9, 9))
    figure.canvas.draw()
    assert [line.get_ydata().tolist() for line in ax.lines] == [[0] * 4, [1] * 4]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_a", r"b\$^\$"]
    assert (ax.get_title(), ax.get_xlim(), ax.get_ylabel()) == ("Title", (-9, 9), "")


def test_pairs_are_plotted_in_a_grid():
    figure = port.plot_mpda(mpda(*simulate(30, 4, 4), max_dim=2), main="Title")
    assert [ax.get_subplotspec().get_geometry()[:2] for ax in figure.axes] == [(2, 3)] * 6
    assert [text.get_text() for text in figure.axes[2].get_legend().get_texts()] == ["0", "3"]


@pytest.mark.parametrize("position", ["topleft", "topright", "bottom", "bottomright"])
def test_the_legend_hides_no_sample(position):
    data = np.random.default_rng(0).random((600, 2))
    figure = port.plot_mpda(mpda(np.arange(600) % 3, data, reg=0), legend_pos=position)
    figure.canvas.draw()
    for ax in figure.axes:
        points = ax.transData.transform(np.vstack([line.get_xydata() for line in ax.lines]))
        assert ax.get_legend().get_window_extent().count_contains(points) == 0


def test_an_unknown_plot_argument_is_named():
    with pytest.raises(TypeError, match=r"^This plot does not take 'las'.*main, xlab"):
        port.plot_pda(pda(*simulate(20, 4)), las=2)
