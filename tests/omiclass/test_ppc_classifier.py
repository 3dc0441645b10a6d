"""`PPCClassifier`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

import ppc_py
from omiclass import PPCClassifier
from scripts.benchmark.workloads.spectra import MARKERS, planted_spectra

X, Y = planted_spectra(40)
NEW, TRUTH = planted_spectra(60, seed=1)


@pytest.fixture(scope="module")
def fitted():
    return PPCClassifier().fit(X, Y)


@parametrize_with_checks([PPCClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_finds_the_planted_peaks(fitted):
    assert_allclose(np.sort(fitted.peaks_["mz"][:6]), MARKERS, rtol=2e-3)
    assert fitted.score(NEW, TRUTH) > 0.9


@pytest.mark.parametrize("metric", ["euclidean", "binomial"])
def test_it_gives_the_scores_of_the_r_named_functions(metric):
    parms = {"span": 101, "stn": 1.1, "peak_gap": 0.004, "nsplits": 5, "mz_min": 1500}
    classifier = PPCClassifier(metric=metric, **parms).fit(X, Y)
    data = ppc_py.ppc_subset_and_reshape({"xtr": X.T, "mz": X.columns, "ytr": Y}, parms)
    data["peaklist"] = ppc_py.ppc_make_peaklist(data, parms)
    sites = ppc_py.ppc_make_centroid_list(data, parms)
    splits = ppc_py.ppc_find_splits(sites, ppc_py.ppc_predict_peaks(sites, data), data, parms)
    new = ppc_py.ppc_subset_and_reshape({"xtr": NEW.T, "mz": NEW.columns}, parms)
    peaks = ppc_py.ppc_make_peaklist(new, parms)
    fit = ppc_py.ppc_predict1(sites, splits, data["logmz"], peaks, classifier.threshold_, metric)
    assert_array_equal(classifier.predict_proba(NEW), fit.prob)


def test_mz_comes_from_the_argument_or_from_labels_as_text(fitted):
    by_argument = PPCClassifier(mz=X.columns.to_numpy()).fit(X.to_numpy(), Y)
    by_text = PPCClassifier().fit(X.rename(columns=str), Y)
    for other in (by_argument, by_text):
        pd.testing.assert_frame_equal(other.peaks_, fitted.peaks_)
    with pytest.raises(ValueError, match="mz has 2 values, but X has 4000 columns"):
        PPCClassifier(mz=[1, 2]).fit(X, Y)
    with pytest.raises(ValueError, match="'age' among its m/z"):
        PPCClassifier().fit(X.assign(age=50.0), Y)


def test_a_call_depends_on_neither_the_batch_nor_the_column_order(fitted):
    alone = np.vstack([fitted.predict_proba(NEW.iloc[[i], ::-1]) for i in range(8)])
    assert_array_equal(alone, fitted.predict_proba(NEW)[:8])


def test_gaps_hide_no_peaks():
    gappy = X.mask(np.random.default_rng(0).random(X.shape) < 0.02)
    assert PPCClassifier().fit(gappy, Y).score(NEW, TRUTH) > 0.9


def test_in_a_peak_table_a_gap_is_an_absent_peak_and_a_tie_goes_to_the_first_class():
    table = pd.DataFrame([[5, np.nan, 1]] * 3 + [[np.nan, 5, 1]] * 3, columns=[1500, 2500, 3500])
    classifier = PPCClassifier().fit(table, list("bbbaaa"))
    assert_allclose(classifier.peaks_["mz"], [1500, 2500])
    assert classifier.predict(table).tolist() == list("bbbaaa")
    assert classifier.predict([[0, 0, 1]] * 5).tolist() == ["a"] * 5


def test_it_can_be_tuned():
    search = GridSearchCV(PPCClassifier(threshold=0.05), {"mz_max": [1700, 9000]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"mz_max": 9000}


def peak_table(seed, columns):
    """Classes that differ in the first column and the 300th."""
    rng, labels = np.random.default_rng(seed), np.arange(40) % 2
    heights = rng.lognormal(size=(40, 400)) * (rng.random((40, 400)) < 0.7)
    heights[:, 0], heights[:, 299] = labels, 1 - labels
    return pd.DataFrame(heights, columns=columns), labels


PEAK_MZ = 1000 * np.exp(np.random.default_rng(0).uniform(0.006, 0.02, 400).cumsum())


@pytest.mark.parametrize(
    ("columns", "mz"),
    [
        (PEAK_MZ, PEAK_MZ[[0, 299]]),
        (None, [1, 300]),
        ([str(i) for i in range(400)], [1, 300]),
        ([f"peak{i}" for i in range(400)], [1, 300]),
    ],
    ids=["m/z", "unnamed", "counted", "named"],
)
def test_a_wide_peak_table_is_not_taken_for_raw_spectra(columns, mz):
    classifier = PPCClassifier(threshold=0.4).fit(*peak_table(0, columns))
    assert_allclose(classifier.peaks_["mz"], mz)
    assert classifier.score(*peak_table(1, columns)) == 1


def test_raw_spectra_are_not_taken_for_a_peak_table():
    assert PPCClassifier(threshold=0.1).fit(X.to_numpy(), Y).model_.mz is not None
    with pytest.raises(ValueError, match="Lower 'span'"):
        PPCClassifier().fit(X.loc[:, 1700:1900], Y)


def test_new_labels_must_agree_with_the_mz_argument():
    classifier = PPCClassifier(mz=X.columns, threshold=0.2).fit(X.to_numpy(), Y)
    assert classifier.score(NEW, TRUTH) > 0.9
    with pytest.raises(ValueError, match="other m/z values than mz"):
        classifier.predict(NEW.iloc[:, ::-1])
