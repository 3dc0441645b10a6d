"""What the four plots show."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ppc_py import ppc_plot_hist, ppc_plotcv, ppc_plotcvprob, ppc_plotfdr, ppc_train

LABELS = ["$b^", "_a", "$b^", "_a"]  # Text that matplotlib would read as its own.


@pytest.fixture(scope="module")
def model():
    peaklist = [[[7, 1], [8, 1]], [[7, 8]], [[7, 6.48]], [[7, 9]]]
    return ppc_train({"peaklist": peaklist, "ytr": LABELS, "sample_labels": list("pqrs")})


def hist(m, *ranks, data=None):
    return ppc_plot_hist(m.peak_fit, m.ppc_fit, m.centroid_fit, m.split_fit, data or m.data, *ranks)


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_ppc_21_few_sites_are_drawn_with_the_true_cut(model):
    figure = hist(model)
    figure.canvas.draw()
    assert [ax.get_title() for ax in figure.axes] == ["m/z 1096.6", "m/z 2981.0"]
    assert texts(figure.axes[0].texts) == ["0.00", "1.00", "cut 6.48"]
    assert [6.48, 6.48] in [list(line.get_xdata()) for line in figure.axes[0].lines]


def test_histograms_meet_their_labels_by_name(model):
    labels = pd.Series(LABELS, index=list("pqrs"))[::-1]
    figure = hist(model, data=model.data | {"ytr": labels})
    assert texts(figure.axes[0].texts) == ["0.00", "1.00", "cut 6.48"]


def test_ranks_count_from_zero_and_labels_name_the_batch(model):
    figure = hist(model, 1, 1, data=model.data | {"mz_labels": ["1096.6-x", "1096.6-y"]})
    assert [ax.get_title() for ax in figure.axes] == ["m/z 1096.6-y"]
    with pytest.raises(ValueError, match="first_site is 2"):
        hist(model, 2)


def test_at_most_25_sites_are_drawn():
    peaks = [[position, 1] for position in np.linspace(7, 9, 30)]
    many = ppc_train({"peaklist": [peaks, peaks, [], []], "ytr": list("aabb")})
    assert len(hist(many, 2, 29).axes) == 25


def test_ppc_22_class_errors_at_every_threshold():
    fit = {
        "threshold": [0, 1],
        "err": [0.25, 0.5],
        "se": [0.1, 0.1],
        "numsites": [9, 0],
        "confusion": [[[2, 0], [1, 1]], [[0, 2], [0, 2]]],
        "y": list("aabb"),
    }
    overall, by_class = ppc_plotcv(fit).axes
    assert [line.get_ydata().tolist() for line in by_class.lines] == [[0, 1], [0.5, 0]]
    assert overall.lines[-1].get_xydata().tolist() == [[0, 0.25]]
    assert texts(overall.child_axes[0].get_xticklabels()) == ["9", "0"]


@pytest.mark.parametrize(("given", "drawn"), [(0, 1), (-1, -1)])
def test_ppc_23_probabilities_at_the_next_threshold_or_the_last(model, given, drawn):
    figure = ppc_plotcvprob(model.cv, model.data, model.cv.threshold[given])
    figure.canvas.draw()
    ax = figure.axes[0]
    assert ax.get_title() == f"Threshold {model.cv.threshold[drawn]:.3g}"
    assert_array_equal(ax.lines[1].get_ydata(), model.cv.prob[[0, 2, 1, 3], 1, drawn])
    assert texts(ax.get_xticklabels()) == list("prqs")


@pytest.mark.parametrize(
    ("rates", "scale"), [([0, 0], "linear"), ([0.5, 0], "linear"), ([0.5, 0.1], "log")]
)
def test_ppc_23_a_rate_of_zero_is_drawn(rates, scale):
    results = np.column_stack([[0, 0.1, 0.2], [30, 2, 0], [*rates, np.nan]])
    figure = ppc_plotfdr({"results": results})
    figure.canvas.draw()
    assert (figure.axes[0].get_xscale(), figure.axes[0].get_yscale()) == ("log", scale)
    assert_allclose(figure.axes[0].lines[0].get_xydata(), results[:2, 1:])


def test_a_logarithmic_axis_has_numbers_enough_to_read_it():
    ax = ppc_plotfdr({"results": [[0.1, 600, 0.55], [0.4, 15, 0.04]]}).axes[0]
    assert {"20", "50", "100", "500"} <= set(texts(ax.get_xticklabels()))
    assert {"0.05", "0.1", "0.5"} <= set(texts(ax.get_yticklabels()))
