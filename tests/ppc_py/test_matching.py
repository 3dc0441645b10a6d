"""Matching peaks to sites, and the nearest-neighbour search under it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppc_py import RandomStream, ppc_predict_peaks1
from ppc_py._nearest import Candidates
from tests.ppc_py.steps import TOY, train

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")

SITES = train().sites


def match(peaks, logmz=TOY["logmz"], **options):
    found = ppc_predict_peaks1(SITES, logmz, peaks, **options)
    return found.ind.tolist(), found.ht.tolist()


def scan(candidates, query, stream):
    """The search with no shortcut: one candidate and one draw at a time."""
    best, tied = np.inf, []
    for i, square in enumerate((candidates - query) ** 2):
        if square <= best * (1 + 1e-4):
            tied = [i] if square < best * (1 - 1e-4) else [*tied, i]
            best = square
    chosen = tied[0]
    if len(tied) > 1:
        stream.uniforms(max(chosen - 1, 0))
        for rank, i in enumerate(tied[1:], 2):
            chosen = i if rank * stream.uniforms(1) < 1 else chosen
    return chosen


# Seen from a distance of 1 or so, steps of 1e-5 make chains of near ties.
points = st.lists(
    st.builds(lambda whole, steps: whole + steps * 1e-5, st.integers(0, 4), st.integers(0, 25)),
    min_size=1,
    max_size=30,
).map(np.array)


@settings(max_examples=200)
@given(points, points, st.booleans())
def test_the_search_equals_a_full_scan_draw_for_draw(candidates, queries, any_repeat):
    ours, theirs = RandomStream(), RandomStream()
    chosen = Candidates(candidates).nearest(queries, ours, any_repeat=any_repeat)
    expected = [scan(candidates, query, theirs) for query in queries]
    assert candidates[chosen].tolist() == candidates[expected].tolist()
    assert any_repeat or chosen.tolist() == expected
    assert ours.uniforms(1) == theirs.uniforms(1)


def test_without_a_stream_the_first_of_a_tie_wins():
    candidates = Candidates(np.array([9.0, 3, 1, 1]))
    assert candidates.nearest(np.array([2.0, 1]), None).tolist() == [1, 2]


def test_ppc_4_a_far_peak_is_not_moved_onto_a_site():
    assert match([[7.4, 9]])[0] == [False, False, False]
    assert match([[7.4, 9]], r_quirks=True)[0] == [True, False, False]
    assert match([[7, 9], [7.4, 2]])[1][0] == 9
    assert match([[7, 9], [7.4, 2]], r_quirks=True)[1][0] == 2


def test_near_peaks_on_one_entry_take_the_last_height():
    assert match([[7, 9], [7.04, 2]]) == ([True, False, False], [2, 2, 2])


def test_half_the_gap_is_near_enough():
    fit = {"cent": [[8, 0, 8, 8]], "peak_gap": 0.5}
    assert ppc_predict_peaks1(fit, [8.25], [[8.25, 1]]).ind
    assert ppc_predict_peaks1(fit, [8.25], [[8.5, 1]]).ind
    assert not ppc_predict_peaks1(fit, [8.26], [[8.26, 1]]).ind


def test_ppc_14_a_spectrum_without_peaks_has_no_site_and_draws_nothing():
    stream = RandomStream(1)
    for nothing in ([], np.empty((0, 2))):
        assert match(nothing, [7, 7, 8], seed=stream) == ([False] * 3, [0] * 3)
    assert stream.uniforms(1) == RandomStream(1).uniforms(1)
