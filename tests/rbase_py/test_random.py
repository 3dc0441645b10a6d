"""The stream's own rules. The stored cases of ppc hold R's draws."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbase_py.semantics.random import RandomStream, as_stream

seeds = st.integers(-(2**31) + 1, 2**31 - 1)


@given(seeds, st.integers(0, 2000), st.integers(0, 2000))
def test_skipping_equals_drawing(seed, first, second):
    skipping = RandomStream(seed)
    skipping.skip(first)
    skipping.skip(second)
    np.testing.assert_array_equal(
        skipping.uniforms(3), RandomStream(seed).uniforms(first + second + 3)[-3:]
    )


@pytest.mark.parametrize("used", [0, 1, 624])
def test_a_jump_lands_where_short_skips_do(used):
    jumping, stepping = RandomStream(7), RandomStream(7)
    jumping.uniforms(used)
    jumping.skip(5 * (2**20 + 1))
    stepping.uniforms(used)
    for _ in range(5):
        stepping.skip(2**20)
        stepping.uniforms(1)
    np.testing.assert_array_equal(jumping.uniforms(700), stepping.uniforms(700))


def test_jumps_add_up_at_any_length():
    once, twice = RandomStream(), RandomStream()
    once.skip(2 * 10**13 + 1)
    twice.skip(10**13)
    twice.uniforms(1)
    twice.skip(10**13)
    assert once.uniforms(1) == twice.uniforms(1)


@given(seeds, st.lists(st.integers(1, 9) | st.integers(1, 2**31 - 1), max_size=20))
def test_indices_at_once_equal_indices_in_turn(seed, sizes):
    together, apart = RandomStream(seed), RandomStream(seed)
    drawn = together.indices(sizes)
    assert drawn.tolist() == [apart.indices([size])[0] for size in sizes]
    assert ((drawn >= 0) & (drawn < sizes)).all()
    assert together.uniforms(1) == apart.uniforms(1)


@given(seeds, st.integers(0, 50))
def test_a_permutation_holds_each_position_once(seed, count):
    assert sorted(RandomStream(seed).permutation(count)) == list(range(count))


def test_a_pickled_stream_goes_on_from_the_same_place():
    stream = RandomStream(3)
    stream.skip(10)
    assert pickle.loads(pickle.dumps(stream)).uniforms(1) == stream.uniforms(1)


def test_as_stream_shares_a_stream_and_fixes_a_missing_seed():
    stream = RandomStream(5)
    assert as_stream(stream) is stream
    assert as_stream(None).uniforms(1) == as_stream(1).uniforms(1) != as_stream(0).uniforms(1)


@pytest.mark.parametrize("seed", [1.5, 2**31, "1", True, np.random.default_rng(0)])
def test_a_seed_is_one_of_rs_integers(seed):
    with pytest.raises((TypeError, ValueError), match="seed is"):
        as_stream(seed)


def test_impossible_draws_are_refused():
    with pytest.raises(ValueError, match="sizes run from 0"):
        RandomStream().indices([3, 0])
    with pytest.raises(ValueError, match="cannot go back"):
        RandomStream().skip(-1)
