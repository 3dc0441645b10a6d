"""The evidence for each number of clusters, and the choice among them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import SeedSequence

from omiclass.core.jobs import run_jobs
from omiclass.phenotypes.partitions import pairwise_posterior
from omiclass.phenotypes.sampler import run_chain
from omiclass.phenotypes.views import Views
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import progress, quietly

_REFERENCES = 3
"""The normal clouds that a chain's clusters are compared with."""
_LEAST_GAP = 0.08
_LEAST_GAP_SDS = 3
_LEAST_STABILITY = 0.5
"""What real clusters must exceed; chosen so that simulated noise gives one cluster."""
_CLEAR_GAP = 0.5
"""Skew and heavy tails give a small gap at any k, so only one of this size counts in full."""
_ALWAYS_TRIED = 10
_PATIENCE = 3
"""The search goes at least so far, and ends so many numbers after the best."""
_MOST_PAIRED = 1000
"""Of a larger cohort, a random subset shows the distribution of the pairwise shares."""
_SHARES = pd.Index(np.arange(21) / 20, name="share")
_COLUMNS = ["stability", "pac", "delta_area", "gap", "gap_sd", "score"]


def no_evidence() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of `weigh_evidence`, with no rows."""
    ks = pd.Index([], dtype=int, name="k")
    return pd.DataFrame(0.0, ks, _COLUMNS), pd.DataFrame(0.0, ks, _SHARES)


def weigh_evidence(
    views: Views, most: int, n_sweeps: int, seeds: Sequence[SeedSequence], n_jobs: int | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Try 2, 3, ... clusters until the score stops rising.

    Returns the evidence and the distribution function of the pairwise shares, a row for each k.
    """
    evidence, cdf = no_evidence()
    last_area = 0.0
    for k in progress(range(2, most + 1), "Numbers of clusters"):
        seen = views.for_chains(k, len(seeds))
        jobs = [(seen[chain], k, n_sweeps, seed, chain) for chain, seed in enumerate(seeds)]
        with quietly():  # One bar is enough.
            partitions, found = zip(*run_jobs(_try_chain, jobs, n_jobs, "Chains"), strict=True)
        shares, gaps = _sorted_shares(np.array(partitions)), np.array(found[::2])
        area = 1 - shares.mean()  # Under the distribution function.
        stability = shares.var() / (area * (1 - area)) if 0 < area < 1 else 0.0  # Fleiss' kappa.
        pac = np.mean((shares > 0.1) & (shares < 0.9))  # As Senbabaoglu et al. (2014) define it.
        delta_area = area / last_area - 1 if last_area else area
        gap, gap_sd = gaps.mean(), np.sqrt(gaps.var(axis=1, ddof=1).mean())
        score = stability + gap * np.clip(gap / _CLEAR_GAP, 0, 1)
        evidence.loc[k] = [stability, pac, delta_area, gap, gap_sd, score]
        cdf.loc[k] = shares.searchsorted(_SHARES, side="right") / len(shares)
        last_area = area
        rising = k < evidence.score.idxmax() + _PATIENCE and gap > _LEAST_GAP
        if k >= _ALWAYS_TRIED and not rising:
            break
    return evidence, cdf


def best_count(evidence: pd.DataFrame) -> int:
    """The number of best score, or 1 if no number gives clusters that are both real and stable."""
    real = evidence.gap > np.maximum(_LEAST_GAP, _LEAST_GAP_SDS * evidence.gap_sd)
    stable = evidence.stability > _LEAST_STABILITY
    return int(evidence.score.idxmax()) if (real & stable).any() else 1


def _try_chain(
    points: Floats, k: int, n_sweeps: int, seed: SeedSequence, chain: int
) -> tuple[Ints, list[float]]:
    """A partition, and for an even chain its gap statistics (Tibshirani et al. 2001).

    Each reference is one normal cloud with exactly the covariance of the points. Odd chains may
    see the samples at one length, which makes two classes of any gradient.
    """
    run = partial(run_chain, k=k, n_sweeps=n_sweeps, seed=seed, chain=chain)
    found, stream, gaps = run(points), np.random.default_rng(seed), []
    if chain % 2:
        return found.labels, []
    for _ in range(_REFERENCES):
        noise = stream.standard_normal(points.shape)
        reference = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.linalg.norm(points, axis=0)
        gaps.append(np.log(run(reference).unexplained / found.unexplained))
    return found.labels, gaps


def _sorted_shares(partitions: Ints) -> Floats:
    """For each pair of samples, the share of the chains that join it."""
    chosen = np.random.default_rng(0).permutation(partitions.shape[1])[:_MOST_PAIRED]
    pairwise = pairwise_posterior(partitions[:, chosen]).to_numpy()
    return np.sort(pairwise[np.triu_indices(len(chosen), 1)])
