"""plotTraining and plotTesting. The numbers on the pages are in the stored cases of "mixture"."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_pdf import PdfPages
from scipy import integrate, stats

import lps_py
from lps_py import plotTesting, plotTraining
from tests.lps_py.cohorts import Y_WEIGHTS, y_cohort

TRUTH = ["low"] * 20 + ["high"] * 20


def page_count(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


def legend_of(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().get_texts()]


def curves_of(figure):
    """The legend's entries, each with the line that has its colour, style and marker."""
    ax = figure.axes[0]

    def look(line):
        return line.get_color(), line.get_linestyle(), line.get_marker()

    lines = {look(line): line for line in ax.lines}
    return dict(
        zip(
            legend_of(figure), (lines[look(h)] for h in ax.get_legend().legend_handles), strict=True
        )
    )


@pytest.fixture(scope="module")
def fit():
    return lps_py.LPStrainingWithWeights(y_cohort(40, 1), Y_WEIGHTS, TRUTH)


@pytest.fixture
def tested(fit):
    return lps_py.LPStesting(fit, y_cohort(30, 2))


def test_the_pdf_holds_the_pages_and_pyplot_none(fit, tested, tmp_path):
    assert len(plotTraining(fit, tmp_path / "a")) == page_count(tmp_path / "a.pdf") == 3
    assert len(plotTesting(tested, str(tmp_path / "b.1"))) == page_count(tmp_path / "b.1.pdf") == 2
    assert not pyplot.get_fignums()


@pytest.mark.parametrize("family", ["LPS", "PRPS", "PS"])
def test_without_a_name_the_pages_go_to_pyplot_only(family, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train = getattr(lps_py, f"{family}trainingWithWeights")
    pages = plotTraining(train(y_cohort(40, 2), weights=Y_WEIGHTS, groupInfo=TRUTH), None)
    assert [page.number for page in pages] == pyplot.get_fignums()
    assert pages[1].axes[0].get_xlabel() == f"{family} score"
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file(tested, tmp_path, monkeypatch):
    def save_one_page(self, page, save=PdfPages.savefig):
        save(self, page)
        raise OSError("disk full")

    (tmp_path / "a.pdf").write_text("old")
    monkeypatch.setattr(PdfPages, "savefig", save_one_page)
    with pytest.raises(OSError, match="disk full"):
        plotTesting(tested, tmp_path / "a")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("sign", "cases"), [(1, "high against low"), (-1, "low against high")])
def test_the_roc_cases_are_the_group_that_scores_higher(sign, cases):
    fit = lps_py.LPStrainingWithWeights(y_cohort(40, 1), sign * Y_WEIGHTS, TRUTH)
    scores = sign * fit.LPS_train["LPS_score"]
    auc = stats.mannwhitneyu(scores[20:], scores[:20]).statistic / 400
    roc = plotTraining(fit)[0]
    assert roc.axes[0].get_title().endswith(cases)
    assert legend_of(roc)[0].startswith(f"AUC {auc:.3f} (95% CI ")


def test_the_roc_page_prints_and_marks_its_figures():
    scores = [-4.0, -3, -2, 1.5, -0.5, 2, 3, 4, 5]
    table = pd.DataFrame({"LPS_score": scores, "true_class": list("aaaabbbbb")})
    roc, _ = plotTraining({"LPS_train": table}, xshift=-0.1, yshift=-0.2)
    marks = {label: line.get_xydata().tolist() for label, line in curves_of(roc).items()}
    assert next(iter(marks)) == "AUC 0.950 (95% CI 0.811 to 1.000)"
    assert marks["Youden threshold 1.75\nspecificity 1.000, sensitivity 0.800"] == [[1, 0.8]]
    zero = "Score nearest 0: \N{MINUS SIGN}0.5\nspecificity 0.750, sensitivity 1.000"
    assert marks[zero] == [[0.75, 1]]
    assert roc.axes[0].texts[0].get_position() == pytest.approx((0.65, 0.8))


def test_the_histogram_and_its_normals_are_densities():
    quantiles = stats.norm.ppf(np.linspace(0.01, 0.99, 25))
    scores = pd.DataFrame({"score": np.r_[np.tile(quantiles, 3), 30 + 2 * quantiles]})
    [page] = plotTesting(scores, breaks=[-20, -1, 0, 4, 60])
    density, edges, _ = page.axes[0].patches[0].get_data()
    assert density @ np.diff(edges) == pytest.approx(1)
    areas = [integrate.trapezoid(*line.get_data()[::-1]) for line in curves_of(page).values()]
    assert areas == pytest.approx([0.75, 0.25], abs=1e-3)


def test_prps_20_samples_without_a_score_are_left_out(tested):
    tested.loc["s3", ["LPS_score", "LPS_prob_test", "LPS_prob_ref"]] = np.nan
    with pytest.warns(UserWarning, match="1 sample.*'s3'"):
        _, page = plotTesting(tested)
    drawn = curves_of(page)["P(high)"].get_xdata()
    assert drawn.tolist() == sorted(tested["LPS_score"].dropna())


@pytest.mark.parametrize(
    "fields", [["LPS_train", "labels"], ["LPS_train", "classCompare"], ["LPS_train"]]
)
def test_prps_30_an_outlier_does_not_swap_the_legend(fields):
    data = y_cohort(40, 6)
    data["s40"] = data["s1"] - 0.9 * Y_WEIGHTS * 3  # The lowest score, in the high group.
    fit = lps_py.LPStrainingWithWeights(data, Y_WEIGHTS, TRUTH)
    table = fit.LPS_train.sort_values("LPS_score")
    assert table["true_class"].iloc[0] == "high"
    curves = curves_of(plotTraining({name: fit[name] for name in fields})[2])
    assert curves["P(high)"].get_ydata().tolist() == table["LPS_prob_test"].tolist()
    assert set(curves["True high"].get_xdata()) == set(fit.LPS_train["LPS_score"][20:])


@pytest.mark.parametrize(
    ("calls", "names"),
    [
        (["UNCLASS", "UNCLASS", "b"], ["P(b)", "P(reference or low group)"]),
        (["a", "a", "b"], ["P(b)", "P(a)"]),
        (["a", "a", "a"], ["P(test or high group)", "P(a)"]),
    ],
)
def test_prps_30_the_legend_names_only_groups_that_were_called(calls, names):
    first = np.array([0.3, 0.6, 0.95])
    table = {"PS_score": [-1, 0, 1], "PS_class": calls, "PS_prob1": first, "PS_prob2": 1 - first}
    assert legend_of(plotTesting(pd.DataFrame(table))[1]) == names


@pytest.mark.parametrize("scores", [[0.0], [7.0] * 5, [1, 1 + 2**-52], [-1.0, 1.0] * 4])
def test_prps_31_equal_scores_are_plotted(scores):
    [page] = plotTesting(pd.DataFrame({"score": scores}))
    density, edges, _ = page.axes[0].patches[0].get_data()
    assert density @ np.diff(edges) == pytest.approx(1)


def test_labels_stay_text(tmp_path):
    groups = [r"$\low$"] * 20 + ["_high $"] * 20
    fit = lps_py.LPStrainingWithWeights(y_cohort(40, 3), Y_WEIGHTS, groups)
    assert legend_of(plotTraining(fit, tmp_path / "a")[2])[:2] == [r"P(_high \$)", r"P(\$\low\$)"]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"breaks": 0}, ValueError, "breaks is 0"),
        ({"breaks": 10**9}, ValueError, "breaks is"),
        ({"breaks": "Sturges"}, TypeError, "breaks is 'Sturges'"),
        ({"breaks": [0, np.inf]}, ValueError, "finite edges"),
        ({"breaks": [0, 1]}, ValueError, "widen it"),
        ({"plotName": 3}, TypeError, "plotName is 3"),
        ({"plotName": ""}, ValueError, "give a file name"),
        ({"testObj": {"PS_test": None}}, TypeError, "PS_test of a self-training"),
        ({"testObj": pd.DataFrame({"score": [np.nan]})}, ValueError, "no score"),
        ({"testObj": pd.DataFrame({"score": [1, np.inf]})}, ValueError, "infinite"),
        ({"testObj": pd.DataFrame({"sample": ["s1"]})}, ValueError, "holds 's1'"),
    ],
)
def test_bad_arguments_are_named(tested, arguments, error, message):
    with pytest.raises(error, match=message):
        plotTesting(**{"testObj": tested} | arguments)


def test_plot_training_needs_two_true_classes(fit, tested):
    with pytest.raises(TypeError, match="use plotTesting"):
        plotTraining(tested)
    with pytest.raises(ValueError, match="true classes 'low'"):
        plotTraining({"LPS_train": fit.LPS_train[:20]})
