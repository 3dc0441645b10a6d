"""The clusters that `gibbs_cluster` finds, and what it says about them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import ttest_ind
from sklearn import datasets

from omiclass import adjusted_rand_index, consensus_partition, gibbs_cluster, load_golub
from omiclass.phenotypes.gibbs import Clustering
from omiclass.phenotypes.views import Views

T = np.array([(0, 0), (1, 0), (0, 2), (4, 4), (5, 3), (6, 6)], dtype=float)


def cohort(n=45, k=3, effect=2.0, genes=300):
    """Log expression in which class c has genes 20c to 20c + 19 raised."""
    stream, classes = np.random.default_rng(0), np.arange(n) % k
    raised = np.arange(genes) // 20 == classes[:, None]
    return stream.normal(7, 2, genes) + stream.normal(size=(n, genes)) + effect * raised, classes


def counts():
    X, classes = cohort()
    stream = np.random.default_rng(1)
    return stream.poisson(2**X * stream.uniform(0.1, 5, (len(X), 1))), classes


@pytest.mark.parametrize("seed", [None, 1, 2, 3, 4])
def test_golub_classes_are_found(seed):
    X, y = load_golub()
    assert adjusted_rand_index(gibbs_cluster(X, 2, seed=seed).labels, y) >= 0.95


def test_the_result_is_labelled_and_numbered_by_first_appearance():
    X, classes = cohort(effect=4)
    names = [f"s{i}" for i in range(len(X))]
    found = pickle.loads(pickle.dumps(gibbs_cluster(pd.DataFrame(X, names), n_chains=3)))
    assert found.labels.to_dict() == dict(zip(names, classes, strict=True))
    assert found.n_clusters == 3
    assert_array_equal(found.partitions, [classes] * 3)
    for axis in *found.pairwise.axes, found.partitions, found.firmness.index, found.outlier.index:
        assert list(axis) == names


def test_the_labels_are_the_consensus_of_the_chains():
    found = gibbs_cluster(cohort(effect=0.5)[0], 3)
    assert found.labels.equals(consensus_partition(found.pairwise, 3))


@pytest.mark.filterwarnings("ignore:.* outliers", "ignore:.* sequencing depth")
def test_counts_of_unequal_depth_need_no_preparation():
    X, classes = counts()
    assert_array_equal(gibbs_cluster(X, 3).labels, classes)
    assert adjusted_rand_index(gibbs_cluster(X, 3, normalize="never").labels, classes) < 0.7


def two_batches():
    """Two classes, each measured in two batches that differ more than they do."""
    X, classes = cohort(36, k=2)
    batches = np.repeat(["polyA", "total"], 18)
    X[18:] += 2 * np.random.default_rng(1).normal(size=X.shape[1])
    return X, classes, batches


@pytest.mark.filterwarnings("ignore:.* are missing", "ignore:.* outliers")
def test_batch_means_are_taken_out_despite_missing_values_and_blanks():
    X, classes, batches = two_batches()
    assert adjusted_rand_index(gibbs_cluster(X, 2).labels, batches) == 1
    X[np.random.default_rng(2).random(X.shape) < 0.1] = np.nan
    X[-6:] = 0
    assert_array_equal(gibbs_cluster(X, batches=batches).labels[:-6], classes[:-6])


def test_clusters_that_follow_a_column_of_obs_are_named():
    X, classes, batches = two_batches()
    cells = pytest.importorskip("anndata").AnnData(X)
    cells.obs["kit"], cells.obs["ward"] = batches, np.arange(36) % 3
    with pytest.warns(UserWarning, match="follow 'kit' of the sample sheet.*batches='kit'"):
        gibbs_cluster(cells)
    assert_array_equal(gibbs_cluster(cells, batches="kit").labels, classes)


def test_a_batch_of_one_sample_is_refused():
    with pytest.raises(ValueError, match="'odd' have one sample"):
        gibbs_cluster(T, batches=["usual"] * 5 + ["odd"])


@pytest.mark.parametrize("as_log_cpm", [False, True])
def test_clusters_that_follow_the_depth_say_so(as_log_cpm):
    stream = np.random.default_rng(0)
    depth = np.repeat([0.02, 1], [18, 12])[:, None]
    X = stream.poisson(depth * 2 ** stream.normal(6, 2, 300))
    if as_log_cpm:
        X = np.log2(1e6 * (X + 0.5) / X.sum(axis=1, keepdims=True))
    with pytest.warns(UserWarning, match="follow the sequencing depth"):
        gibbs_cluster(X, 2)


def test_gaps_are_filled_and_counted():
    X, classes = cohort()
    gaps = np.random.default_rng(1).random(X.shape) < 0.1
    gaps[:, -1] = True
    with pytest.warns(UserWarning, match=f"^{gaps.sum()} value.* are missing"):
        assert_array_equal(gibbs_cluster(np.where(gaps, np.nan, X), 3).labels, classes)


def test_a_shift_of_whole_samples_is_a_signal_where_genes_share_no_profile():
    classes = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 200)) + classes[:, None]
    assert_array_equal(gibbs_cluster(X).labels, classes)
    assert gibbs_cluster(X, normalize="always").n_clusters == 1


@pytest.mark.parametrize(("name", "k"), [("wine", 3), ("breast_cancer", 2), ("digits", 10)])
@pytest.mark.filterwarnings("ignore:.* outliers")
def test_data_that_are_not_expression_do_not_suffer_from_normalising(name, k):
    X, y = (part[:400] for part in getattr(datasets, f"load_{name}")(return_X_y=True))
    auto, never = (gibbs_cluster(X, k, normalize=how).labels for how in ("auto", "never"))
    assert adjusted_rand_index(auto, y) > adjusted_rand_index(never, y) - 0.03


def test_sparse_and_annotated_counts_give_the_same_clusters():
    X, _ = counts()
    expected = gibbs_cluster(X, 3)
    assert_allclose(gibbs_cluster(sparse.csc_array(X), 3).scores, expected.scores)
    cells = pytest.importorskip("anndata").AnnData(0.0 * X, layers={"counts": sparse.csr_matrix(X)})
    cells.var_names = [f"g{gene}" for gene in range(X.shape[1])]
    found = gibbs_cluster(cells, 3, layer="counts")
    assert found.labels.index.equals(cells.obs_names)
    assert found.markers.gene.tolist() == [f"g{gene}" for gene in expected.markers.gene]


@pytest.mark.parametrize(("k", "normalize"), [(2, "auto"), (2, "never"), (None, "auto")])
@pytest.mark.parametrize(("n", "noisy"), [(12, 1), (60, 3)])
def test_noisy_samples_are_marked_and_take_no_cluster(n, noisy, k, normalize):
    X, classes = cohort(n, k=2, effect=3, genes=60)
    X[:noisy] += 12 * np.random.default_rng(1).normal(size=(noisy, 60))
    with pytest.warns(UserWarning, match=f"^{noisy} sample.*outliers: 0"):
        found = gibbs_cluster(X, k, normalize=normalize)
    assert_array_equal(found.outlier, np.arange(n) < noisy)
    assert found.labels[noisy:].nunique() == found.n_clusters == 2
    assert not found.firmness[:noisy].any()
    assert adjusted_rand_index(found.labels[noisy:].to_numpy(), classes[noisy:]) == 1


@pytest.mark.parametrize("k", [3, None])
@pytest.mark.parametrize("n_blank", [2, 24])
def test_blank_samples_are_outliers_however_many(n_blank, k):
    X, classes = counts()
    X[:n_blank] = 0
    with pytest.warns(UserWarning, match=f"^{n_blank} sample.*blank"):
        found = gibbs_cluster(X, k)
    assert_array_equal(found.outlier, np.arange(len(X)) < n_blank)
    assert adjusted_rand_index(found.labels[n_blank:].to_numpy(), classes[n_blank:]) == 1


@pytest.mark.parametrize("slip", [-9999, 1e6])
def test_one_wild_value_does_not_reach_the_other_samples(slip):
    X, classes = cohort()
    X[5, 70] = slip
    with pytest.warns(UserWarning, match="for 70 in 5|are missing"):
        assert_array_equal(gibbs_cluster(X, 3).labels, classes)


def test_samples_that_were_left_unlogged_form_no_cluster():
    X, classes = cohort(44, k=2, effect=3, genes=45)
    X[:10] = 2 ** X[:10]
    with pytest.warns(UserWarning, match="10 of the 44 .* on another scale"):
        assert_array_equal(gibbs_cluster(X, 2).labels, classes)


@pytest.mark.filterwarnings("ignore:.* sequencing depth")
def test_proteins_that_one_class_lacks_set_it_apart():
    X, classes = cohort(40, k=2, effect=0)
    X[np.ix_(classes == 1, np.argsort(X.mean(axis=0))[:60:2])] = np.nan
    with pytest.warns(UserWarning, match="too low to detect"):
        assert_array_equal(gibbs_cluster(X, 2).labels, classes)


@pytest.mark.parametrize("k", [4, 10])
def test_every_chain_fills_every_cluster_even_on_noise(k):
    noise = np.random.default_rng(0).normal(size=(60, 2000))
    assert (gibbs_cluster(noise, k).partitions.nunique(axis=1) == k).all()


def test_a_small_distant_class_is_no_outlier():
    X, _ = cohort(40, k=1)
    X[:2] += 5 * np.random.default_rng(1).normal(size=X.shape[1])
    found = gibbs_cluster(X, 2)
    assert_array_equal(found.labels, np.arange(40) >= 2)
    assert not found.outlier.any()


def test_classes_along_one_line_stay_apart():
    stream, doses = np.random.default_rng(0), np.arange(100) % 5
    X = stream.normal(size=(100, 300)) + doses[:, None] * stream.normal(size=300)
    assert_array_equal(gibbs_cluster(X, 5).labels, doses)


def test_overlapping_classes_do_not_leave_a_cluster_empty():
    classes = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 2)) + 1.5 * classes[:, None]
    assert gibbs_cluster(X, 2).labels.value_counts().min() > 60


def test_weak_classes_are_not_lumped_and_noise_is_not_firm():
    X, classes = cohort(200, k=2, effect=0.65, genes=600)
    assert adjusted_rand_index(gibbs_cluster(X, 2).labels.to_numpy(), classes) > 0.5
    noise = np.random.default_rng(0).normal(size=(60, 2000))
    assert (gibbs_cluster(noise, 2).firmness >= 0.9).mean() < 0.1


def test_firmness_is_the_mean_share_with_the_rest_of_the_cluster():
    found = gibbs_cluster(cohort(effect=0.7)[0], 3)
    for sample, cluster in found.labels.items():
        shares = found.pairwise.loc[sample, found.labels == cluster].drop(sample)
        assert found.firmness[sample] == pytest.approx(shares.mean())
    assert found.firmness.mean() < 0.9 < gibbs_cluster(cohort()[0], 3).firmness.min()


def test_markers_are_the_raised_genes_with_their_t_statistics():
    X, classes = cohort(effect=3)
    markers = gibbs_cluster(X, 3, normalize="never").markers
    for cluster, rows in markers.groupby("cluster"):
        assert set(rows.gene[:20]) == set(range(20 * cluster, 20 * cluster + 20))
        assert rows.t.is_monotonic_decreasing
        inside, outside = X[classes == cluster][:, rows.gene], X[classes != cluster][:, rows.gene]
        assert_allclose(rows.t, ttest_ind(inside, outside).statistic, rtol=1e-4)
        assert_allclose(rows.difference, inside.mean(axis=0) - outside.mean(axis=0), rtol=1e-4)
    assert len(markers) == 150


@pytest.mark.parametrize(("n", "k"), [(12, 2), (45, 3), (96, 12)])
def test_the_number_found_gives_what_that_number_would(n, k):
    X, classes = cohort(n, k, effect=3)
    found, given = gibbs_cluster(X, n_chains=10), gibbs_cluster(X, k, n_chains=10)
    assert_array_equal(found.labels, classes)
    assert found.evidence.score.idxmax() == k
    assert found.partitions.equals(given.partitions)
    assert given.evidence.empty


def test_the_evidence_follows_from_the_pairwise_shares():
    X = np.random.default_rng(0).normal(size=(30, 8))
    found, areas = gibbs_cluster(X, max_clusters=3), []
    for k, row in found.evidence.iterrows():
        shares = gibbs_cluster(X, k).pairwise.to_numpy()[np.triu_indices(30, 1)]
        areas.append(1 - shares.mean())
        assert row.pac == pytest.approx(np.mean((shares > 0.1) & (shares < 0.9)))
        assert row.stability == pytest.approx(shares.var() / (shares.mean() * areas[-1]))
        assert found.cdf.loc[k, 0.5] == pytest.approx(np.mean(shares <= 0.5))
    assert_allclose(found.evidence.delta_area, [areas[0], areas[1] / areas[0] - 1])


@pytest.mark.parametrize(
    ("n", "genes", "correlation"),
    [(60, 2000, 0), (60, 2000, 0.5), (12, 500, 0), (100, 2, 0), (200, 5, 0), (80, 100, 0.5)],
)
def test_phen_8_noise_is_one_cluster(n, genes, correlation):
    stream = np.random.default_rng(0)
    shared = stream.normal(size=(n, 20)).repeat(100, axis=1)[:, :genes]
    own = stream.normal(size=(n, genes))
    found = gibbs_cluster(np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own)
    assert found.n_clusters == found.labels.nunique() == 1
    assert found.markers.empty


def test_a_best_number_at_the_limit_warns():
    with pytest.warns(UserWarning, match="last tried, 3"):
        assert gibbs_cluster(cohort()[0], max_clusters=3).n_clusters == 3


@pytest.mark.parametrize("X", [T[:3], T[:, :1], np.repeat(T[:2], 3, axis=0)])
@pytest.mark.parametrize("k", [None, 1, 2])
def test_the_smallest_inputs(X, k):
    found = gibbs_cluster(X, k)
    assert found.labels.nunique() == found.n_clusters == (k or found.n_clusters)
    assert found.firmness.between(0, 1).all()


def test_the_components_are_those_of_the_svd():
    X = cohort()[0].astype(np.float32)
    X -= X.mean(axis=0)
    views = Views(X, np.ones(len(X), dtype=np.float32), 3, depth=2, one_unit=False)
    scores, (u, s, _) = views.for_chains(3, 1)[0], np.linalg.svd(X)
    assert_allclose(np.abs(scores), np.abs(u[:, :2] * s[:2]), atol=0.05)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X + 1e6,
        lambda X: X * 1e200,
        lambda X: X * 1e-200,
        lambda X: np.asfortranarray(X),
        lambda X: np.column_stack([X, np.full((len(X), 50), 0.1)]),
    ],
)
def test_offset_unit_and_constant_genes_do_not_matter(change):
    X, _ = cohort(effect=1)
    plain, changed = (gibbs_cluster(data, 3, normalize="never") for data in (X, change(X)))
    assert_array_equal(changed.partitions, plain.partitions)


def test_scale_divides_by_the_standard_deviation():
    X = cohort(genes=40)[0] * np.geomspace(1, 1e4, 40)
    scaled, by_hand = gibbs_cluster(X, 3, scale=True), gibbs_cluster(X / X.std(0), 3)
    assert_allclose(scaled.scores, by_hand.scores, rtol=1e-4)


def test_among_mixed_units_a_feature_of_few_large_values_is_kept():
    X, classes = cohort(k=2, effect=0, genes=1)
    dose = np.where(classes == 1, 1e6, 0)
    found = gibbs_cluster(np.column_stack([X, dose]), 2, scale=True)
    assert adjusted_rand_index(found.labels, classes) == 1


def test_effective_dim_is_the_number_of_components_seen():
    assert gibbs_cluster(cohort()[0], 3, effective_dim=4).effective_dim == 4
    assert gibbs_cluster(T, 2, effective_dim=3051).effective_dim == 2


def test_the_seed_decides_the_chains():
    X, _ = cohort(effect=0.5)
    scores = [gibbs_cluster(X, 3, n_sweeps=2, seed=seed).scores for seed in (None, None, 1)]
    assert scores[0].equals(scores[1])
    assert not scores[0].equals(scores[2])


def test_the_figure_names_the_clusters_and_draws_any_evidence():
    X, classes = cohort()
    found = gibbs_cluster(X, n_chains=5)
    axes = found.plot(classes).axes
    (heat_map,) = [ax for ax in axes if ax.get_xlabel().startswith("Clusters of")]
    assert sorted(label.get_text() for label in heat_map.get_xticklabels()) == ["0", "1", "2"]
    lines = {line.get_label(): line.get_ydata() for ax in axes for line in ax.lines}
    assert_array_equal(lines["Score"], found.evidence.score)
    assert len(gibbs_cluster(X, 3).plot(classes).axes) < len(axes)


def test_a_result_of_the_first_release_gains_the_new_fields():
    found, old = gibbs_cluster(T, 2), object.__new__(Clustering)
    old.__dict__.update({name: found[name] for name in list(found)[:6]})
    opened = pickle.loads(pickle.dumps(old))
    assert opened.firmness.equals(found.firmness)
    assert "markers: DataFrame 0 x 4" in repr(opened)
    assert opened.plot().axes


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.vstack([T, [np.nan] * 2]), "no value for any feature: 6"),
        (np.where(T == 5, np.inf, T), "infinite"),
        ([[1, 2], [3], [4, 5]], "different lengths"),
        (np.empty((0, 2)), "empty"),
    ],
)
def test_phen_15_bad_data(X, message):
    with pytest.raises(ValueError, match=message):
        gibbs_cluster(X)


@pytest.mark.parametrize(
    "arguments",
    [
        {"X": T[:2]},
        {"X": np.full((5, 3), 0.1)},
        {"X": np.tile(np.linspace(0.1, 9, 200), (7, 1))},
        {"n_clusters": 0},
        {"n_clusters": 7},
        {"normalize": "yes"},
        {"layer": "counts"},
        {"n_chains": 0},
        {"n_sweeps": 0},
        {"max_clusters": 0},
        {"effective_dim": 0},
        {"seed": -1},
        {"n_jobs": 0},
    ],
)
def test_phen_16_bad_arguments(arguments):
    with pytest.raises(ValueError, match=f"^{next(iter(arguments))} "):
        gibbs_cluster(**{"X": T} | arguments)


def test_a_transposed_matrix_is_refused_before_any_work():
    with pytest.raises(ValueError, match=r"22283 samples, over the limit of 15000.*transposed"):
        gibbs_cluster(np.broadcast_to(np.nan, (22_283, 57)))
