"""Cuts, prediction, cross-validation, false discovery rates and the summary."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from ppc_py import RandomStream, ppc_cv, ppc_fdr, ppc_peak_summary, ppc_predict, ppc_predict1
from ppc_py._cv import balanced_folds
from ppc_py._match import match_fit
from ppc_py._predict import classify
from ppc_py._ties import NO_DRAWS
from rbase_py.semantics.factor import Factor
from tests.ppc_py.steps import TOY, TOY_PARMS, study, train

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")

seeds = st.integers(0, 1000)
sizes = st.lists(st.integers(2, 6), min_size=2, max_size=5)
metrics = st.sampled_from(["binomial", "euclidean", "absolute"])
summaries = st.sampled_from(["mean", "median"])


def test_ppc_3_probabilities_sum_to_one():
    call = (*train().model, TOY["peaklist"][:1], 2, None, "euclidean")
    assert_allclose(ppc_predict(*call).prob[0].T, [[0.6608, 0.3392], [0.5, 0.5]], atol=5e-5)
    as_r = ppc_predict(*call, r_quirks=True)
    assert_allclose(as_r.prob[0].T, [[0.6608, 0.3033], [0.5593, 0.5]], atol=5e-5)
    assert_allclose(ppc_cv(as_r, TOY, TOY_PARMS).prob.sum(axis=1), 1)


@pytest.mark.filterwarnings("ignore:pi0 is 0")
def test_ppc_7_every_class_counts_in_the_fdr():
    data = {"logmz": [7], "peaklist": [[]] * 4 + [[[7, 1]]] * 2, "ytr": list("aabbcc")}
    fit = train(data)
    assert fit.splits.prhat.tolist() == [[0, 0, 1]]
    call = (data, fit.sites, fit.found, fit.splits, {"threshold": [0.5]}, TOY_PARMS)
    assert ppc_fdr(*call).results[0, 1] == 1
    assert ppc_fdr(*call, r_quirks=True).results[0, 1] == 0


def test_ppc_8_rounding_does_not_keep_a_site():
    sites = {"cent": [[7, 0, 7, 7]], "peak_gap": 0.1}
    splits = {"prhat": [[0.6, 0.8]], "n_class": [5, 5], "cutpoints": [[0]], "cuthat": [0]}
    assert ppc_predict1(sites, splits, [7], [[[7, 1]]], 0.1).numsites == 0
    assert ppc_predict1(sites, splits, [7], [[[7, 1]]], 0.0999).numsites == 1


@pytest.mark.parametrize("count", [1, 2, 5, 40])
def test_ppc_10_any_number_of_thresholds(count):
    fit = ppc_predict(*train().model, TOY["peaklist"], threshold=np.linspace(0, 0.4, count))
    assert fit.yhat.shape == ppc_cv(fit, TOY, TOY_PARMS).yhat.shape == (4, count)


def test_ppc_14_folds_may_have_one_site_or_none():
    data = {"logmz": [7], "peaklist": [[[7, 1]], [], [], []], "ytr": list("aabb")}
    fit = ppc_predict(*train(data).model, data["peaklist"], 2)
    assert fit.yhat[:, 0].tolist() == [0, 1, 1, 1]
    assert ppc_cv(fit, data, {}).prob[0, :, 0].tolist() == [0.5, 0.5]


def test_ppc_15_plain_labels_unused_levels_no_names_and_no_cuts():
    data = TOY | {"ytr": pd.Categorical(TOY["ytr"], ["z", "b", "a"])}
    fit = train(data, {"peak_gap": 0.1, "nsplits": 0})
    assert fit.splits.n_class.to_dict() == {"b": 2, "a": 2}
    assert fit.splits.cutpoints.tolist() == [[0], [0], [0]]
    predicted = ppc_predict(*fit.model, TOY["peaklist"], 1)
    assert predicted.yhat.ravel().tolist() == [1, 1, 0, 0]
    assert list(ppc_cv(predicted, data, {}).y.categories) == ["b", "a"]
    assert list(ppc_cv(predicted, TOY, {}).y) == TOY["ytr"]
    table = ppc_peak_summary(fit.sites, fit.found, data, {}, fit.splits)
    assert list(table.columns[-4:]) == [0, 1, 2, 3]


def test_ppc_22_confusion_tables_hold_every_class():
    # Held out, each spectrum of a finds none of the other's sites, and so looks like b.
    data = TOY | {"peaklist": [[[7, 1]], [[9, 1]], [], []]}
    fit = ppc_cv({"threshold": [0], "numsites": [2]}, data, {"nsplits": 0})
    assert fit.confusion[0].to_dict("index") == {"a": {"a": 0, "b": 2}, "b": {"a": 0, "b": 2}}


def test_ppc_24_nonsense_is_refused():
    with pytest.raises(ValueError, match="only the class 'a'"):
        train(TOY | {"ytr": list("aaaa")})
    with pytest.raises(ValueError, match="only one spectrum of class 'b'"):
        ppc_cv({"threshold": 0, "numsites": 1}, TOY | {"ytr": list("aaab")}, {})
    with pytest.raises(ValueError, match=r"threshold holds -0\.1"):
        ppc_predict(*train().model, TOY["peaklist"], threshold=[0, -0.1])
    with pytest.raises(ValueError, match=r"threshold is -0\.1"):
        ppc_predict1(*train().model, TOY["peaklist"], -0.1)
    with pytest.raises(ValueError, match=r"peaklist_te\[1\] has 1 missing"):
        ppc_predict(*train().model, [[[7, 1]], [[7, np.nan]]])


def test_a_site_without_positive_heights_has_only_the_cut_zero():
    splits = train(TOY | {"peaklist": [[[7, 0]], [[7, -1]], [[9, 1]], [[9, 1]]]}).splits
    assert_array_equal(splits.cutpoints[0], [0, np.nan])
    assert_array_equal(splits.pr[0], [[0, 0], [np.nan, np.nan]])
    assert (splits.cuthat[0], splits.prclose[0].any()) == (0, False)


def test_a_zero_pi0_gives_a_warning():
    fit = train()
    with pytest.warns(UserWarning, match="pi0 is 0"):
        ppc_fdr(TOY, fit.sites, fit.found, fit.splits, {"threshold": 0}, TOY_PARMS)


def test_the_folds_of_r_for_seed_one():
    stream = RandomStream(1)
    folds = balanced_folds(Factor(np.array([0, 0, 0, 1, 1, 1, 1]), pd.Index([0, 1])), stream)
    assert [fold.tolist() for fold in folds] == [[2, 3], [1, 6, 5], [0, 4]]
    assert stream.uniforms(1) == RandomStream(1).uniforms(20)[-1]


@given(seeds, st.lists(st.integers(2, 30), min_size=2, max_size=4))
def test_folds_hold_each_spectrum_once_and_balance_each_class(seed, sizes):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    folds = balanced_folds(Factor(codes, pd.RangeIndex(len(sizes))), RandomStream(seed))
    assert len(folds) == min(*sizes, 10)
    assert sorted(np.concatenate(folds)) == list(range(len(codes)))
    assert np.ptp([np.bincount(codes[fold]) for fold in folds], axis=0).max() <= 1


@given(seeds, sizes, metrics, summaries)
def test_the_class_is_the_most_probable_and_sites_only_drop_out(seed, sizes, metric, summ):
    data = study(seed, sizes)
    fit = ppc_predict(*train(data, {}).model, data["peaklist"], 6, None, metric, summ)
    assert_allclose(fit.prob.sum(axis=1), 1)
    assert_array_equal(np.take_along_axis(fit.prob, fit.yhat[:, None], 1)[:, 0], fit.prob.max(1))
    assert all(set(fit.sites[t + 1]) <= set(fit.sites[t]) for t in range(5))
    assert fit.numsites[-1] == 0


def classify_alike(model, peaklist, *rule):
    sites, splits, logmz = model
    return classify(splits, match_fit(sites, logmz, peaklist, NO_DRAWS), *rule, NO_DRAWS)


@given(seeds, sizes, metrics, summaries)
def test_without_a_stream_a_spectrum_is_classified_as_it_is_alone(seed, sizes, metric, summ):
    data = study(seed, sizes)
    model, rule = train(data, {}).model, (4, metric, summ)
    together = classify_alike(model, data["peaklist"], *rule)
    alone = classify_alike(model, data["peaklist"][-1:], *rule)
    assert_array_equal(together.yhat[-1:], alone.yhat)
    assert_array_equal(together.prob[-1:], alone.prob)


@given(seeds, sizes)
def test_the_unit_of_height_does_not_matter(seed, sizes):
    data = study(seed, sizes)
    scaled = data | {"peaklist": [peaks * (1, 1e-9) for peaks in data["peaklist"]]}
    grid = {"threshold": [0, 0.2], "numsites": [0, 0]}
    assert_array_equal(ppc_cv(grid, data, {}).prob, ppc_cv(grid, scaled, {}).prob)


def test_a_held_out_label_does_not_reach_its_own_prediction():
    rng = np.random.default_rng(0)
    peaklist = [np.c_[np.linspace(7, 9, 200), rng.random(200)] for _ in range(100)]
    data = {"logmz": peaklist[0][:, 0], "peaklist": peaklist, "ytr": [0, 1] * 50}
    fit = ppc_predict(*train(data, {}).model, peaklist, 1, metric="euclidean")
    assert (fit.yhat[:, 0] != data["ytr"]).mean() < 0.1
    assert ppc_cv(fit, data, {}).err[0] > 0.35


def test_many_thresholds_and_spectra_equal_a_few_at_a_time():
    data = study(sizes=(3, 3), n_sites=300)
    model, thresholds = train(data, {}).model, np.linspace(0, 0.5, 500)
    many = classify_alike(model, data["peaklist"] * 150, thresholds, "absolute", "mean")
    few = classify_alike(model, data["peaklist"], thresholds[[0, 480]], "absolute", "mean")
    assert_array_equal(many.sites[480], few.sites[1])
    assert_allclose(many.prob[-6:, :, [0, 480]], few.prob, rtol=1e-14)


def test_a_seed_repeats_and_a_stream_moves_on():
    data, stream = study(), RandomStream(4)
    grid = {"threshold": [0], "numsites": [0]}
    runs = [ppc_cv(grid, data, {}, seed=seed).folds for seed in (4, stream, stream, None, None)]
    same, shared, later, unseeded, again = (np.concatenate(folds).tolist() for folds in runs)
    assert same == shared != later
    assert unseeded == again


def test_results_work_after_pickling_and_as_plain_mappings():
    sites, splits, logmz = train().model
    expected = ppc_predict(sites, splits, logmz, TOY["peaklist"]).prob
    for convert in (dict, lambda fit: pickle.loads(pickle.dumps(fit))):
        fit = ppc_predict(convert(sites), convert(splits), logmz, TOY["peaklist"])
        assert_array_equal(fit["prob"], expected)
