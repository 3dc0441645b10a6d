"""The mixture model, its sampler, and the clusters that they find."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import gammaln, softmax
from scipy.stats import multivariate_t

from omiclass import adjusted_rand_index, gibbs_cluster, load_golub
from omiclass.phenotypes.gibbs import estimate_dim, gram_matrix
from omiclass.phenotypes.sampler import Chains, Model, _start, run_chains

T = np.array([(0, 0), (1, 0), (0, 2), (4, 4), (5, 3), (6, 6)], dtype=float)
HALVES, WHOLE = [0, 0, 0, 1, 1, 1], [0] * 6


def setting(X, n_slots, open_ended):
    gram, n_genes = gram_matrix(X, scale=False)
    return gram, Model(estimate_dim(gram, n_genes, open_ended), n_slots, open_ended)


def plain_score(gram, model, labels):
    """The score of a partition, straight from its definition."""
    total, half = 0.0, model.dim / 2
    for slot in np.unique(labels):
        block = gram[np.ix_(labels == slot, labels == slot)]
        n = len(block)
        spread = 0.5 + block.trace() - block.sum() / (n + 1)
        total += gammaln(half * (n + 1)) - gammaln(half) + gammaln(n if model.open_ended else n + 1)
        total -= half * (np.log(2 * (n + 1)) + (n + 1) * np.log(spread))
    return total


def blobs(n=45, seed=0, distance=4.0):
    classes = np.arange(n) % 3
    stream = np.random.default_rng(seed)
    return stream.normal(size=(n, 30)) + distance * np.eye(3).repeat(10, axis=1)[classes], classes


@pytest.mark.parametrize(
    ("n_clusters", "dim", "scores", "labels"),
    [
        pytest.param(None, 1.1401606007, (-3.7357091995, -2.8526110616), WHOLE, id="phen_5"),
        pytest.param(2, 1.6541878310, (-1.2289029870, -2.1346482527), HALVES, id="phen_6"),
    ],
)
def test_phen_5_phen_6_dimension_scores_and_labels(n_clusters, dim, scores, labels):
    found = gibbs_cluster(T, n_clusters)
    assert found.effective_dim == pytest.approx(dim, abs=1e-10)
    assert found.labels.tolist() == labels
    assert found.scores.max() == pytest.approx(max(scores), abs=1e-10)
    chains = Chains(*setting(T, n_clusters or 6, n_clusters is None), np.array([HALVES, WHOLE]))
    assert_allclose(chains.scores(), scores, rtol=0, atol=1e-10)


def test_the_likelihood_is_a_multivariate_t_density():
    X = T[:4] / 3
    score = Chains(X @ X.T, Model(2, 1, False), np.zeros((1, 4), dtype=int)).scores()[0]
    density = multivariate_t(shape=np.kron(np.eye(4) + 1, np.eye(2)) / 4, df=2).logpdf(X.ravel())
    assert score - gammaln(5) - 4 * np.log(np.pi) == pytest.approx(density, abs=1e-12)


@pytest.mark.parametrize(
    ("n_slots", "open_ended", "n_states", "exact"),
    [(6, True, 203, (0.6065769698, 0.3653327191)), (2, False, 64, (0.8437101906, 0.3276611692))],
)
def test_phen_7_the_sampler_agrees_with_enumeration(n_slots, open_ended, n_states, exact):
    gram, model = setting(T, n_slots, open_ended)
    states = np.array(list(itertools.product(range(n_slots), repeat=6)))
    if open_ended:  # Each partition once: a new label is always the next number.
        highest = np.maximum.accumulate(states, axis=1)
        states = states[(np.diff(highest, prepend=-1) <= 1).all(axis=1)]
    assert len(states) == n_states
    weights = softmax(Chains(gram, model, states).scores())
    pairwise = np.average(states[:, :, None] == states[:, None], axis=0, weights=weights)
    assert_allclose(pairwise[0, [1, 5]], exact, rtol=0, atol=1e-10)

    streams = np.random.default_rng(0).spawn(250)
    chains, visited = Chains(gram, model, np.zeros((250, 6), dtype=int)), []
    for _ in range(210):
        chains.sweep(streams)
        visited.append(chains.labels.copy())
    visited = np.concatenate(visited[10:])
    assert_allclose((visited[:, :, None] == visited[:, None]).mean(axis=0), pairwise, atol=0.02)


@pytest.mark.parametrize("open_ended", [True, False])
def test_greedy_sweeps_follow_the_path_of_one_sample_at_a_time(open_ended):
    gram, model = setting(blobs(140, distance=1.2)[0], 4, open_ended)
    expected = np.random.default_rng(1).integers(2 if open_ended else 4, size=(2, 140))
    chains = Chains(gram, model, expected)
    for _ in range(3):
        for labels, i in itertools.product(expected, range(140)):
            trials = np.where(np.arange(140) == i, np.arange(4)[:, None], labels)
            labels[i] = np.argmax(np.round([plain_score(gram, model, t) for t in trials], 9))
        chains.sweep()
        assert_array_equal(chains.labels, expected)
    assert_allclose(chains.scores(), [plain_score(gram, model, labels) for labels in expected])


def test_no_single_move_improves_a_kept_partition():
    gram, model = setting(blobs(distance=0.7)[0], 3, False)
    kept, scores = run_chains(gram, model, 1, np.random.SeedSequence(0).spawn(4))
    for labels, score in zip(kept, scores, strict=True):
        assert score == pytest.approx(plain_score(gram, model, labels))
        neighbours = [np.where(np.arange(45) == i, k, labels) for i in range(45) for k in range(3)]
        assert Chains(gram, model, np.array(neighbours)).scores().max() < score + 1e-9


def test_a_chain_starts_with_each_sample_at_its_nearest_centre():
    gram, model = setting(np.repeat(T, 2, axis=0), 12, False)
    labels = _start(gram, model, np.random.default_rng(0))
    assert adjusted_rand_index(labels, np.arange(12) // 2) == 1


def test_the_best_state_is_kept_rather_than_the_last():
    # The chains wander over all of T's partitions, so only their memory makes them agree.
    assert_allclose(gibbs_cluster(T, 2).scores, -1.2289029870)


@pytest.mark.parametrize("correlation", [0, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_phen_8_noise_is_one_cluster(correlation, seed):
    stream = np.random.default_rng(seed)
    shared = stream.normal(size=(60, 20)).repeat(100, axis=1)
    noise = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * stream.normal(
        size=(60, 2000)
    )
    assert gibbs_cluster(noise).n_clusters == 1


@pytest.mark.parametrize("seed", [None, 1, 2, 3, 4])
def test_golub_classes_are_found(seed):
    X, y = load_golub()
    assert adjusted_rand_index(gibbs_cluster(X, 2, seed=seed).labels, y) >= 0.95


def test_few_chains_end_in_golubs_poorer_optimum():
    # A third do from one start, and 20 such chains give the wrong majority once in 30 seeds.
    scores = gibbs_cluster(load_golub()[0], 2, n_chains=200).scores
    assert (scores < scores.max() - 1).mean() < 0.2


def test_the_result_is_labelled_and_numbered_by_first_appearance():
    X, classes = blobs()
    names = [f"s{i}" for i in range(len(X))]
    found = pickle.loads(pickle.dumps(gibbs_cluster(pd.DataFrame(X, names), n_chains=3)))
    assert found.labels.to_dict() == dict(zip(names, classes, strict=True))
    assert found.n_clusters == 3
    assert_array_equal(found.partitions, [classes] * 3)
    assert list(found.pairwise.index) == list(found.pairwise) == list(found.partitions) == names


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
    X, _ = blobs(distance=0.5)
    plain, changed = (gibbs_cluster(data, 3, n_sweeps=5) for data in (X, change(X)))
    assert_array_equal(changed.partitions, plain.partitions)
    assert_allclose(changed.scores, plain.scores)


def test_scale_divides_by_the_standard_deviation():
    X = blobs()[0] * np.geomspace(1, 1e4, 30)
    assert_allclose(gibbs_cluster(X, 3, scale=True).scores, gibbs_cluster(X / X.std(0), 3).scores)


def test_the_dimension_is_at_most_the_number_of_varying_genes():
    simplex = np.column_stack([np.eye(5), np.ones(5)])
    assert gibbs_cluster(simplex, 1).effective_dim == 5
    assert gibbs_cluster([[1, 0], [-1, 0], [0, 1], [0, -1]], 1).effective_dim == 2


def test_a_larger_dimension_gives_more_clusters_and_a_full_chain_warns():
    X, _ = load_golub()
    with pytest.warns(UserWarning, match="filled all 5 clusters"):
        found = gibbs_cluster(X, effective_dim=3051, max_clusters=5)
    assert found.effective_dim == 3051
    assert found.n_clusters > gibbs_cluster(X).n_clusters


def test_the_seed_decides_the_chains():
    X, _ = blobs(distance=0.5)
    scores = [gibbs_cluster(X, 3, n_sweeps=2, seed=seed).scores for seed in (None, None, 1)]
    assert scores[0].equals(scores[1])
    assert not scores[0].equals(scores[2])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.where(T == 5, np.nan, T), "missing"),
        (np.where(T == 5, np.inf, T), "infinite"),
        ([[1, 2], [3], [4, 5]], "different lengths"),
        (np.empty((0, 2)), "empty"),
    ],
)
def test_phen_15_bad_data(X, message):
    with pytest.raises(ValueError, match=f"X .*{message}"):
        gibbs_cluster(X)


@pytest.mark.parametrize(
    "arguments",
    [
        {"X": T[:2]},
        {"X": np.full((5, 3), 0.1)},
        {"n_clusters": 0},
        {"n_clusters": 7},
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
