"""Batches, and the other signs that an accuracy misleads."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from omiclass import AutoClassifier, LPSClassifier, evaluate
from omiclass.core.batches import associated_columns
from rbase_py.plumbing.messages import quietly
from tests.omiclass.cohorts import cohort

anndata = pytest.importorskip("anndata")


def study(counts, signal=0.0, heading="batch"):
    """`counts` holds each batch's number of samples of each class. Batches differ greatly."""
    cells = np.indices(np.shape(counts)).reshape(2, -1)
    batch, codes = np.repeat(cells, np.ravel(counts), axis=1)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(len(codes), 200))
    X[:, :60] += 2 * rng.normal(size=(len(counts), 60))[batch]
    X[:, 60:] += signal * (np.arange(140) % 7 == codes[:, None])
    obs = pd.DataFrame({"type": np.array(list("ABC"))[codes], heading: batch}).rename(str)
    return anndata.AnnData(X, obs)


def run(data, **options):
    return evaluate(data, "type", GaussianNB(), n_splits=5, **options)


@pytest.mark.parametrize("heading", ["batch", "Sequencing batch", "batch_id"])
def test_a_batch_that_passes_for_the_class_is_at_chance_within_batches(heading):
    result = run(study([[14, 2], [2, 14]], heading=heading))
    best = result.overall.iloc[0]
    assert (best["balanced_accuracy"], best["within_batches"]) == pytest.approx((0.875, 0.5))
    assert str(result).startswith("Within batches, GaussianNB has a balanced accuracy of 0.500")
    assert "not clearly above chance" in result.verdict()
    (finding,) = result.findings
    assert f"'A', 'B' go with the batch ({heading!r})" in finding
    assert result.plot().axes[0].lines[0].get_xdata() == pytest.approx([0.5])


def test_real_classes_hold_within_and_between_balanced_batches():
    data = study([[8, 8]] * 3, signal=3)
    result = run(data)
    assert result.findings == ()
    assert "is clearly above chance" in result.verdict()
    assert result.batches[["n", "classes"]].to_numpy().tolist() == [[16, 2]] * 3
    assert result.summary["within_batches"].min() > 0.9
    for batch, found in result.batches.loc["GaussianNB", "between_batches"].items():
        rest, own = data[data.obs["batch"] != int(batch)], data[data.obs["batch"] == int(batch)]
        assert found == GaussianNB().fit(rest.X, rest.obs["type"]).score(own.X, own.obs["type"])
    plain = run(data, batches=False)
    assert plain.batches is None
    assert plain.predictions.equals(result.predictions)


def test_methods_are_ranked_and_compared_within_batches():
    def seeing(genes):
        return make_pipeline(FunctionTransformer(lambda X: np.asarray(X)[:, genes]), GaussianNB())

    data = study([[90, 10], [10, 90]], signal=1.4)
    models = {"batch": seeing(slice(60)), "class": seeing([60, 61])}
    result = evaluate(data, "type", models, n_splits=5)
    within = result.overall["within_batches"]
    assert result.overall["balanced_accuracy"].idxmax() == "batch"
    assert within.index.tolist() == ["class", "batch"]
    assert result.verdict().startswith("Within batches, class has")
    assert result.comparison.difference == pytest.approx(within["class"] - within["batch"])
    assert "in balanced accuracy within batches (" in str(result.comparison)


@pytest.mark.parametrize(
    ("counts", "name"),
    [([[34, 6], [6, 34]], "within_batches"), ([[9, 0], [0, 9]], "balanced_accuracy")],
)
def test_sizes_are_compared_within_batches_where_there_is_such_a_figure(counts, name):
    data = study(counts, signal=1.5)
    with quietly():
        table = evaluate(data, "type", AutoClassifier(), top_n=[3, 10, 50], n_splits=5).sizes
    assert table["behind"].to_numpy() == pytest.approx(table[name].max() - table[name])


def test_a_patient_in_two_batches_never_trains_for_his_own_call():
    rng, patients = np.random.default_rng(0), np.arange(120) // 2
    X = 3 * rng.normal(size=(60, 30))[patients] + rng.normal(size=(120, 30))
    batches = (np.arange(120) + 1) // 2 % 4

    def between(groups):
        found = evaluate(X, patients // 4 % 2, GaussianNB(), groups, batches=batches, n_splits=5)
        return found.overall["between_batches"].item()

    assert between(patients) < 0.65 < between(False)


def test_chance_within_batches_counts_the_classes_that_share_them():
    result = run(study([[10, 4, 0], [4, 10, 0], [0, 0, 10]]))
    assert result.overall["within_batches_chance"].item() == pytest.approx(0.5)
    assert result.summary["within_batches"].isna().tolist() == [False, False, True]
    assert result.batches["between_batches"].isna().all()
    assert "Class(es) 'C' share no batch" in result.findings[-1]


def test_where_class_and_batch_coincide_the_data_cannot_answer():
    result = run(study([[6, 0], [6, 0], [0, 12]]))
    assert np.isnan(result.overall["within_batches"].item())
    assert str(result).startswith("Class and batch coincide, so these data cannot answer")


def test_batches_are_matched_by_name_and_may_have_gaps():
    data = study([[14, 2], [2, 14]], heading="day")
    batches = data.obs["day"].mask(np.arange(32) < 3)[::-1]
    assert run(data, batches=batches).batches["n"].to_dict() == {
        ("GaussianNB", 0): 13,
        ("GaussianNB", 1): 16,
        ("GaussianNB", "(none)"): 3,
    }
    with pytest.raises(ValueError, match="batches is 'week'; the sheet has 'type', 'day'"):
        run(data, batches="week")


def test_several_columns_of_batches_all_count_and_a_gap_is_a_level():
    data = study([[14, 2], [2, 14]], heading="seq_batch")
    data.obs.insert(1, "extraction_batch", np.arange(32) % 2)
    data.obs["seq_batch"] = data.obs["seq_batch"].map({0: "first"})
    assert run(data).overall["within_batches"].item() == pytest.approx(0.5)
    data.obs = data.obs.rename(columns={"seq_batch": "site"})
    (finding,) = run(data).findings  # And no label is doubted for following the site.
    assert finding.startswith("Column(s) 'site' go")


def test_other_columns_are_judged_by_their_values_with_the_option_for_each():
    data = study([[16, 2], [2, 16]], heading="x")
    data.obs["y"] = data.obs.groupby("type").cumcount() // 3 + 10 * (data.obs["type"] == "A")
    data.obs["sex"], data.obs["age"] = np.arange(36) % 2, np.arange(36.0)
    lines, sites = run(data).findings[:2]
    assert "column(s) 'y' has" in lines
    assert "--groups" in lines
    assert sites.startswith("Column(s) 'x' go")
    assert "--batches" in sites
    assert "'y'" not in "".join(run(data, groups="y").findings)


@pytest.mark.parametrize(("n", "n_classes", "times"), [(24, 2, 1), (100, 6, 1), (20, 2, 4)])
def test_ten_unrelated_columns_seldom_get_a_finding(n, n_classes, times):
    """Levels are uneven and some are rare. Each patient has `times` samples."""
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(n), times)

    def draw(levels):
        return rng.choice(levels, n, p=rng.dirichlet(np.ones(levels)))[patients]

    def has_finding():
        sheet = pd.DataFrame(dict(enumerate(map(draw, [2, 2, 2, 3, 4, 5, 8, 12, 40, n]))))
        return bool(associated_columns(sheet, draw(n_classes), patients))

    assert np.mean([has_finding() for _ in range(80)]) <= 0.05


def test_swapped_labels_are_named_and_right_ones_are_not():
    X, y = cohort((12, 12, 12))
    with quietly():
        assert evaluate(X, y, LPSClassifier(), n_splits=5).findings == ()
        y[["s0", "s12"]] = ["B", "A"]
        (finding,) = evaluate(X, y, LPSClassifier(), n_splits=5).findings
    assert finding.startswith("2 label(s) are doubtful")
    assert "'s0' (labelled B, called A)" in finding
    assert "'s12' (labelled A, called B)" in finding


def test_the_errors_of_a_weak_model_cast_no_doubt_on_labels():
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    results = [
        evaluate(rng.normal(size=(100, 3)) + y[:, None], y, GaussianNB(), n_splits=5)
        for _ in range(8)
    ]
    assert all(result.overall["called_accuracy"].item() > 0.8 for result in results)
    assert sum(bool(result.findings) for result in results) <= 2


def test_the_errors_of_an_overconfident_model_cast_no_doubt_on_labels():
    """Naive Bayes takes 50 copies of a gene for as many witnesses."""
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = (rng.normal(size=(120, 1)) + 2 * y[:, None]).repeat(50, axis=1)
    result = evaluate(X + rng.normal(0, 0.1, X.shape), y, GaussianNB(), False, n_splits=5)
    assert result.overall["called"].item() > 0.9 > result.overall["called_accuracy"].item()
    assert "doubtful" not in "".join(result.findings)


def test_genes_that_were_chosen_beforehand_are_suspected():
    X, y = np.random.default_rng(0).normal(size=(30, 4000)), np.arange(30) % 2
    best = np.argsort(ttest_ind(X[y == 0], X[y == 1]).pvalue)[:260]
    chosen, every = (evaluate(x, y, GaussianNB(), n_splits=5) for x in (X[:, best], X))
    assert "the accuracy is void" in chosen.findings[-1]
    assert "void" not in "".join(every.findings)
