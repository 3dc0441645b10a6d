"""Find classes of samples without labels, by the consensus of several Gibbs chains."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from omiclass.core.jobs import as_n_jobs, run_jobs, spawn_seeds
from omiclass.core.samples import as_samples
from omiclass.phenotypes.confounders import batch_codes, warn_of_confounders
from omiclass.phenotypes.evidence import best_count, no_evidence, weigh_evidence
from omiclass.phenotypes.figures import draw_evidence, plot_pairwise
from omiclass.phenotypes.partitions import (
    consensus_partition,
    pairwise_posterior,
    require_few_samples,
)
from omiclass.phenotypes.prepare import Singles, find_outliers, prepare
from omiclass.phenotypes.sampler import run_chain
from omiclass.phenotypes.views import Views
from rbase_py.plumbing.arguments import as_choice, as_count, as_number
from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.semantics.graphics import new_figure
from rbase_py.semantics.record import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_MARKERS = 50
_MIN_VARIANCE = 1e-9
"""Within clusters, as a share of a gene's whole variance. It keeps t finite."""
_MARKER_COLUMNS = ["cluster", "gene", "difference", "t"]


class Clustering(Record):
    """The result of `gibbs_cluster`. Clusters are numbered from 0 in order of first appearance."""

    labels: pd.Series
    """Each sample's consensus cluster."""
    pairwise: pd.DataFrame
    """Samples x samples: the share of chains that put two samples together."""
    partitions: pd.DataFrame
    """Chains x samples: the partition kept from each chain."""
    scores: pd.Series
    """Each kept partition's log likelihood plus log prior, on the data as its chain saw them."""
    n_clusters: int
    """The number of consensus clusters."""
    effective_dim: float
    """The mean number of principal components that a chain saw."""
    firmness: pd.Series
    """Each sample's mean `pairwise` share with the rest of its cluster; 0 for an outlier."""
    outlier: pd.Series
    """Whether a sample is blank, or far from all others. It takes the cluster of the nearest."""
    markers: pd.DataFrame
    """Up to 50 genes that are high in each cluster: `cluster`, `gene`, `difference` and `t`."""
    evidence: pd.DataFrame
    """For each number tried: `stability`, `pac`, `delta_area`, `gap`, `gap_sd` and `score`."""
    cdf: pd.DataFrame
    """For each number of clusters tried: the distribution function of the pairwise shares."""

    def plot(self, classes: Any = None, *, main: str | None = None) -> Figure:
        """Draw `plot_pairwise` with the clusters outlined, and any `evidence` beside it."""
        draw = partial(plot_pairwise, self.pairwise, classes, main=main, clusters=self.labels)
        if self.evidence.empty:
            return draw()
        figure = new_figure(11.5, 7.2)
        grid = figure.add_gridspec(1, 2, width_ratios=[5, 3])
        draw_evidence(figure.add_subfigure(grid[1]), self.evidence, self.cdf, self.n_clusters)
        return draw(figure=figure.add_subfigure(grid[0]))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "firmness" not in state:  # Pickled by version 0.1.0.
            state["firmness"] = _firmness(state["pairwise"], state["labels"])
            state["outlier"] = pd.Series(False, state["labels"].index, name="outlier")
            state["markers"] = pd.DataFrame(columns=_MARKER_COLUMNS)
            state["evidence"], state["cdf"] = no_evidence()
        self.__dict__.update(state)


def gibbs_cluster(
    X: Any,
    n_clusters: int | None = None,
    *,
    batches: Any = None,
    normalize: str = "auto",
    scale: bool = False,
    layer: str | None = None,
    n_chains: int = 20,
    n_sweeps: int = 50,
    max_clusters: int = 30,
    effective_dim: float | None = None,
    seed: int | None = None,
    n_jobs: int | None = 1,
) -> Clustering:
    """Cluster samples by the consensus of Gibbs chains for a mixture of normals.

    The chains see different numbers of variable genes and of principal components, and half of
    them compare samples by correlation. The labels are what their best partitions agree on.
    A warning tells if they follow the sequencing depth, or a column of AnnData's `obs`.

    Parameters
    ----------
    X : data frame, array, sparse matrix or AnnData of shape (n_samples, n_genes)
        Counts, intensities or logs, with 3 to 15,000 samples. Values may be missing.
    n_clusters : int, optional
        By default it is chosen from the `evidence`, and is 1 if the data show no classes.
    batches : array-like of shape (n_samples,), or str, optional
        Each sample's batch, or that column of AnnData's `obs`. Each gene's mean in each batch is
        taken out, and with it any difference between classes that were measured apart.
    normalize : {"auto", "always", "never"}, default "auto"
        "auto" logs data that look unlogged, and quantile-normalises those that look like
        expression. "always" does the latter to any data, and "never" does neither.
    scale : bool, default False
        For features in mixed units: divide each by its standard deviation. "auto" then leaves
        the values alone, and every chain sees every feature.
    layer : str, optional
        The layer of an AnnData to use in place of its `X`.
    n_chains : int, default 20
    n_sweeps : int, default 50
        How often each chain redraws the cluster of every sample, over five starts.
    max_clusters : int, default 30
        The most clusters to try when `n_clusters` is left out.
    effective_dim : float, optional
        How many principal components every chain sees; by default from k to 3k + 4 for k clusters.
    seed : int, optional
        Without one, the result is still the same on every run.
    n_jobs : int, default 1
        joblib workers, or -1 for all. It does not change the result.

    Returns
    -------
    Clustering
        `labels`, `firmness` and `outlier` for each sample, `markers` for each cluster, `evidence`
        for each number of clusters, the chains' own results, and a `plot` method.

    Examples
    --------
    >>> gibbs_cluster([[0, 0], [1, 0], [0, 2], [4, 4], [5, 3], [6, 6]], 2).labels.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    samples = as_samples(X, layer)
    n = len(samples.rows)
    if n < 3:
        raise ValueError(f"X has {n} sample(s); give at least 3, one per row.")
    require_few_samples(n, "X")
    if n_clusters is not None and (n_clusters := as_count(n_clusters, "n_clusters")) > n:
        raise ValueError(f"n_clusters (-k) is {n_clusters}, but there are only {n} samples.")
    normalize = as_choice(normalize, ("auto", "always", "never"), "normalize")
    max_clusters = as_count(max_clusters, "max_clusters")
    seeds = spawn_seeds(seed, as_count(n_chains, "n_chains"))
    n_sweeps, n_jobs = as_count(n_sweeps, "n_sweeps"), as_n_jobs(n_jobs)
    if effective_dim is not None:
        effective_dim = as_number(effective_dim, "effective_dim", 0, 1e9, ends=False)

    samples = samples.loaded()
    values, unit, blank = prepare(samples, normalize, scale, batch_codes(samples, batches))
    outlier, shrinkage, stand_in = find_outliers(values, blank)
    if outlier.any():
        names = a_few(samples.rows[outlier])
        warn(f"{outlier.sum()} sample(s), blank or far from all others, are outliers: {names}.")
        values = values[~outlier]
        values -= values.mean(axis=0, dtype=float)
        if not np.ptp(values, axis=0).any():
            raise ValueError("X has only constant genes, apart from its outliers.")
    views = partial(Views, values, shrinkage[~outlier], depth=effective_dim, one_unit=not scale)

    evidence, cdf = no_evidence()
    if n_clusters is None:
        most = min(max_clusters, len(values) // 2)
        evidence, cdf = weigh_evidence(views(most), most, n_sweeps, seeds, n_jobs)
        n_clusters = best_count(evidence)
        if n_clusters == max_clusters > 1:
            warn(f"The best number of clusters is the last tried, {most}; there may be more.")

    seen = views(n_clusters).for_chains(n_clusters, len(seeds))
    jobs = [(seen[at], n_clusters, n_sweeps, seed, at) for at, seed in enumerate(seeds)]
    fits = run_jobs(run_chain, jobs, n_jobs, "Chains")
    places = np.flatnonzero(~outlier).searchsorted(stand_in)  # Among the clustered samples.
    kept = np.array([pd.factorize(fit.labels[places])[0] for fit in fits])
    partitions = pd.DataFrame(kept, columns=samples.rows).rename_axis("chain")
    pairwise = pairwise_posterior(partitions)
    labels = consensus_partition(pairwise, n_clusters)
    warn_of_confounders(samples, labels.to_numpy(), ~outlier, scale)
    return Clustering(
        labels=labels,
        pairwise=pairwise,
        partitions=partitions,
        scores=pd.Series([fit.score for fit in fits], partitions.index, name="score"),
        n_clusters=n_clusters,
        effective_dim=float(np.mean([points.shape[1] for points in seen])),
        firmness=_firmness(pairwise, labels).mask(outlier, 0),
        outlier=pd.Series(outlier, samples.rows, name="outlier"),
        markers=_markers(values, unit, samples.columns, labels.to_numpy()[~outlier]),
        evidence=evidence,
        cdf=cdf,
    )


def _firmness(pairwise: pd.DataFrame, labels: pd.Series) -> pd.Series:
    """Each sample's mean share with the rest of its cluster (item consensus); 0 if it is alone."""
    codes = labels.to_numpy()
    members = codes[:, None] == np.arange(codes.max() + 1)
    totals = (pairwise.to_numpy() @ members)[members] - 1
    others = members.sum(axis=0)[codes] - 1
    return pd.Series(totals / np.maximum(others, 1), labels.index, name="firmness").round(12)


def _markers(centred: Singles, unit: float, genes: pd.Index, labels: Ints) -> pd.DataFrame:
    """The genes that are highest in each cluster against the rest, by the two-sample t."""
    n, rows = len(labels), []
    clusters, sizes = np.unique(labels, return_counts=True)
    totals = np.einsum("ij,ij->j", centred, centred, dtype=float)
    for cluster, size in zip(clusters[sizes < n], sizes[sizes < n], strict=True):
        difference = centred[labels == cluster].mean(axis=0, dtype=float) * n / (n - size)
        higher = np.flatnonzero(difference > 0)
        between = difference[higher] ** 2 * size * (n - size) / n
        within = np.maximum(totals[higher] - between, _MIN_VARIANCE * totals[higher])
        t = np.sqrt((n - 2) * between / within)
        for at in np.argsort(-t, kind="stable")[:_MOST_MARKERS]:
            rows.append((cluster, genes[higher[at]], difference[higher[at]] * unit, t[at]))
    return pd.DataFrame(rows, columns=_MARKER_COLUMNS)
