"""The evidence for each number of clusters, and the choice among them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from omiclass.core.jobs import run_jobs
from omiclass.phenotypes.partitions import pairwise_posterior
from omiclass.phenotypes.sampler import run_chain
from omiclass.phenotypes.views import Views
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import progress, quietly

_REFERENCES = 3
_LEAST_GAP = 0.08
_LEAST_GAP_SDS = 3
_LEAST_STABILITY = 0.5
_CLEAR_GAP = 0.5
_ALWAYS_TRIED = 10
_PATIENCE = 3
_MOST_PAIRED = 1000
_SHARES = pd.Index(np.arange(21) / 20, name="share")


class Trial(NamedTuple):
    """What the chains found with one number of clusters."""

    pair_counts: Ints
    """The number of pairs of samples that 0, 1, ..., all the chains join."""
    gaps: Floats
    """Chains x references: the gap statistics."""


def weigh_evidence(
    views: Views,
    most: int,
    n_sweeps: int,
    seeds: Sequence[np.random.SeedSequence],
    n_jobs: int | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Try 2, 3, ... clusters until the score stops rising. Return the tables of `tabulate`."""
    trials: dict[int, Trial] = {}
    evidence, cdf = tabulate(trials)
    for k in progress(range(2, most + 1), "Numbers of clusters"):
        chains = enumerate(zip(views.for_chains(k, len(seeds)), seeds, strict=True))
        jobs = [(points, k, n_sweeps, seed, at) for at, (points, seed) in chains]
        with quietly():  # One bar is enough.
            partitions, found = zip(*run_jobs(_try_chain, jobs, n_jobs, "Chains"), strict=True)
        gaps = np.array(found[::2])
        trials[k] = Trial(_pair_counts(np.array(partitions)), gaps)
        evidence, cdf = tabulate(trials)
        rising = k < evidence.score.idxmax() + _PATIENCE and gaps.mean() > _LEAST_GAP
        if k >= _ALWAYS_TRIED and not rising:
            break
    return evidence, cdf


def tabulate(trials: Mapping[int, Trial]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The evidence, and the distribution function of the pairwise shares, with a row for each k."""
    ks = pd.Index(list(trials), dtype=int, name="k")
    columns = ["stability", "pac", "delta_area", "gap", "gap_sd"]
    measures, cdf = np.zeros((len(ks), len(columns))), np.zeros((len(ks), len(_SHARES)))
    last_area = 0.0
    for row, (counts, gaps) in enumerate(trials.values()):
        weights, shares = counts / counts.sum(), np.arange(len(counts)) / (len(counts) - 1)
        joined = weights @ shares
        area = 1 - joined  # Under the distribution function.
        measures[row] = (
            weights @ (shares - joined) ** 2 / (joined * area or 1),  # Fleiss' kappa.
            weights @ ((shares > 0.1) & (shares < 0.9)),
            area / last_area - 1 if last_area else area,
            gaps.mean(),
            np.sqrt(gaps.var(axis=1, ddof=1).mean()),
        )
        cdf[row], last_area = weights @ (shares[:, None] <= _SHARES.to_numpy()), area
    evidence = pd.DataFrame(measures, ks, columns)
    # Skew and heavy tails give a small gap at any k, so only a clear one counts in full.
    evidence["score"] = evidence.stability + evidence.gap * (evidence.gap / _CLEAR_GAP).clip(0, 1)
    return evidence, pd.DataFrame(cdf, ks, _SHARES)


def best_count(evidence: pd.DataFrame) -> int:
    """The number of best score, or 1 if no number gives clusters that are both real and stable."""
    real = evidence.gap > np.maximum(_LEAST_GAP, _LEAST_GAP_SDS * evidence.gap_sd)
    stable = evidence.stability > _LEAST_STABILITY
    return int(evidence.score.idxmax()) if (real & stable).any() else 1


def _try_chain(
    points: Floats, k: int, n_sweeps: int, seed: np.random.SeedSequence, chain: int
) -> tuple[Ints, list[float]]:
    """A partition, and for an even chain its gap statistics (Tibshirani et al. 2001).

    Each reference is one normal cloud with exactly the covariance of the points. Odd chains may
    see the samples at one length, which makes two classes of any gradient.
    """
    run = partial(run_chain, k=k, n_sweeps=n_sweeps, seed=seed, chain=chain)
    found, stream, gaps = run(points), np.random.default_rng(seed), []
    for _ in range(0 if chain % 2 else _REFERENCES):
        noise = stream.standard_normal(points.shape)
        reference = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.linalg.norm(points, axis=0)
        gaps.append(np.log(run(reference).unexplained / found.unexplained))
    return found.labels, gaps


def _pair_counts(partitions: Ints) -> Ints:
    """How many pairs 0, 1, ... chains join. Of a large cohort, a random subset will do."""
    chosen = np.random.default_rng(0).permutation(partitions.shape[1])[:_MOST_PAIRED]
    shares = pairwise_posterior(partitions[:, chosen]).to_numpy()[np.triu_indices(len(chosen), 1)]
    joining = np.rint(shares * len(partitions)).astype(np.intp)
    return np.bincount(joining, minlength=len(partitions) + 1)
