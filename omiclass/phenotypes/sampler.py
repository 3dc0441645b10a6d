"""A collapsed Gibbs sampler for a mixture of spherical normals, on the samples' Gram matrix.

A cluster enters the score only through its size, the sum of its members' squared lengths
(`trace`) and the sum of its whole block of the Gram matrix (`block`). Every step works element by
element and without BLAS, so a chain's path does not depend on which chains run beside it, or where.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from rbase_py.arrays import Floats, Ints, blocks

_GREEDY_SWEEPS = 20
_RUN = 64


class Model(NamedTuple):
    """What the score of a partition depends on, besides the data."""

    dim: float
    n_slots: int
    open_ended: bool
    """Whether the number of clusters is to be found, under a Chinese-restaurant prior."""


class _Clusters(NamedTuple):
    """Totals, as chains x slots."""

    size: Ints
    trace: Floats
    block: Floats
    score: Floats


class Chains:
    """Several chains, each a labelling of the same samples, advanced together."""

    def __init__(self, gram: Floats, model: Model, labels: Ints) -> None:
        n_chains, n = labels.shape
        self.gram, self.model, self.labels = gram, model, labels.astype(np.int16)
        self._offsets = model.n_slots * np.arange(n_chains)
        sizes, half = np.arange(n + 2), model.dim / 2
        log_prior = gammaln(np.maximum(sizes, 1) if model.open_ended else sizes + 1)
        self._by_size = (
            gammaln(half * (sizes + 1)) - gammaln(half) - half * np.log(2 * (sizes + 1)) + log_prior
        )

        clusters = (labels + self._offsets[:, None]).ravel()
        samples = np.tile(np.arange(n), n_chains)
        shape = n_chains, model.n_slots
        members = csr_array((np.ones(labels.size), (clusters, samples)), (np.prod(shape), n))
        # The inner products of each cluster's sum with each sample. They are brought up to date
        # a run of samples at a time, so each run remembers the labels that they stand for.
        self._products = members @ gram
        self._runs = [(run, self.labels.copy()) for run in blocks(n, 1, cells=_RUN)]

        size = np.bincount(clusters, minlength=members.shape[0])
        trace = members @ gram.diagonal()
        block = np.bincount(clusters, self._products[clusters, samples], minlength=len(size))
        totals: list[np.ndarray] = [size, trace, block]
        self._clusters = self._score(*(np.reshape(total, shape) for total in totals))

    def scores(self) -> Floats:
        """Each chain's log likelihood plus log prior, up to a constant."""
        return self._clusters.score.sum(axis=1)

    def sweep(self, streams: Sequence[np.random.Generator] | None = None) -> bool:
        """Redraw each sample's slot in turn, or take the likeliest. Tell whether any moved."""
        before = self.labels.copy()
        for run, seen in self._runs:
            shape = run.stop - run.start, self.model.n_slots
            noise = np.zeros((shape[0], 1, 1))
            if streams is not None:  # Gumbel noise, with which the largest log odds are a draw.
                noise = -np.log(np.stack([s.standard_exponential(shape) for s in streams], axis=1))
            self._catch_up(run, seen)
            self._redraw(run, noise)
        return not np.array_equal(self.labels, before)

    def _score(self, size: Ints, trace: Floats, block: Floats) -> _Clusters:
        """Add to clusters' totals their score, with the mean and variance integrated out."""
        weight = size + 1.0
        spread = 0.5 + trace - block / weight
        score = self._by_size.take(size) - self.model.dim / 2 * weight * np.log(spread)
        return _Clusters(size, trace, block, score)

    def _catch_up(self, run: slice, seen: np.ndarray) -> None:
        """Update a run's products for the samples whose labels are no longer those `seen`."""
        chains, samples = np.divmod(np.flatnonzero(seen != self.labels), len(self.gram))
        if len(samples):
            slots = np.array([seen[chains, samples], self.labels[chains, samples]])
            cells = (slots + self._offsets[chains]).ravel(), np.tile(samples, 2)
            moves = csr_array((np.repeat([-1.0, 1.0], len(samples)), cells), self._products.shape)
            self._products[:, run] += moves @ self.gram[:, run]
            seen[:] = self.labels

    def _redraw(self, run: slice, noise: Floats) -> None:
        """Take a run's samples in turn. Working arrays are samples x chains x slots.

        A sample that stays put in every chain changes nothing. So while none moves, ever more are
        weighed at once, which gives exactly the path of one at a time.
        """
        now, gram, labels = self._clusters, self.gram[run, run], self.labels[:, run].T
        slots, lengths = np.arange(self.model.n_slots), gram.diagonal()[:, None, None]
        own = labels[..., None] == slots
        sign = 1 - 2 * own  # A sample would leave its own slot, and join any other.
        signed_lengths, twice_sign = sign * lengths, 2.0 * sign
        products = self._products[:, run].copy()
        by_sample = products.T.reshape(own.shape)
        start, width = 0, 1
        while start < len(labels):
            ahead = slice(start, start + width)
            then = self._score(
                now.size + sign[ahead],
                now.trace + signed_lengths[ahead],
                now.block + lengths[ahead] + twice_sign[ahead] * by_sample[ahead],
            )
            log_odds = (then.score - now.score) * sign[ahead] + noise[ahead]
            if self.model.open_ended:  # Only the first empty slot stands for a new cluster.
                empty = now.size == own[ahead]
                log_odds[empty & (slots > empty.argmax(axis=2, keepdims=True))] = -np.inf
            chosen = log_odds.argmax(axis=2)
            movers = (chosen != labels[ahead]).nonzero()[0]
            if not len(movers):
                start, width = start + width, 4 * width
                continue
            first = int(movers[0])
            sample = start + first
            labels[sample] = chosen[first]
            changed = (chosen[first, :, None] == slots) != own[sample]
            for total, updated in zip(now, then, strict=True):
                np.copyto(total, updated[first], where=changed)
            products[changed.ravel()] += sign[sample][changed][:, None] * gram[sample]
            start, width = sample + 1, first + 1


def run_chains(
    gram: Floats, model: Model, n_sweeps: int, seeds: Sequence[np.random.SeedSequence]
) -> tuple[Ints, Floats]:
    """Run one chain per seed. Return each one's best partition, polished, and its score."""
    streams = [np.random.default_rng(seed) for seed in seeds]
    best = np.zeros((len(seeds), len(gram)), dtype=np.intp)
    best_scores = np.full(len(seeds), -np.inf)
    # With no spare slot to grow in, a chain seldom leaves the optimum next to its start. A second
    # start halfway keeps poor optima from winning the vote of the chains by chance.
    for sweeps in np.array_split(np.arange(n_sweeps), 1 if model.open_ended else 2):
        chains = Chains(gram, model, np.array([_start(gram, model, stream) for stream in streams]))
        for _ in sweeps:
            chains.sweep(streams)
            scores = chains.scores()
            better = scores > best_scores
            best[better], best_scores[better] = chains.labels[better], scores[better]
    chains = Chains(gram, model, best)
    for _ in range(_GREEDY_SWEEPS):
        if not chains.sweep():
            break
    return chains.labels.astype(np.intp), chains.scores()


def _start(gram: Floats, model: Model, stream: np.random.Generator) -> Ints:
    """Take random samples as centres, and put each sample with the nearest."""
    centres = stream.choice(len(gram), model.n_slots, replace=False)
    return (gram[centres, centres][:, None] - 2 * gram[centres]).argmin(axis=0)
