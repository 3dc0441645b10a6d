"""The mixture model and its sampler, against their definitions."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import dirichlet_multinomial, multivariate_t, norm

from omiclass import adjusted_rand_index
from omiclass.phenotypes.sampler import VAGUE, Mixture, run_chain

T = np.array([(0, 0), (1, 0), (0, 2), (3, 2), (5, 3), (2, 6)], dtype=float)
T -= T.mean(axis=0)


def log_prior(mixture, labels):
    """The probability of the sizes, shared among the labellings that have them."""
    sizes = np.bincount(labels, minlength=mixture.k)
    of_sizes = dirichlet_multinomial.logpmf(sizes, [mixture.concentration] * mixture.k, len(labels))
    return of_sizes + sum(np.log(np.arange(1, size + 1)).sum() for size in sizes)


def log_posterior(mixture, labels):
    """With the means and the variance integrated out, the data follow a multivariate t."""
    shape = np.eye(len(labels)) + (labels[:, None] == labels) / VAGUE
    density = multivariate_t(shape=np.kron(shape, np.eye(2)), df=VAGUE)
    return density.logpdf(mixture.points.ravel()) + log_prior(mixture, labels)


@pytest.mark.parametrize(("k", "chain"), [(2, 0), (3, 0), (2, 1)])
def test_phen_7_the_sampler_agrees_with_enumeration(k, chain):
    mixture = Mixture(T, k, chain)
    states = np.array(list(itertools.product(range(k), repeat=len(T))))
    weights = softmax([log_posterior(mixture, labels) for labels in states])
    exact = np.average(states[:, :, None] == states[:, None], axis=0, weights=weights)
    assert np.ptp(exact) > 0.05

    stream, visited = np.random.default_rng(0), []
    state = mixture.start(500, stream)
    for _ in range(1500):
        state = mixture.sweep(state, stream)
        visited.append((state.labels[:, :, None] == state.labels[:, None]).mean(axis=0))
    assert_allclose(np.mean(visited[700:], axis=0), exact, atol=0.02)


def test_the_score_is_the_best_log_likelihood_plus_the_log_prior():
    mixture = Mixture(T, 2)
    states = np.array([[0, 0, 0, 1, 1, 1], [0, 1, 0, 1, 0, 0], [0] * 6])
    expected = []
    for labels in states:
        means = np.array([mixture.points[labels == label].mean(axis=0) for label in labels])
        residuals = mixture.points - means
        likelihood = norm.logpdf(residuals, scale=residuals.std()).sum()
        expected.append(likelihood + log_prior(mixture, labels))
    # The vague priors shift the score a little.
    assert_allclose(np.diff(mixture.score(mixture.state(states))), np.diff(expected), atol=0.06)


def test_a_chain_keeps_the_best_partition():
    mixture = Mixture(T, 2)
    scores = mixture.score(mixture.state(np.array(list(itertools.product(range(2), repeat=6)))))
    for seed in np.random.SeedSequence(0).spawn(5):
        assert run_chain(T, 2, 50, seed).score == pytest.approx(scores.max())


def test_a_start_gives_each_distant_group_a_centre():
    stream, groups = np.random.default_rng(0), np.arange(60) % 12
    points = 50 * np.eye(12)[groups] + stream.normal(size=(60, 12))
    starts = Mixture(points - points.mean(axis=0), 12).start(5, stream).labels
    assert_array_equal([adjusted_rand_index(labels, groups) for labels in starts], 1)
