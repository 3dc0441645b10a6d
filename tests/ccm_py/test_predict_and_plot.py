import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex

from ccm_py import plot_ccm, predict_ccm

K = pd.DataFrame([[0.5, 0.4, 0.2, 0.9], [0.8, 0.6, np.nan, 0.1]], ["t1", "t2"], list("wxyz"))


@pytest.mark.parametrize("labels", [(True, False), (1 / 3, 2 / 3), (10, 2), (("a", 1), ("b", 2))])
def test_calls_are_the_callers_own_labels(labels):
    first, second = labels
    calls = predict_ccm(K, [first, first, second, second])
    assert calls.to_dict() == {"t1": second, "t2": first}
    assert type(calls.tolist()[0]) is type(second)


def test_the_order_of_addition_does_not_break_a_tie():
    for row in ([0.3, 0.2, 0.1, 0.1, 0.2, 0.3], [0.1, 0.2, 0.3, 0.3, 0.2, 0.1]):
        assert predict_ccm(row, list("aaabbb")).tolist() == ["a"]


def test_further_arguments_go_to_func():
    scores = predict_ccm(K, list("bbaa"), np.quantile, ret_scores=True, q=0)
    assert scores.to_numpy().tolist() == [[0.2, 0.1], [0.4, 0.6]]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"func": np.sort}, TypeError, "must return one number"),
        ({"func": "mode"}, ValueError, "func is 'mode'"),
        ({"y": [None] * 4}, ValueError, "Every label in y is missing"),
        ({"object": K.fillna(np.inf)}, ValueError, "infinite value.*row t2, column y"),
    ],
)
def test_bad_input_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        predict_ccm(**{"object": K, "y": list("bbaa")} | arguments)


def test_the_plot_follows_rs_graphical_parameters():
    figure, ax = pyplot.subplots()
    y = pd.Categorical(["$b^$", "$b^$", "a", "a"], ["a", "$b^$", "unused"])
    assert plot_ccm(K, y, "t2", ax=ax, main="Title", ylim=(0, 1), col="tan3") is figure
    figure.canvas.draw()
    assert (ax.get_title(), ax.get_ylim()) == ("Title", (0, 1))
    assert [to_hex(box.get_facecolor()) for box in ax.patches] == ["#cd853f"] * 3
    assert ax.patches[1].get_path().get_extents().intervaly.tolist() == [0.6, 0.8]


@pytest.mark.parametrize("index", [2, -1, "t3", 0.5])
def test_the_plotted_row_must_exist(index):
    with pytest.raises(ValueError, match="index is"):
        plot_ccm(K, list("bbaa"), index)


def test_the_labels_of_the_test_samples_are_refused():
    K = pd.DataFrame([[0.9, 0.1], [0.2, 0.8]], ["t1", "t2"], ["r1", "r2"])
    with pytest.raises(ValueError, match="labels of the training samples"):
        predict_ccm(K, pd.Series({"t1": "A", "t2": "B"}))


def test_a_row_is_found_by_its_name_in_a_multiindex():
    K = pd.DataFrame([[0.9, 0.1], [0.2, 0.8]], pd.MultiIndex.from_product([["p"], [1, 2]]))
    assert plot_ccm(K, ["A", "B"], ("p", 2), no_plot=True)["B"].tolist() == [0.8]
