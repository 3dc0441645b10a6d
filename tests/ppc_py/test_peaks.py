"""The peak finder and its background."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppc_py import ppc_make_peaklist, ppc_peaks
from ppc_py._background import smoother

MZ = np.arange(1.0, 13)
HEIGHTS = np.array([1, 1, 1, 4, 1, 1, 20, 20, 21, 30, 20, 20])
PARMS = {"span": 0.42, "smoothing_span": 0.4}


def peaks_of(mz=MZ, xtr=HEIGHTS, **parms):
    [peaks] = ppc_make_peaklist({"mz": mz, "xtr": xtr}, PARMS | parms)
    return np.exp(peaks[:, 0]).round(9).tolist()


@given(st.lists(st.integers(0, 9) | st.just(np.nan), min_size=1, max_size=40), st.integers(3, 15))
def test_a_peak_is_strictly_highest_in_its_window(x, span):
    half = span // 2
    expected = [
        half <= i < len(x) - half and all(x[i] > v for v in x[i - half : i] + x[i + 1 :][:half])
        for i in range(len(x))
    ]
    assert ppc_peaks(x, span).tolist() == expected


def test_ppc_9_each_point_meets_its_own_background():
    assert peaks_of() == [4, 10]
    assert peaks_of(MZ[::-1], HEIGHTS[::-1]) == [10, 4]
    shuffled = np.random.default_rng(0).permutation(12)
    assert sorted(peaks_of(MZ[shuffled], HEIGHTS[shuffled])) == [4, 10]
    assert peaks_of(np.r_[1, 1, MZ], np.r_[1, 1, HEIGHTS], smoothing_span=0.3) == [4, 10]


def test_ppc_11_the_narrowest_window_and_a_window_in_points():
    assert np.flatnonzero(ppc_peaks([1, 2, 9, 2, 1, 0], 0.5)).tolist() == [2]
    x = np.zeros(1000)
    x[[300, 400, 600, 701]] = 2, 1, 2, 1
    assert np.flatnonzero(ppc_peaks(x, 201)).tolist() == [300, 600, 701]
    [peaks] = ppc_make_peaklist({"mz": np.arange(1, 1001), "xtr": x}, {})
    assert peaks[:, 1].tolist() == [2, 2, 1]


def test_ppc_12_integers_and_gaps():
    x = [1, 2, 3, 9, 3, 2, 1, 2, 8, 2, 1, 0]
    assert np.flatnonzero(ppc_peaks(np.array(x), 0.42)).tolist() == [3, 8]
    x[10] = np.nan
    assert np.flatnonzero(ppc_peaks(x, 0.42)).tolist() == [3]


def test_gaps_at_the_ends_are_left_out_of_the_background():
    padded = np.r_[np.nan, np.nan, HEIGHTS, np.nan]
    assert peaks_of(np.r_[0.25, 0.5, MZ, 13], padded, span=5) == [4, 10]
    assert peaks_of(xtr=np.full(12, np.nan)) == []


def test_a_peak_must_exceed_both_heights():
    assert peaks_of(minht=4) == [10]
    assert peaks_of(minht=3.9) == [4, 10]
    assert peaks_of(stn=2) == [4]
    # The line through 0, 0, 5, 0, 0 is level at 1.
    assert peaks_of(MZ[:5], [0, 0, 5, 0, 0], span=3, stn=5) == []
    assert peaks_of(MZ[:5], [0, 0, 5, 0, 0], span=3, stn=4.9) == [3]


@pytest.mark.parametrize(("span", "half"), [(0.001, 2), (0.26, 7), (1, 25)])
def test_the_background_is_a_line_through_a_window_that_stops_at_the_ends(span, half):
    rng = np.random.default_rng(0)
    x, y = 1e4 + rng.uniform(1, 2, 50).cumsum(), 1e6 + rng.normal(size=50)
    size = min(2 * half + 1, 50)
    windows = [slice(start, start + size) for start in np.clip(np.arange(50) - half, 0, 50 - size)]
    lines = [np.polyfit(x[at] - x[i], y[at], 1)[1] for i, at in enumerate(windows)]
    np.testing.assert_allclose(smoother(x, span).fit(y, np.arange(50)), lines, rtol=1e-13)


def test_the_background_is_level_where_a_window_is_too_narrow_for_a_slope():
    x = np.r_[np.arange(5) * 1e-3, np.arange(1.0, 36)]
    assert smoother(x, 0.01).fit(np.arange(40.0), np.array([0])) == pytest.approx(2)


@pytest.mark.parametrize(
    "form", [np.ascontiguousarray, np.asfortranarray, np.float32, pd.DataFrame]
)
def test_the_form_of_the_matrix_does_not_matter(form):
    xtr = np.random.default_rng(0).integers(0, 1000, (30_000, 20))
    data = {"mz": np.arange(1, 30_001), "xtr": form(xtr)}
    peaklist = ppc_make_peaklist(data, {})
    for j in (0, 19):
        [alone] = ppc_make_peaklist(data | {"xtr": xtr[:, j]}, {})
        np.testing.assert_array_equal(peaklist[j], alone)


@pytest.mark.parametrize("points", [1, 2, 3])
@pytest.mark.parametrize("smoothing_span", [0, 0.5])
def test_the_shortest_spectra(points, smoothing_span):
    found = peaks_of(MZ[:points], [1, 5, 1][:points], span=3, smoothing_span=smoothing_span)
    assert found == ([2] if points == 3 else [])


@pytest.mark.parametrize("step", [0.37, 1.1, 3.69])
def test_ppc_28_a_height_equal_to_its_background_is_no_peak(step):
    # Each 4 is the mean of the five points around it. Only the 9s stand above theirs.
    heights, mz = np.tile([7, 1, 4, 1, 7, 9], 40)[:-1], 1000 + step * np.arange(239)
    heights[5] = 12345  # A tall peak puts rounding into the running sums.
    found = peaks_of(mz, heights, span=3, smoothing_span=0.01)
    assert found == mz[heights >= 9].round(9).tolist()
