"""The m/z range and batches."""

import math

import numpy as np
import pandas as pd
import pytest

from ppc_py import (
    ppc_make_centroid_list,
    ppc_predict_peaks,
    ppc_subset_and_reshape,
    ppc_subset_and_reshape_peakdata,
)

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")

LIMITS = {"mz_min": 9, "mz_max": 100}
BOTH = pytest.mark.parametrize("reshape", [ppc_subset_and_reshape, ppc_subset_and_reshape_peakdata])


def batched(batches="AABB", patients="pqqp", **fields):
    """Both raw spectra and peak lists. Every height of spectrum j is j."""
    count = len(batches)
    return {
        "mz": [20, 30],
        "xtr": np.tile(np.arange(count), (2, 1)),
        "peaklist": [np.c_[np.log([20, 30]), [j, j]] for j in range(count)],
        "batch_labels": list(batches),
        "patient_labels": list(patients),
    } | fields


def test_ppc_5_raw_spectra_pair_by_label():
    data = batched(patients="qppq", batches="BBAA", ytr=list("xyyx")) | {"batches": ["B", "A"]}
    joined = ppc_subset_and_reshape(data, LIMITS)
    assert joined["xtr"].T.tolist() == [[2, 2, 1, 1], [3, 3, 0, 0]]
    assert (joined["sample_labels"], list(joined["ytr"])) == (["p", "q"], ["y", "x"])
    assert joined["mz_labels"] == ["20-A", "30-A", "20-B", "30-B"]
    assert joined["batches"] == ["A", "B"]
    assert ppc_subset_and_reshape(batched(), LIMITS)["xtr"][:, 0].tolist() == [0, 0, 3, 3]


@pytest.mark.parametrize(
    ("order", "heights"), [(None, [[3, 1], [0, 2]]), (["B", "A"], [[1, 3], [2, 0]])]
)
def test_ppc_5_peak_lists_follow_the_order_of_batches(order, heights):
    joined = ppc_subset_and_reshape_peakdata(batched("ABBA", "qpqp") | {"batches": order}, LIMITS)
    assert [peaks[::2, 1].tolist() for peaks in joined["peaklist"]] == heights
    assert joined["sample_labels"] == ["p", "q"]
    assert joined["mz_labels"][0] == ("20-B" if order else "20-A")


def test_ppc_6_the_grid_moves_with_the_peaks():
    joined = ppc_subset_and_reshape_peakdata(batched(), LIMITS)
    assert joined["mz"].tolist() == [20, 30, 202, 212]
    np.testing.assert_allclose(joined["logmz"][2:], [7.601, 8.006], atol=5e-4)
    assert ppc_predict_peaks(ppc_make_centroid_list(joined, {}), joined).ind.all()
    as_r = ppc_subset_and_reshape_peakdata(batched(), LIMITS, r_quirks=True)
    np.testing.assert_allclose(as_r["logmz"][2:], [3.807, 4.212], atol=5e-4)


def test_ppc_14_the_limits_may_leave_one_peak_or_none():
    data = {"peaklist": [[[2, 1], [4, 2]], [[2, 1]]]}
    peaklist = ppc_subset_and_reshape_peakdata(data, LIMITS)["peaklist"]
    assert [peaks.shape for peaks in peaklist] == [(1, 2), (0, 2)]


def test_ppc_19_limits_work_without_mz():
    data = {"peaklist": [[[2, 1], [4, 2]]], "logmz": [2, 4]}
    kept = ppc_subset_and_reshape_peakdata(data, LIMITS)
    assert (kept["logmz"].tolist(), kept["mz"].tolist()) == ([4], [np.exp(4)])


@BOTH
@pytest.mark.parametrize(
    ("data", "parms", "message"),
    [
        (batched("AAB", "pqp"), LIMITS, "0 spectra of patient 'q' in batch 'B'"),
        (batched("ABB", "qpq"), LIMITS, "0 spectra of patient 'p' in batch 'A'"),
        (batched("AABB", "ppqq"), LIMITS, "2 spectra of patient 'p' in batch 'A'"),
        (batched(), {"mz_min": 9}, "needs both 'mz_min' and 'mz_max'"),
        (batched(mz=[0.6, 1.9]), {"mz_min": 0.5, "mz_max": 2}, "would overlap"),
        (batched(ytr=list("xyxx")), LIMITS, "'q' different classes"),
        (batched(), {"mz_min": 50, "mz_max": 60}, "data runs from 20 to 30"),
    ],
)
def test_ppc_25_batches_that_cannot_be_joined(reshape, data, parms, message):
    with pytest.raises(ValueError, match=message):
        reshape(data, parms)


def test_batches_must_name_the_batch_labels():
    with pytest.raises(ValueError, match="list each batch once"):
        ppc_subset_and_reshape_peakdata(batched() | {"batches": ["A", "C"]}, LIMITS)


def test_a_lower_limit_drops_points_that_have_no_logarithm():
    data = {"mz": [-1, 0, 1], "xtr": [[1], [2], [3]]}
    assert ppc_subset_and_reshape(data, {"mz_min": 1})["logmz"].tolist() == [0]
    with pytest.raises(ValueError, match=r"2 point.* no finite log m/z"):
        ppc_subset_and_reshape(data, {})


def test_labels_are_aligned_to_the_columns_by_name():
    xtr = pd.DataFrame([[1, 2]], columns=["s", "t"])
    data = {"mz": [5], "xtr": xtr, "ytr": pd.Series({"t": "b", "s": "a"}), "note": 1}
    result = ppc_subset_and_reshape(data, None)
    assert (list(result["ytr"]), result["sample_labels"]) == (["a", "b"], ["s", "t"])
    assert result["note"] == 1
    assert list(data) == ["mz", "xtr", "ytr", "note"]


def test_a_limit_keeps_a_point_but_drops_a_peak():
    data = {"mz": [9, 20, 100], "peaklist": [[[math.log(mz), mz] for mz in (9, 20, 100)]]}
    kept = ppc_subset_and_reshape_peakdata(data, LIMITS)
    assert (kept["mz"].tolist(), kept["peaklist"][0][:, 1].tolist()) == ([9, 20, 100], [20])
