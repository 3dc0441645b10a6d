"""Compare `gibbs_cluster` with its peers, by the adjusted Rand index against known classes."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import scale

from omiclass import adjusted_rand_index, bimodal_genes, gibbs_cluster, load_golub
from omiclass.core.samples import as_samples
from omiclass.phenotypes.prepare import prepare
from rbase_py.plumbing.messages import progress, quietly
from scripts.quality.classifying import markdown
from scripts.quality.cohorts import Cohort, logged, single_cohorts

_MOST_CLUSTERS = 15
_FIRM = 0.9


def measure(cohort: Cohort, seed: int, peers: bool) -> dict[str, float]:
    """One row of the table."""
    X, k = cohort.X, cohort.y.nunique()
    given, free = gibbs_cluster(X, k, seed=seed), gibbs_cluster(X, seed=seed)
    found = {"Gibbs": given.labels, "Gibbs, k free": free.labels}
    if peers:
        found |= _peers(logged(X).to_numpy(), k, seed)
    found["Gibbs, bimodal genes"] = _on_bimodal_genes(X, k, seed)
    row = {name: adjusted_rand_index(cohort.y, labels) for name, labels in found.items()}
    commonest = cohort.y.groupby(given.labels).transform(lambda classes: classes.mode()[0])
    astray, firm = cohort.y != commonest, given.firmness >= _FIRM
    return row | {
        "n": len(X),
        "k": k,
        "k found": free.n_clusters,
        "firm": firm.sum(),
        "firm astray": (firm & astray).sum(),
        "astray": astray.sum(),
    }


def other_data() -> Iterator[Cohort]:
    """Golub's data, and sets from scikit-learn that are not expression."""
    yield Cohort("Golub", *load_golub())
    for name in "wine", "breast_cancer", "iris":
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        yield Cohort(name, X, y)
        yield Cohort(f"{name}, scaled", pd.DataFrame(scale(X)), y)
    X, y = datasets.load_digits(return_X_y=True, as_frame=True)
    yield Cohort("digits, first 400", X[:400], y[:400])


def tabulate(cohorts: list[Cohort], seeds: int, peers: bool) -> pd.DataFrame:
    """A row for each cohort: the mean over the seeds."""
    rows = {}
    for cohort in progress(cohorts, "Cohorts"):
        with quietly():
            runs = pd.DataFrame([measure(cohort, seed, peers) for seed in range(seeds)])
        rows[cohort.name] = runs.mean()
    return pd.DataFrame(rows).T


def _peers(values: np.ndarray, k: int, seed: int) -> dict[str, np.ndarray]:
    counts = {*range(2, _MOST_CLUSTERS + 1), k}
    k_means = {c: KMeans(c, n_init=10, random_state=seed).fit_predict(values) for c in counts}
    spectral = SpectralClustering(k, affinity="nearest_neighbors", random_state=seed)
    return {
        "k-means": k_means[k],
        "Ward": AgglomerativeClustering(k).fit_predict(values),
        "Spectral": spectral.fit_predict(values),
        "k-means by silhouette": max(k_means.values(), key=lambda c: silhouette_score(values, c)),
    }


def _on_bimodal_genes(X: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    """Normalise first, so that only the choice of genes differs."""
    values = prepare(as_samples(X), "auto", scale=False)[0]
    bimodal = bimodal_genes(values).bimodal.to_numpy()
    chosen = values[:, bimodal] if bimodal.any() else values
    return gibbs_cluster(chosen, k, normalize="never", seed=seed).labels.to_numpy()


def _show(table: pd.DataFrame) -> None:
    shown = table.drop(columns=["firm", "firm astray", "astray"], errors="ignore")
    formats = [".3g" if name in ("n", "k", "k found") else ".3f" for name in shown]
    print(markdown(shown, formats), end="\n\n")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m scripts.quality clustering", description=__doc__)
    parser.add_argument("folder", type=Path, help="the cohorts; see scripts/quality/cohorts.py")
    parser.add_argument("--seeds", type=int, default=1, help="runs to average over")
    parser.add_argument("--no-peers", action="store_true", help="measure only gibbs_cluster")
    args = parser.parse_args(argv)
    if not (cohorts := single_cohorts(args.folder)):
        parser.error(f"{args.folder} has no cohorts.")

    table = tabulate(cohorts, args.seeds, not args.no_peers)
    _show(table)
    means = table.mean().to_frame("Mean").T
    _show(means.drop(columns=["n", "k", "k found"]))
    n, firm, firm_astray, astray = table[["n", "firm", "firm astray", "astray"]].sum()
    print(
        f"{firm / n:.0%} of the samples have a firmness of {_FIRM} or more. Of those, "
        f"{firm_astray / firm:.0%} are not of their cluster's commonest class, against "
        f"{(astray - firm_astray) / (n - firm):.0%} of the rest.\n"
    )
    _show(tabulate(list(other_data()), args.seeds, not args.no_peers))
