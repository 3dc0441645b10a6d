"""`ppc_train` and its model, on spectra whose truth is known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import ppc_py
from ppc_py import ppc_train
from ppc_py._workflow.train import by_error
from scripts.benchmark.workloads.spectra import MARKERS, planted_spectra

X, Y = planted_spectra(60)
NEW, TRUTH = planted_spectra(200, seed=1)


def as_data(spectra, labels=None):
    return {"xtr": spectra.T, "mz": spectra.columns, "ytr": labels}


def in_two_batches(count, seed):
    """Batch "z" holds the markers and "a" only noise. Patients come in opposite orders."""
    signal, labels = planted_spectra(count, seed=seed)
    noise, _ = planted_spectra(count, effect=0, seed=seed + 100)
    both = pd.concat([signal, noise[::-1]])
    return {
        "xtr": both.to_numpy().T,
        "mz": both.columns,
        "ytr": labels[both.index].tolist(),
        "patient_labels": both.index.tolist(),
        "batch_labels": ["z"] * count + ["a"] * count,
    }


def as_peak_lists(data):
    peaklist = ppc_py.ppc_make_peaklist(data, {})
    return {k: v for k, v in data.items() if k not in ("xtr", "mz")} | {"peaklist": peaklist}


def assert_markers_come_first(peaks):
    """Two neighbouring sites may share a marker, so the leaders can be more than six."""
    near = np.abs(peaks["mz"].to_numpy()[:, None] / MARKERS - 1) < 3e-3
    leaders = np.cumprod(near.any(axis=1)).astype(bool)
    assert near[leaders].any(axis=0).all()


@pytest.fixture(scope="module")
def model():
    return ppc_train(as_data(X, Y))


@pytest.mark.parametrize(("classes", "seed"), [(2, 0), (2, 3), (3, 4)])
def test_the_defaults_find_planted_peaks_and_classify_new_spectra(classes, seed):
    trained = ppc_train(as_data(*planted_spectra(30 * classes, classes=classes, seed=seed)))
    assert_markers_come_first(trained.peaks)
    assert len(trained.peaks) < 0.2 * len(trained.centroid_fit.cent)
    new, truth = planted_spectra(200, classes=classes, seed=99)
    assert (trained.predict(as_data(new)) == truth).mean() > 0.9


def test_noise_is_classified_at_chance():
    trained = ppc_train(as_data(*planted_spectra(60, effect=0)))
    new, truth = planted_spectra(600, effect=0, seed=1)
    assert (trained.predict(as_data(new)) == truth).mean() == pytest.approx(0.5, abs=0.06)


@pytest.mark.filterwarnings("ignore:.*PPC-3")
def test_it_equals_the_steps_run_on_one_stream():
    trained = ppc_train(as_data(X, Y), {"nsplits": 4}, preprocess=False, seed=7)
    data, parms, stream = as_data(X, Y), {"nsplits": 4}, ppc_py.RandomStream(7)
    data["peaklist"] = ppc_py.ppc_make_peaklist(data, parms)
    sites = ppc_py.ppc_make_centroid_list(data, parms)
    found = ppc_py.ppc_predict_peaks(sites, data, seed=stream)
    splits = ppc_py.ppc_find_splits(sites, found, data, parms, seed=stream)
    spectra = np.log(X.columns), data["peaklist"]
    fit = ppc_py.ppc_predict(sites, splits, *spectra, metric="euclidean", seed=stream)
    assert_array_equal(trained.cv.yhat, ppc_py.ppc_cv(fit, data, parms, seed=stream).yhat)
    at = fit.threshold.tolist().index(trained.threshold)
    assert_array_equal(trained.peaks.index, fit.sites[at])
    assert_array_equal(trained.peaks[["share_c0", "share_c1"]], splits.prhat[fit.sites[at]])
    assert trained.cv_error == trained.cv.err[at]


def test_among_equal_errors_the_middle_threshold_is_taken():
    peaklist = [[[7, 1]]] * 3 + [[[8, 1]]] * 3
    trained = ppc_train({"peaklist": peaklist, "ytr": [5, 5, 5, 2, 2, 2]})
    assert trained.threshold == pytest.approx(0.5 * 14 / 29)
    assert trained.predict({"peaklist": [[[7, 2]], [[8, 2]], []]}).tolist() == [5, 2, 2]


@pytest.mark.parametrize(("se", "chosen"), [(0, 1), (0.05, 2)])
def test_thresholds_within_a_standard_error_or_one_spectrum_count_as_equal(se, chosen):
    errors = np.array([0.1, 0.11, 0.14, 0.14, 0.14, 0.3, 0.0])
    assert by_error(errors, np.full(7, se), np.arange(7) < 6, 100) == chosen


@pytest.mark.filterwarnings("ignore:1 of the spectra get no class")
def test_a_call_never_depends_on_the_rest_of_the_batch(model):
    new = NEW[:12].copy()
    new.iloc[3] = 1.0  # No peak at all.
    new.iloc[4, :30] = np.nan
    alone = pd.concat([model.predict_proba(as_data(new.loc[[name]])) for name in new.index])
    assert_frame_equal(model.predict_proba(as_data(new)), alone, check_exact=True)
    assert_allclose(alone.sum(axis=1), 1)


@pytest.mark.parametrize("form", [dict, as_peak_lists])
def test_batches_need_no_limits_and_peaks_have_their_true_mz(form):
    trained = ppc_train(form(in_two_batches(60, 0)))
    assert_markers_come_first(trained.peaks)
    assert set(trained.peaks["batch"][:6]) == {"z"}
    new = in_two_batches(40, 1)
    calls = trained.predict(form(new))
    truth = pd.Series(new["ytr"][:40], index=new["patient_labels"][:40])
    assert (calls == truth[calls.index]).mean() > 0.9
    with pytest.raises(ValueError, match=r"batches \[\], but .* \['a', 'z'\]"):
        trained.predict(as_data(NEW) if form is dict else {"peaklist": [[]]})


def test_new_batches_follow_the_training_order():
    data, new = in_two_batches(30, 0), in_two_batches(20, 1)
    plain = ppc_train(data).predict(new)
    data["batch_labels"] = pd.Categorical(data["batch_labels"], ["z", "a"])
    trained = ppc_train(data)
    assert trained.peaks["batch"].iloc[0] == "z"
    assert (trained.predict(new)[plain.index] == plain).mean() > 0.8


def test_new_spectra_may_be_on_another_grid(model):
    finer = np.linspace(990, 10_010, 15_000)[::-1]
    xtr = np.column_stack([np.interp(finer, NEW.columns, row) for row in NEW.to_numpy()[:40]])
    assert (model.predict({"mz": finer, "xtr": xtr}).to_numpy() == TRUTH[:40]).mean() > 0.9


def test_row_labels_serve_as_the_grid(model):
    assert_frame_equal(model.predict_proba({"xtr": X.T[::-1]}), model.predict_proba(as_data(X)))


@pytest.mark.parametrize("kind", [int, str])
def test_whole_and_text_row_labels_are_not_taken_for_the_training_grid(kind):
    whole = np.arange(1000, 5000)
    trained = ppc_train({"xtr": X.T, "mz": whole, "ytr": Y}, threshold=0.2)
    shifted = pd.DataFrame(np.roll(X.T, -40, axis=0), (whole + 40).astype(kind), X.index)
    assert (trained.predict({"xtr": shifted}) == Y).mean() > 0.9


@pytest.mark.parametrize("start", [0, 1, 500])
def test_row_numbers_are_not_taken_for_a_grid(model, start):
    numbered = X.T.set_axis(np.arange(4000) + start)
    assert_frame_equal(model.predict_proba({"xtr": numbered}), model.predict_proba(as_data(X)))


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_named_peak_lists_meet_their_labels_by_name(form):
    peaklist = form({"p": [[7, 1]], "q": [[7, 2]], "r": [[8, 1]], "s": [[8, 2]]})
    labels = pd.Series({"s": "b", "r": "b", "q": "a", "p": "a"})
    trained = ppc_train({"peaklist": peaklist, "ytr": labels})
    assert trained.predict({"peaklist": peaklist}).to_dict() == labels.to_dict()


def test_a_gap_does_not_reorder_the_labels_of_unnamed_spectra():
    xtr = X.to_numpy().T.copy()
    xtr[0, 0] = np.nan
    labels = Y.set_axis(np.arange(60)[::-1])  # As a shuffled split leaves them.
    trained = ppc_train({"xtr": xtr, "mz": X.columns, "ytr": labels}, threshold=0.2)
    assert list(trained.data["ytr"]) == Y.tolist()


@pytest.mark.parametrize(
    "grid",
    [{"mz": X.columns.to_numpy().round(-1)}, {"logmz": np.log10(X.columns)}],
    ids=["repeated m/z", "another logarithm"],
)
def test_an_odd_training_grid_hides_no_peak_of_new_spectra(grid):
    trained = ppc_train(as_data(X, Y) | grid, {"span": 31}, threshold=0.2)
    assert (trained.predict(as_data(NEW)) == TRUTH).mean() > 0.9


def test_scattered_gaps_hide_no_peaks(model):
    gappy = X.mask(np.random.default_rng(0).random(X.shape) < 0.02)
    with pytest.warns(UserWarning, match="in 60 spectra .* interpolated"):
        assert_markers_come_first(ppc_train(as_data(gappy, Y)).peaks)
    with pytest.warns(UserWarning, match="interpolated"):
        assert (model.predict(as_data(gappy)) == Y).mean() > 0.9


def test_a_spectrum_that_misses_a_peak_of_the_model_is_refused(model):
    with pytest.raises(ValueError, match="'s0' has no values around"):
        model.predict(as_data(NEW.loc[:, :5000]))
    holed = NEW[:3].copy()
    holed.loc["s2", 4300:4500] = np.nan
    with pytest.raises(ValueError, match=r"'s2' has no values around . .*m/z 4[34]"):
        model.predict(as_data(holed))


def test_a_spectrum_need_only_cover_the_peaks_of_its_own_batch():
    trained = ppc_train(in_two_batches(60, 0), preprocess=False, threshold=0.3)
    new = in_two_batches(4, 1)
    new["xtr"] = new["xtr"].copy()
    new["xtr"][3000:, 4:] = np.nan
    assert len(trained.predict(new)) == 4
    new["xtr"][3000:, 2] = np.nan
    with pytest.raises(ValueError, match="'s2' has no values"):
        trained.predict(new)


def test_points_at_or_below_zero_are_left_out():
    shifted = X.set_axis(X.columns - X.columns[5], axis=1)
    trained = ppc_train(as_data(shifted, Y))
    assert trained.data["mz"][0] == shifted.columns[6]
    assert (trained.predict(as_data(shifted)) == Y).mean() > 0.9


def test_from_folders_to_calls_with_a_pickled_model(tmp_path):
    for folder, spectra in ((tmp_path / "train", X[:20]), (tmp_path / "new", NEW[:4])):
        for name, row in spectra.iterrows():
            parent = folder / Y[name] if len(spectra) == 20 else folder
            parent.mkdir(parents=True, exist_ok=True)
            row.to_csv(parent / f"{name}.csv", sep=";", decimal=",")
    trained = pickle.loads(pickle.dumps(ppc_train(ppc_py.ppc_load(tmp_path / "train"))))
    assert trained.predict(tmp_path / "new").to_dict() == TRUTH[:4].to_dict()


def test_a_given_threshold_skips_the_cross_validation():
    trained = ppc_train(as_data(X[:3], Y[:3]), threshold=0.1)
    assert (trained.cv, trained.threshold) == (None, 0.1)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (as_data(X, Y), {"preprocess": {"snip": 1}}, "any of 'smoothing'"),
        ({"mz": [1, 2]}, {}, "neither 'xtr' nor 'peaklist'"),
        (as_data(X.iloc[:, :150], Y), {"preprocess": False}, "No spectrum has a peak"),
        (as_data(X, Y), {"threshold": 0.6}, "lower the threshold"),
        ({"peaklist": [[[7, 1]]] * 4, "ytr": list("aabb")}, {}, "No peak differs"),
        ({"peaklist": [[[150, 1]], [[300, 1]]] * 2, "ytr": list("abab")}, {}, "cannot be a log"),
        ({"peaklist": [[], []], "ytr": list("ab")}, {}, "no peak at all"),
        (as_data(X, Y) | {"batch.labels": [1, 2] * 30}, {}, "call it 'batch_labels'"),
        ({"xtr": X, "mz": X.columns, "ytr": Y}, {}, "transposed"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(ValueError, match=message):
        ppc_train(data, **options)
