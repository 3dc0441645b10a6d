"""Sums and means against exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbase_py.semantics.sums import (
    exact_mean,
    mean_sd,
    rounded_mean,
    rounded_sum,
    row_sums,
    split_terms,
)


def fraction_mean(values):
    return float(sum(map(Fraction, values)) / len(values))


@given(st.lists(st.floats(-1e100, 1e100), min_size=1, max_size=30))
def test_exact_mean_is_rounded_once(values):
    assert exact_mean(values) == fraction_mean(values)


@pytest.mark.parametrize("count", [1, 2, 3, 5, 6, 7, 200])
@pytest.mark.parametrize("scale", [1, -1e-30, 3e40])
def test_columns_are_rounded_once(count, scale):
    rng = np.random.default_rng(count)
    terms = rng.integers(-3, 30, (count, 100)) / rng.integers(1, 30, (count, 100)) * scale
    assert rounded_sum(terms).tolist() == [math.fsum(column) for column in terms.T]
    assert rounded_mean(terms).tolist() == [fraction_mean(column) for column in terms.T]


def test_parts_add_up_the_same_in_any_order():
    terms = np.random.default_rng(0).random(5000) ** 8
    for part in split_terms(terms, len(terms)):
        assert part.sum() == part[::-1].cumsum()[-1] == sum(map(Fraction, part))


def test_zeros_stay_zero():
    assert rounded_mean(np.zeros((3, 2))).tolist() == [0, 0]


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e9), (1e-9, 0), (1e6, 3)])
@pytest.mark.parametrize("n", [2, 7, 60])
def test_sums_means_and_sds_are_correctly_rounded(scale, offset, n):
    values = np.random.default_rng(n).normal(size=(20, n)).round(2) * scale + offset
    gapped = np.insert(values, 1, np.nan, axis=1)
    for row, total, mean, sd in zip(values, row_sums(gapped), *mean_sd(gapped), strict=True):
        exact = [Fraction(value) for value in row]
        assert total == float(sum(exact))
        assert mean == float(sum(exact) / n)
        assert sd == math.sqrt(sum((value - Fraction(mean)) ** 2 for value in exact) / (n - 1))
