"""R's quirks, its locale and its old sampler: what `like_r` changes, and what is warned of."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ppc_py as ppc
from omiclass import PPCClassifier, RDifferenceWarning, like_r

RNG = np.random.default_rng(0)
LOGMZ = np.linspace(7, 9, 12)
HEIGHTS = RNG.random((18, 12)) + np.tile(np.eye(3, 12), (6, 1))
DATA = {"peaklist": [np.c_[LOGMZ, row] for row in HEIGHTS], "ytr": list("abc" * 6)}
BATCHES = {"batch_labels": list("xy" * 9), "patient_labels": np.arange(18) // 2, "ytr": None}
SITES = ppc.ppc_make_centroid_list(DATA, {})
FOUND = ppc.ppc_predict_peaks(SITES, DATA)
SPLITS = ppc.ppc_find_splits(SITES, FOUND, DATA, {})
FIT = {"threshold": [0.1, 0.3], "numsites": [9, 3]}
ONE = {"threshold": [0.1], "numsites": [9]}
MIXED = DATA | {"ytr": ["control", "Tumor"] * 9}
LIMITS = {"mz_min": 100, "mz_max": 9000}
QUIRKS = {
    "PPC-3": lambda **how: ppc.ppc_cv(FIT, DATA, {}, **how).prob,
    "PPC-4": lambda **how: ppc.ppc_predict1(SITES, SPLITS, LOGMZ, [[[7.05, 9]]] * 2, 0, **how).ht,
    "PPC-6": lambda **how: ppc.ppc_subset_and_reshape_peakdata(DATA | BATCHES, LIMITS, **how)["mz"],
    "PPC-7": lambda **how: ppc.ppc_fdr(DATA, SITES, FOUND, SPLITS, FIT, {}, **how).results,
}


@pytest.mark.parametrize("row", QUIRKS)
def test_a_quirk_is_warned_of_once_and_follows_like_r_unless_the_call_says_otherwise(row):
    run = QUIRKS[row]
    with pytest.warns(RDifferenceWarning, match=rf"\({row}\).*like_r") as caught:
        ours = run()
    assert len(caught) == 1
    theirs = run(r_quirks=True)
    assert not np.allclose(ours, theirs)
    with like_r():
        assert_array_equal(run(), theirs)
        assert_array_equal(run(r_quirks=False), ours)
    with pytest.raises(TypeError, match="r_quirks is 'FALSE'"):
        run(r_quirks="FALSE")


def test_input_that_meets_no_quirk_gives_no_warning():
    two = DATA | {"ytr": list("ab" * 9)}
    with warnings.catch_warnings(record=True, action="always") as caught:
        ppc.ppc_cv(ONE, DATA, {})
        far = [[[7, 5], [11, 1]]]  # R moves the second peak too, but to no site.
        ppc.ppc_predict1(SITES, SPLITS, [*LOGMZ, 12], far, 0)
        ppc.ppc_subset_and_reshape_peakdata(DATA, LIMITS)
        ppc.ppc_fdr(two, SITES, FOUND, ppc.ppc_find_splits(SITES, FOUND, two, {}), FIT, {})
    assert caught == []


@pytest.mark.parametrize("join", [ppc.ppc_subset_and_reshape_peakdata, lambda data, _: data])
def test_the_order_of_labels_follows_the_locale_and_is_warned_of_without_one(join):
    with pytest.warns(RDifferenceWarning, match="folds") as caught:
        ours = ppc.ppc_cv(ONE, join(MIXED, {}), {})
    with like_r(locale="en_US"):
        theirs = ppc.ppc_cv(ONE, join(MIXED, {}), {})
    assert len(caught) == 1
    assert list(ours.y.categories) == list(theirs.y.categories[::-1]) == ["Tumor", "control"]
    assert_array_equal(ppc.ppc_cv(ONE, DATA | {"ytr": theirs.y}, {}).folds, theirs.folds)


def test_the_order_of_files_follows_the_locale(tmp_path):
    for name in ("a", "B"):
        (tmp_path / name).write_text("100 1\n")
    with pytest.warns(RDifferenceWarning, match="another order"):
        assert ppc.ppc_read_peaks_nobatch(tmp_path).filenames == ["B", "a"]
    with like_r(locale="en_US"):
        assert ppc.ppc_read_peaks_nobatch(tmp_path).filenames == ["a", "B"]


def test_an_old_r_draws_other_folds():
    with like_r(r="3.5"):
        old = ppc.ppc_cv(ONE, DATA, {}, seed=1).folds
    assert not np.array_equal(old, ppc.ppc_cv(ONE, DATA, {}, seed=1).folds)


def test_the_estimator_and_ppc_train_are_not_affected():
    X = pd.DataFrame(HEIGHTS, columns=np.exp(LOGMZ))
    X = pd.concat({"x": X, "Y": X}, axis=1)

    def run():
        model = PPCClassifier().fit(X, MIXED["ytr"])
        return np.c_[model.predict_proba(X), ppc.ppc_train(MIXED).cv.prob[:, :, 3]]

    ours = run()
    with like_r(r="3.5", locale="en_US"):
        assert_allclose(run(), ours, rtol=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ppc.ppc_load(".", peaks="FALSE"),
        lambda: ppc.ppc_make_centroid_list(DATA, {"recluster": "FALSE"}),
    ],
)
def test_flags_refuse_text(call):
    with pytest.raises(TypeError, match="is 'FALSE'; give True or False"):
        call()
