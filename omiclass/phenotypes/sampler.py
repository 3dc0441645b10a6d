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

from rbase_py.arrays import Floats, Ints

_GREEDY_SWEEPS = 20


class Model(NamedTuple):
    """What the score of a partition depends on, besides the data."""

    dim: float
    n_slots: int
    open_ended: bool
    """Whether the number of clusters is to be found, under a Chinese-restaurant prior."""


class Chains:
    """Several chains, each a labelling of the same samples, advanced together."""

    def __init__(self, gram: Floats, model: Model, labels: Ints) -> None:
        n_chains, n = labels.shape
        self.gram, self.model, self.labels = gram, model, labels.copy()
        self._lengths = gram.diagonal().copy()
        self._offsets = model.n_slots * np.arange(n_chains)[:, None]
        self._lookahead = 1

        sizes, half = np.arange(n + 2), model.dim / 2
        log_prior = gammaln(np.maximum(sizes, 1) if model.open_ended else sizes + 1)
        self._by_size = (
            gammaln(half * (sizes + 1)) - gammaln(half) - half * np.log(2 * (sizes + 1)) + log_prior
        )

        slots = (labels + self._offsets).ravel()
        membership = csr_array(
            (np.ones(labels.size), (slots, np.tile(np.arange(n), n_chains))),
            shape=(n_chains * model.n_slots, n),
        )
        # Each sample's inner product with each cluster's sum: chains x slots x samples.
        self._products = (membership @ gram).reshape(n_chains, model.n_slots, n)
        self._tally()

    def scores(self) -> Floats:
        """Each chain's log likelihood plus log prior, up to a constant."""
        return self._score(self._size, self._trace, self._block).sum(axis=1)

    def sweep(self, streams: Sequence[np.random.Generator] | None = None) -> int:
        """Redraw each sample's slot in turn, or without `streams` take the likeliest.

        Most samples stay where they are, and leave the state as it was. So each chain weighs
        several samples at once and skips to the first that moves, which gives exactly the path
        of one sample at a time. Returns the number of moves.
        """
        n_chains, n = self.labels.shape
        draws = None if streams is None else np.array([stream.random(n) for stream in streams])
        chains, position = np.arange(n_chains), np.zeros(n_chains, dtype=np.intp)
        n_moves = 0
        while len(chains):
            samples = np.minimum(position[:, None] + np.arange(self._lookahead), n - 1)
            cells = chains[:, None], samples
            current = self.labels[cells]
            log_odds = self._log_odds(chains, samples, current)
            chosen = log_odds.argmax(axis=0) if draws is None else _draw(log_odds, draws[cells])
            moves = chosen != current
            movers = moves.any(axis=1).nonzero()[0]
            first = moves[movers].argmax(axis=1)
            self._move(chains[movers], samples[movers, first], chosen[movers, first])
            n_moves += len(movers)
            position += self._lookahead
            position[movers] = samples[movers, first] + 1
            chains, position = chains[position < n], position[position < n]
        self._tally()
        # A step's fixed cost is that of about 4000 log odds; those past a move are wasted.
        stay = self.labels.size / (n_moves + n_chains)
        self._lookahead = int(min(n, 1 + np.sqrt(4000 * stay / self._size.size)))
        return n_moves

    def _score(self, size: Ints, trace: Floats, block: Floats) -> Floats:
        """A cluster's share of the score, with its mean and variance integrated out."""
        weight = size + 1.0
        spread = 0.5 + trace - block / weight
        return self._by_size[size] - self.model.dim / 2 * weight * np.log(spread)

    def _log_odds(self, chains: Ints, samples: Ints, current: Ints) -> Floats:
        """The score with a sample in a slot less that without it: slots x chains x samples."""
        size, trace, block = (
            x[chains].T[..., None] for x in (self._size, self._trace, self._block)
        )
        slots = np.arange(self.model.n_slots)[:, None, None]
        products = self._products[chains[:, None], slots, samples]
        lengths = self._lengths[samples]
        now = self._score(size, trace, block)
        log_odds = self._score(size + 1, trace + lengths, block + lengths + 2 * products) - now

        row = np.arange(len(chains))[:, None]
        own, cluster = (current, row, np.arange(samples.shape[1])), (current, row, 0)
        others = size[cluster] - 1
        log_odds[own] = now[cluster] - self._score(
            others, trace[cluster] - lengths, block[cluster] + lengths - 2 * products[own]
        )
        if self.model.open_ended:
            # One empty slot stands for a new cluster. For a sample on its own, that is its own.
            empty = size == 0
            log_odds[empty & ((empty.cumsum(axis=0) > 1) | (others == 0))] = -np.inf
        return log_odds

    def _move(self, chains: Ints, samples: Ints, targets: Ints) -> None:
        """Move one sample in each of some chains."""
        sources, lengths = self.labels[chains, samples], self._lengths[samples]
        self.labels[chains, samples] = targets
        for slots, sign, update in ((sources, -1, np.subtract), (targets, 1, np.add)):
            self._size[chains, slots] += sign
            self._trace[chains, slots] += sign * lengths
            self._block[chains, slots] += (
                lengths + 2 * sign * self._products[chains, slots, samples]
            )
            for chain, slot, sample in np.array([chains, slots, samples]).T.tolist():
                products = self._products[chain, slot]
                update(products, self.gram[sample], out=products)

    def _tally(self) -> None:
        """Add the clusters' totals up afresh, which also clears their rounding errors."""
        shape = len(self.labels), self.model.n_slots
        slots = (self.labels + self._offsets).ravel()
        own = np.take_along_axis(self._products, self.labels[:, None], axis=1).ravel()

        def total(weights: Floats | None) -> np.ndarray:
            return np.bincount(slots, weights, minlength=shape[0] * shape[1]).reshape(shape)

        self._size, self._block = total(None), total(own)
        self._trace = total(np.tile(self._lengths, shape[0]))


def run_chains(
    gram: Floats, model: Model, n_sweeps: int, seeds: Sequence[np.random.SeedSequence]
) -> tuple[Ints, Floats]:
    """Run one chain per seed. Return each one's best partition, polished, and its score."""
    streams = [np.random.default_rng(seed) for seed in seeds]
    chains = Chains(gram, model, np.array([_start(gram, model, stream) for stream in streams]))
    best, best_scores = chains.labels.copy(), np.full(len(seeds), -np.inf)
    for _ in range(n_sweeps):
        chains.sweep(streams)
        scores = chains.scores()
        better = scores > best_scores
        best[better], best_scores[better] = chains.labels[better], scores[better]
    chains = Chains(gram, model, best)
    for _ in range(_GREEDY_SWEEPS):
        if not chains.sweep():
            break
    return chains.labels, chains.scores()


def _start(gram: Floats, model: Model, stream: np.random.Generator) -> Ints:
    """Take random samples as centres, and put each sample with the nearest."""
    centres = stream.choice(len(gram), model.n_slots, replace=False)
    return (gram[centres, centres][:, None] - 2 * gram[centres]).argmin(axis=0)


def _draw(log_odds: Floats, uniforms: Floats) -> Ints:
    """Draw along the first axis, with probabilities in proportion to the odds."""
    # The floor avoids exp's slow path for underflow, and is far below what a draw can resolve.
    odds = np.exp(np.maximum(log_odds - log_odds.max(axis=0), -100.0))
    cumulative = odds.cumsum(axis=0)
    return (cumulative < (1 - uniforms) * cumulative[-1]).sum(axis=0)
