"""Find classes of samples without labels, by the consensus of several Gibbs chains."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from omiclass.evaluation.jobs import as_n_jobs, spawn_seeds
from omiclass.phenotypes.partitions import (
    consensus_partition,
    pairwise_posterior,
    require_few_samples,
)
from omiclass.phenotypes.sampler import Model, run_chains
from rbase_py.arguments import as_count, as_number
from rbase_py.arrays import Floats, blocks
from rbase_py.matrix import as_matrix, require_finite
from rbase_py.messages import warn
from rbase_py.record import Record


class Clustering(Record):
    """The result of `gibbs_cluster`. Clusters are numbered from 0 in order of first appearance."""

    labels: pd.Series
    """Each sample's consensus cluster."""
    pairwise: pd.DataFrame
    """Samples x samples: the share of chains that put two samples together."""
    partitions: pd.DataFrame
    """Chains x samples: the partition kept from each chain."""
    scores: pd.Series
    """Each kept partition's log likelihood plus log prior, up to a constant."""
    n_clusters: int
    """The number of consensus clusters."""
    effective_dim: float
    """The number of independent dimensions that the genes were taken to be worth."""


def gibbs_cluster(
    X: Any,
    n_clusters: int | None = None,
    *,
    n_chains: int = 20,
    n_sweeps: int = 50,
    scale: bool = False,
    max_clusters: int = 30,
    effective_dim: float | None = None,
    seed: int | None = None,
    n_jobs: int | None = 1,
) -> Clustering:
    """Cluster samples with a Bayesian mixture of spherical normals.

    Each Gibbs chain gives its best partition, and the labels are their consensus.

    Parameters
    ----------
    X : DataFrame or array of shape (n_samples, n_genes)
        On a log-like scale, without gaps, with 3 to 15,000 samples. Constant genes play no part.
    n_clusters : int, optional
        The number of clusters. If it is left out, take the number found as a suggestion.
    n_chains : int, default 20
    n_sweeps : int, default 50
        How often each chain redraws the cluster of every sample. With `n_clusters`, a chain
        starts afresh halfway.
    scale : bool, default False
        Divide each gene by its standard deviation. Use it only for features in mixed units.
    max_clusters : int, default 30
        The most clusters that a chain can hold when `n_clusters` is left out.
    effective_dim : float, optional
        How many independent dimensions the genes are worth; by default, estimated from their
        correlation. A larger value gives more clusters.
    seed : int, optional
        Without one, the result is still the same on every run.
    n_jobs : int, default 1
        joblib workers, or -1 for all. It does not change the result.

    Returns
    -------
    Clustering
        `labels`, `pairwise`, `partitions`, `scores`, `n_clusters` and `effective_dim`.

    Examples
    --------
    >>> gibbs_cluster([[0, 0], [1, 0], [0, 2], [4, 4], [5, 3], [6, 6]], 2).labels.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    data = as_matrix(X, "X")
    n = len(data.rows)
    if n < 3:
        raise ValueError(f"X has {n} sample(s); give at least 3, one per row.")
    require_few_samples(n, "X")
    require_finite(data, "X")
    max_clusters = as_count(max_clusters, "max_clusters")
    open_ended = n_clusters is None
    n_slots = min(max_clusters, n) if open_ended else as_count(n_clusters, "n_clusters", high=n)
    seeds = spawn_seeds(seed, as_count(n_chains, "n_chains"))
    n_sweeps, n_jobs = as_count(n_sweeps, "n_sweeps"), as_n_jobs(n_jobs)
    if effective_dim is not None:
        effective_dim = as_number(effective_dim, "effective_dim", 0, 1e9, ends=False)

    gram, n_genes = gram_matrix(data.values, scale)
    model = Model(effective_dim or estimate_dim(gram, n_genes, open_ended), n_slots, open_ended)
    # Chains that share a worker share each numpy call, so there are as few batches as workers,
    # unless their tables of slots x samples would grow past about 100 MB.
    per_worker = -(-len(seeds) // effective_n_jobs(n_jobs))
    batches = blocks(len(seeds), 1, cells=min(per_worker, (1 << 24) // (n_slots * n)))
    runs = Parallel(n_jobs)(
        delayed(run_chains)(gram, model, n_sweeps, seeds[batch]) for batch in batches
    )
    del gram  # The pairwise matrix is as large.

    kept, scores = map(np.concatenate, zip(*runs, strict=True))
    chains = pd.RangeIndex(len(seeds), name="chain")
    kept = np.array([pd.factorize(labels)[0] for labels in kept])
    if open_ended and kept.max() + 1 == max_clusters:
        warn(f"A chain filled all {max_clusters} clusters; raise max_clusters or give n_clusters.")
    partitions = pd.DataFrame(kept, index=chains, columns=data.rows)
    pairwise = pairwise_posterior(partitions)
    labels = consensus_partition(pairwise, n_clusters)
    return Clustering(
        labels=labels,
        pairwise=pairwise,
        partitions=partitions,
        scores=pd.Series(scores, index=chains, name="score"),
        n_clusters=labels.nunique(),
        effective_dim=model.dim,
    )


def gram_matrix(values: Floats, scale: bool) -> tuple[Floats, int]:
    """The centred samples' inner products, with mean length 1, and the number of varying genes."""
    n = len(values)
    ranges = np.ptp(values, axis=0)
    varying = np.flatnonzero(ranges)
    if not len(varying):
        raise ValueError("X has only constant genes, so nothing tells its samples apart.")
    gram = np.zeros((n, n))
    for part in blocks(len(varying), n, cells=max(1 << 16, n * n // 4)):
        genes = values[:, varying[part]]
        genes -= genes.mean(axis=0)
        genes /= ranges[varying[part]] if scale else ranges.max()  # So no square overflows.
        if scale:
            genes /= genes.std(axis=0)
        gram += genes @ genes.T
    gram *= n / gram.trace()
    return gram, len(varying)


def estimate_dim(gram: Floats, n_genes: int, cautious: bool) -> float:
    """How many independent genes would spread the Gram matrix's eigenvalues as widely."""
    m = len(gram) - 1
    concentration = float(np.einsum("ij,ij", gram, gram)) / gram.size
    if cautious:
        return 1 / concentration
    excess = concentration - 1 / m  # Even independent genes give 1 / m, as the rank is at most m.
    if excess <= 1e-12:
        return float(n_genes)
    return min(float(n_genes), (m + 2) * (m - 1) / (m * m * excess))
