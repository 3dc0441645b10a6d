"""`PPCClassifier`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

import ppc_py
from omiclass import AutoClassifier, PPCClassifier, load_model, save_model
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
    classifier = PPCClassifier(preprocess=False, calibrate=False, metric=metric, **parms).fit(X, Y)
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
    with pytest.warns(UserWarning, match="interpolated"):
        assert PPCClassifier().fit(gappy, Y).score(NEW, TRUTH) > 0.9
    assert PPCClassifier(preprocess=False).fit(gappy, Y).score(NEW, TRUTH) > 0.9


def test_in_a_peak_table_a_gap_is_an_absent_peak_and_a_tie_goes_to_the_first_class():
    table = pd.DataFrame([[5, np.nan, 1]] * 3 + [[np.nan, 5, 1]] * 3, columns=[1500, 2500, 3500])
    classifier = PPCClassifier().fit(table, list("bbbaaa"))
    assert_allclose(classifier.peaks_["mz"], [1500, 2500])
    assert classifier.predict(table).tolist() == list("bbbaaa")
    with pytest.warns(UserWarning, match="foreign"):
        assert classifier.predict([[0, 0, 1]] * 5).tolist() == ["a"] * 5


@pytest.mark.filterwarnings("ignore:.*blank")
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
        PPCClassifier(preprocess=False).fit(X.loc[:, 1700:1900], Y)


def test_new_labels_count_even_if_training_had_the_mz_argument():
    classifier = PPCClassifier(mz=X.columns, threshold=0.2).fit(X.to_numpy(), Y)
    assert classifier.score(NEW.iloc[:, ::-1], TRUTH) > 0.9


@pytest.mark.parametrize("preprocess", [True, False])
def test_new_spectra_may_be_on_another_grid(preprocess):
    classifier = PPCClassifier(preprocess=preprocess).fit(X, Y)
    assert classifier.score(*planted_spectra(60, points=9000, seed=2)) > 0.9


def test_halving_and_drift_change_no_call(fitted):
    changed = (NEW / 2).set_axis(NEW.columns * 1.003, axis=1)
    assert_allclose(fitted.predict_proba(NEW / 2), fitted.predict_proba(NEW), atol=1e-6)
    assert (fitted.predict(changed) == fitted.predict(NEW)).mean() > 0.95


def test_clear_spectra_get_sure_calls_that_are_right(fitted):
    sure = fitted.predict_proba(NEW).max(axis=1) > 0.9
    assert sure.mean() > 0.5
    assert fitted.score(NEW[sure], TRUTH[sure]) > 0.95


def test_replicates_under_random_labels_give_no_sure_call():
    rng, groups = np.random.default_rng(0), np.arange(48) // 3
    own = rng.lognormal(size=(24, 200))
    table = pd.DataFrame(own[groups] * rng.normal(1, 0.01, (48, 200)), columns=PEAK_MZ[:200])
    new = pd.DataFrame(own[16:], columns=table.columns)
    classifier = PPCClassifier().fit(table, groups % 2, groups)
    assert classifier.predict_proba(new).max() < 0.9
    assert (
        classifier.cv_accuracy_ < 0.8 < PPCClassifier().fit(table, groups % 2, False).cv_accuracy_
    )


def test_blanks_and_foreign_spectra_get_no_class(fitted):
    new = NEW[:5].copy()
    new.iloc[0], new.iloc[1] = 0, np.random.default_rng(0).poisson(20, new.shape[1])
    new.iloc[2], new.iloc[3] = np.nan, new.iloc[3, ::-1].to_numpy()
    with pytest.warns(UserWarning, match="should get no call"):
        calls = fitted.calls(new)
    assert calls["class"].tolist() == ["UNCLASS"] * 4 + [TRUTH.iloc[4]]
    assert calls["note"][:3].str.startswith("blank:").all()
    assert calls["note"][3:].tolist() == ["resembles no class; plainly foreign", ""]
    assert (calls["prob_c0"][:4] == 0.5).all()


@pytest.mark.parametrize("kind", [PPCClassifier, AutoClassifier])
def test_a_table_that_lacks_columns_is_not_taken_to_lack_peaks(kind, tmp_path):
    classifier, (new, truth) = kind().fit(*peak_table(0, PEAK_MZ)), peak_table(1, PEAK_MZ)
    shifted = new.set_axis(PEAK_MZ * 1.0005, axis=1)
    for part in (new.iloc[:, :200], new.iloc[:, ::2], shifted.iloc[:, :200]):
        with pytest.raises(ValueError, match="lacks 200 of the model's 400 columns"):
            classifier.predict(part)
    with pytest.warns(UserWarning, match="lacks 1 of"):
        assert classifier.score(new.iloc[:, :-1], truth) > 0.9
    peaks = new.iloc[0]
    peaks[peaks > 0].to_csv(
        tmp_path / "list.csv", header=False
    )  # A list leaves out what it does not have.
    assert classifier.predict(tmp_path) == classifier.predict(new[:1])


def test_a_table_must_have_every_discriminating_peak():
    classifier = PPCClassifier().fit(*peak_table(0, PEAK_MZ))
    with pytest.raises(ValueError, match="lacks 1 of"):
        classifier.predict(peak_table(1, PEAK_MZ)[0].iloc[:, 1:])


def test_lists_that_are_mostly_noise_are_not_foreign():
    rng, labels = np.random.default_rng(0), np.arange(50) % 2
    heights = (rng.random((50, 400)) < 0.08) * 1.0
    heights[:, :4] = labels[:, None] == [0, 0, 1, 1]
    table = pd.DataFrame(heights, columns=PEAK_MZ)
    calls = PPCClassifier().fit(table[:10], labels[:10]).calls(table[10:])
    assert (calls["class"] == labels[10:]).all()


@pytest.mark.parametrize("table", [False, True])
def test_a_blank_training_spectrum_is_named_and_left_out(table):
    spectra, labels = peak_table(0, PEAK_MZ) if table else (X.copy(), Y)
    spectra.iloc[7] = 0
    with pytest.warns(UserWarning, match="out of training: '?s?7"):
        classifier = PPCClassifier().fit(spectra, labels)
    assert classifier.model_.split_fit.n_class.tolist() == [20, 19]
    assert classifier.cv_accuracy_ > 0.9


@pytest.mark.parametrize("options", [{}, {"calibrate": False}, {"metric": "binomial"}])
def test_the_peaks_explain_the_whole_score(options):
    classifier = PPCClassifier(**options).fit(*planted_spectra(45, classes=3))
    new = planted_spectra(9, classes=3, seed=1)[0]
    parts, scores = classifier.explain(new), np.sort(classifier.class_scores(new), axis=1)
    assert_array_equal(parts.columns, classifier.peaks_["mz"])
    assert_allclose(parts.sum(axis=1), scores[:, -1] - scores[:, -2], atol=1e-12)
    strongest = parts.idxmax(axis=1).to_numpy()
    assert (np.abs(strongest[:, None] / MARKERS - 1).min(axis=1) < 3e-3).all()
    top = X.columns[classifier.feature_importances_.argmax()]
    assert np.abs(top / np.array(MARKERS) - 1).min() < 3e-3


def in_batches(seed):
    """Six batches, of which only the last holds the markers."""
    parts = {f"b{i}": planted_spectra(20, 1500, effect=i // 5, seed=seed + i)[0] for i in range(6)}
    return pd.concat(parts, axis=1), Y[:20]


def test_many_batches_keep_their_true_mz():
    classifier, (new, truth) = PPCClassifier().fit(*in_batches(0)), in_batches(10)
    assert set(classifier.peaks_["batch"][:6]) == {"b5"}
    assert_allclose(np.sort(classifier.peaks_["mz"][:6]), MARKERS, rtol=3e-3)
    assert classifier.score(new.iloc[:, ::-1], truth) > 0.9
    assert len(classifier.plot_peaks(new, truth).axes) == 6
    with pytest.raises(ValueError, match=r"batches \['b5'\], but"):
        classifier.predict(new[["b5"]])


@pytest.mark.parametrize("kind", ["raw", "as given", "batches", "table"])
def test_a_saved_model_calls_alike_and_holds_no_spectrum(kind, tmp_path):
    spectra, labels = {"batches": in_batches(0), "table": peak_table(0, PEAK_MZ)}.get(kind, (X, Y))
    classifier = PPCClassifier(preprocess=kind != "as given").fit(spectra, labels)
    save_model(classifier, tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.calls(spectra), classifier.calls(spectra))
    pd.testing.assert_frame_equal(loaded.peaks_, classifier.peaks_)
    assert '"s1"' not in (tmp_path / "model.json").read_text()


def test_the_figure_marks_the_strongest_peaks(fitted):
    (ax,) = fitted.plot_peaks(X, Y, top=3).axes
    assert {text.get_text() for text in ax.texts} == {f"{mz:.1f}" for mz in fitted.peaks_["mz"][:3]}
    assert [label.get_text() for label in ax.get_yticklabels()] == ["c0", "c1"]


def test_each_of_many_classes_has_its_own_colour_among_the_mean_spectra(fitted):
    (ax,) = fitted.plot_peaks(X, np.arange(len(X)) % 9, top=0).axes
    assert len({line.get_color() for line in ax.lines}) == len(ax.lines) == 9
