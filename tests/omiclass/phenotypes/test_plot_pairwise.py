"""The heat map's panels show the same samples in the same order."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from omiclass import pairwise_posterior, plot_pairwise

NAMES = ["a", "b", "c", "d", "e"]
PAIRWISE = pairwise_posterior(pd.DataFrame([[0, 1, 0, 1, 0], [0, 1, 2, 1, 0]], columns=NAMES))


def panels(figure):
    return {ax.get_label(): ax for ax in figure.axes}


def test_the_matrix_tree_and_classes_line_up():
    classes = pd.Series({"e": "x", "d": "y", "c": None, "b": "y", "a": "x"})
    axes = panels(plot_pairwise(PAIRWISE, classes, col=["red", "blue"]))
    order = [label.get_text() for label in axes["shares"].get_yticklabels()]
    assert order == ["b", "d", "c", "a", "e"]
    assert_array_equal(axes["shares"].images[0].get_array(), PAIRWISE.loc[order, order])
    strip = to_rgba_array(["blue", "blue", "white", "red", "red"])
    assert_array_equal(axes["classes"].images[0].get_array()[0], strip)
    bars = sorted(
        (*link[1:3, 0], link[1, 1]) for link in axes["tree"].collections[0].get_segments()
    )
    assert_allclose(bars, [(0, 1, 0), (0.5, 3, 1), (2, 3.5, 0.5), (3, 4, 0)])


def test_it_draws_in_part_of_a_page():
    page = Figure(layout="constrained")
    left, right = page.subfigures(1, 2)
    assert plot_pairwise(PAIRWISE, list("xyxyx"), figure=right) is page
    assert (len(left.axes), len(right.axes), len(right.legends)) == (0, 4, 1)


def test_text_stays_text():
    odd = ["$\\bad$", "_x"]
    figure = plot_pairwise(pd.DataFrame(np.eye(2), odd, odd), odd, main=odd[0])
    figure.canvas.draw()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["\\$\\bad\\$", "_x"]


def test_many_classes_keep_distinct_colours():
    strip = panels(plot_pairwise(np.eye(12), range(12)))["classes"].images[0].get_array()[0]
    assert len(np.unique(strip, axis=0)) == 12


@pytest.mark.parametrize("n", [1, 1600])
def test_one_sample_and_a_tree_deeper_than_the_stack(n):
    axes = panels(plot_pairwise(np.ones((n, n))))
    assert "classes" not in axes
    assert len(axes["tree"].collections[0].get_segments()) == n - 1


def test_classes_must_fit_the_samples():
    with pytest.raises(ValueError, match="classes has 2 labels for 5 samples"):
        plot_pairwise(PAIRWISE, ["x", "y"])


@pytest.mark.parametrize("words", [1, 3, 12])
def test_long_class_names_stay_inside_the_figure(words):
    figure = plot_pairwise(np.eye(6), [f"{'lymphoma ' * words}{k}" for k in range(6)])
    figure.draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert 0 <= box.x0 < box.x1 <= figure.bbox.x1
