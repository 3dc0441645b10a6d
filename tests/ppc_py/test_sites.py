"""Clustering peaks into sites."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster

from ppc_py import ppc_make_centroid_list, ppc_predict_peaks
from tests.ppc_py.steps import one_spectrum

positions = st.lists(st.integers(0, 200).map(lambda step: step / 8), min_size=2, unique=True)


def sites(values, **parms):
    return ppc_make_centroid_list(one_spectrum(*values), parms)


def test_ppc_1_links_grow_by_each_merge():
    fit = sites([10, 14, 15, 17, 40], peak_gap=7)
    assert fit.clust_tree.height.tolist() == [1, 3, 8, 34]
    assert fit.cent[:, 0].tolist() == [10, 15, 40]


def test_ppc_2_the_first_gap_may_be_the_smallest():
    fit = sites([1, 1.25, 5, 5.5], peak_gap=1)
    assert fit.cent.tolist() == [[1.125, 0.25, 1, 1.25], [5.25, 0.5, 5, 5.5]]
    assert fit.clust_tree.merge.tolist() == [[0, 1], [2, 3], [4, 5]]


def test_ppc_13_a_number_of_sites():
    fit = sites([1, 2, 2.5, 7], nclust=2)
    assert fit.cent[:, 0].tolist() == [2, 7]
    assert (fit.peak_gap, fit.recluster) == (1.5, False)
    assert sites([1, 2], nclust=2).peak_gap == 0
    with pytest.raises(ValueError, match="only 2 distinct positions"):
        sites([1, 2], nclust=3)


def test_ppc_14_a_single_site_or_position():
    assert sites([7, 7.001]).cent.shape == (1, 4)
    fit = sites([7, 7])
    assert fit.cent.tolist() == [[7, 0, 7, 7]]
    assert fit.clust_tree.merge.shape == (0, 2)
    assert ppc_predict_peaks(fit, one_spectrum(7)).ind.tolist() == [[True]]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("scale", [np.log, lambda mz: mz / 256], ids=["log", "tied"])
def test_many_positions_merge_as_they_do_one_at_a_time(seed, scale):
    values = scale(
        np.random.default_rng(seed).choice(np.arange(2000, 3000), 300 + 230 * seed, False)
    )
    lengths, heights = np.diff(np.sort(values)).tolist(), []
    while lengths:
        at = int(np.argmin(lengths))
        heights.append(lengths.pop(at))
        for side in {at - 1, at} & set(range(len(lengths))):
            lengths[side] += heights[-1]
    found = sites(values).clust_tree.height
    assert found[found < 4].tolist() == [height for height in heights if height < 4]
    np.testing.assert_allclose(found, heights, rtol=1e-15)


def test_no_peak_at_all_is_refused():
    with pytest.raises(ValueError, match="No spectrum has a peak"):
        ppc_make_centroid_list({"peaklist": [[], []]}, {})


def test_reclustering_leaves_sites_that_are_exactly_a_gap_apart():
    assert sites([1, 1.5, 2.25], peak_gap=1, recluster=True).cent[:, 0].tolist() == [1.25, 2.25]


@given(positions, st.sampled_from([0, 0.125, 1, 3]))
def test_sites_are_the_medians_of_the_cut_tree(values, gap):
    fit = sites(values, peak_gap=gap)
    tree = fit.clust_tree
    linkage = np.c_[tree.merge, tree.height, np.ones(len(tree.height))]
    labels = fcluster(linkage, gap, "distance")
    medians = [np.median(fit.all_peaks[labels == label]) for label in set(labels)]
    assert fit.cent[:, 0].tolist() == sorted(medians)
    assert (fit.cent[:, 1] <= gap).all()


@given(positions, st.sampled_from([0.5, 1, 3]))
def test_reclustered_sites_are_a_gap_apart_and_span_every_peak(values, gap):
    centre, _, low, high = sites(values, peak_gap=gap, recluster=True).cent.T
    assert (np.diff(centre) >= gap).all()
    assert all(((low <= value) & (value <= high)).sum() == 1 for value in values)


def test_reclustering_rounds_a_mean_once():
    values = [0.1, 1.75, 1.77, 1.87, 2.45, 2.73, 2.87, 2.92, 3.15, 3.32, 3.49, 3.73, 3.99]
    assert sites(values, peak_gap=1, recluster=True).cent[:, 0].tolist() == [0.1, 1.77, 3.255]
