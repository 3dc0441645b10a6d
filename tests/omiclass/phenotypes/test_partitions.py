"""The pairwise matrix, its consensus, and the adjusted Rand index."""

import enum
import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import squareform

from omiclass import adjusted_rand_index, consensus_partition, pairwise_posterior

PARTITIONS = [(0, 0, 1, 1), (5, 5, 5, 2), (1, 1, 0, 0), (0, 0, 1, 2)]


def shares(*upper):
    return squareform(upper) + np.eye(len(squareform(upper)))


@pytest.mark.parametrize(
    ("u", "v", "index"),
    [
        ((0, 0, 0, 1, 1, 1), (0, 0, 1, 1, 2, 2), 8 / 33),
        ((0, 0, 1, 1), (0, 1, 0, 1), -0.5),
        (("a", "a", "b", "b"), (7, 7, 3, 3), 1),
    ],
)
def test_phen_1_index(u, v, index):
    assert adjusted_rand_index(u, v) == pytest.approx(index, abs=1e-15)


@pytest.mark.parametrize(
    ("u", "v", "index"),
    [
        ([0] * 4, [1] * 4, 1),
        (range(40), range(40, 0, -1), 1),
        ([0], [1], 1),
        ([0] * 4, range(4), 0),
    ],
)
def test_phen_2_index_in_the_corners(u, v, index):
    assert adjusted_rand_index(u, v) == index


def test_index_does_not_overflow():
    n = 400_000
    assert adjusted_rand_index(np.arange(n) % 2, np.arange(n) < n / 2) == pytest.approx(
        -1 / (n - 2)
    )


def test_index_takes_any_hashable_labels():
    kind = enum.Enum("kind", "a b")
    u = [kind.a, kind.a, kind.b, 1, "1", (1, 2), (1, 2)]
    assert adjusted_rand_index(u, [0.5, 0.5, 1.5, 2.5, 3.5, 4.5, 4.5]) == 1


def test_index_aligns_series_by_name():
    u = pd.Series([0, 0, 1, 1], index=list("abcd"))
    assert adjusted_rand_index(u, u[list("acbd")]) == 1
    assert adjusted_rand_index(u.to_dict(), u[list("acbd")].to_dict()) == 1


def test_a_list_of_series_is_aligned_by_name():
    u = pd.Series([0, 0, 1, 1], index=list("abcd"))
    pairwise = pairwise_posterior([u, u[list("acbd")]])
    assert pairwise.loc["a"].to_dict() == {"a": 1, "b": 1, "c": 0, "d": 0}


def test_shuffled_row_numbers_beside_plain_ones_are_ambiguous():
    plain = pd.Series([0, 0, 1, 1])
    shuffled = plain[[0, 2, 1, 3]]
    for pair in itertools.permutations([plain, shuffled]):
        with pytest.raises(ValueError, match="different orders"):
            adjusted_rand_index(*pair)
        with pytest.raises(ValueError, match="different orders"):
            pairwise_posterior(pair)
    assert adjusted_rand_index(plain, shuffled.sort_index()) == 1
    assert adjusted_rand_index(shuffled, shuffled.to_numpy()) == 1


def test_samples_may_have_a_multiindex():
    samples = pd.MultiIndex.from_product([["p1", "p2"], [1, 2]])
    labels = consensus_partition(pairwise_posterior(pd.DataFrame(PARTITIONS, columns=samples)))
    assert labels["p2"].tolist() == [1, 1]


def test_phen_3_pairwise_matrix_and_its_consensus():
    pairwise = pairwise_posterior(PARTITIONS)
    assert_array_equal(pairwise, shares(1, 0.25, 0, 0.25, 0, 0.5))
    assert consensus_partition(pairwise).tolist() == [0, 0, 1, 1]
    assert consensus_partition(pairwise, 3).tolist() == [0, 0, 1, 2]


def test_phen_4_complete_linkage():
    pairwise = shares(0.9, 0.1, 0.4, 0.8, 0.4, 0.3)
    assert consensus_partition(pairwise).tolist() == [0, 0, 1, 2]
    assert consensus_partition(pairwise, 2).tolist() == [0, 0, 1, 0]
    assert consensus_partition(np.ones((4, 4))).tolist() == [0, 0, 0, 0]
    assert consensus_partition(np.eye(4)).tolist() == [0, 1, 2, 3]
    assert consensus_partition([[1]]).tolist() == [0]


def test_names_are_kept_and_labels_may_be_text():
    pairwise = pairwise_posterior(pd.DataFrame([["x", "y", "x"]], columns=list("abc")))
    assert pairwise.loc["a", "c"] == 1
    assert consensus_partition(pairwise).to_dict() == {"a": 0, "b": 1, "c": 0}


def test_many_partitions_are_all_counted():
    assert pairwise_posterior([[0, 0]] * 300 + [[0, 1]] * 100).loc[0, 1] == 0.75


@pytest.mark.parametrize("last", list(itertools.permutations([0.6, 0.7, 0.2])))
def test_a_tie_that_rounding_hides_goes_to_fewer_clusters(last):
    pairwise = shares(0.75, 0.75, last[0], 0.75, *last[1:])  # Some orders add up to under 1.5.
    assert consensus_partition(pairwise).tolist() == [0, 0, 0, 0]


def test_splitting_samples_that_always_go_together_warns():
    with pytest.warns(UserWarning, match="only 2 group"):
        labels = consensus_partition(pairwise_posterior([[0, 0, 0, 1, 1]]), 4)
    assert labels.nunique() == 4


@pytest.mark.filterwarnings("ignore:.* clusters were asked for")
@given(st.lists(st.lists(st.integers(0, 2), min_size=7, max_size=7), min_size=1, max_size=10))
def test_each_cut_has_its_size_and_the_default_has_the_least_loss(partitions):
    pairwise = pairwise_posterior(partitions)
    cuts = [consensus_partition(pairwise, k).tolist() for k in range(1, 8)]
    assert [len(set(cut)) for cut in cuts] == list(range(1, 8))

    def gain(cut):
        return sum(
            Fraction(sum(row[i] == row[j] for row in partitions), len(partitions)) - Fraction(1, 2)
            for i, j in itertools.combinations(range(7), 2)
            if cut[i] == cut[j]
        )

    assert consensus_partition(pairwise).tolist() == max(cuts, key=gain)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (adjusted_rand_index, ([0, None], [0, 1]), "u has a missing label"),
        (adjusted_rand_index, ([0, 1], [0, np.nan]), "v has a missing label"),
        (adjusted_rand_index, ([0, 1], [0, 1, 1]), "v has 3 labels for 2 samples"),
        (adjusted_rand_index, ([], []), "empty"),
        (pairwise_posterior, ([[0, 1], [0, np.nan]],), "missing label"),
        (pairwise_posterior, ([[0, 1], [0]],), "equal length"),
        (pairwise_posterior, ([],), "empty"),
        (consensus_partition, ([[1, np.nan], [np.nan, 1]],), "missing"),
        (consensus_partition, ([],), "empty"),
    ],
)
def test_phen_15_bad_data(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@pytest.mark.parametrize(
    ("pairwise", "n_clusters", "message"),
    [
        (np.ones((2, 3)), None, "pairwise .* square"),
        ([[1, 0.2], [0.3, 1]], None, "pairwise is not symmetric"),
        (np.eye(250) + np.eye(250, k=-249), None, "pairwise is not symmetric"),
        (shares(1.5), None, "pairwise runs from"),
        (shares(-0.5), None, "pairwise runs from"),
        (1 - shares(0.5), None, "pairwise is not 1 on the diagonal"),
        (pd.DataFrame(np.eye(2), ["a", "b"], ["b", "a"]), None, "pairwise names"),
        (np.eye(2), 0, "n_clusters"),
        (np.eye(2), 3, "n_clusters"),
    ],
)
def test_phen_16_bad_arguments(pairwise, n_clusters, message):
    with pytest.raises(ValueError, match=message):
        consensus_partition(pairwise, n_clusters)


def test_too_many_samples_are_refused():
    with pytest.raises(ValueError, match="over the limit of 15000"):
        pairwise_posterior(np.zeros((2, 15_001)))
    with pytest.raises(ValueError, match="over the limit of 15000"):
        consensus_partition(np.broadcast_to(1.0, (15_001, 15_001)))
