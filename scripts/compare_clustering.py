"""Compare `gibbs_cluster` with k-means and Ward's method on data with known classes.

Prints a Markdown table of adjusted Rand indices, and fails if Golub or bladderbatch misses its goal
with any seed. bladderbatch needs R with that Bioconductor package. The microbiome data need
OMICLASS_R_DATA, the folder that the tests read the R packages' own data sets from.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.preprocessing import scale

from omiclass import adjusted_rand_index, gibbs_cluster, load_golub, read_r

GOALS = {"Golub": 0.95, "bladderbatch": 0.6}

_EXPORT = """
data(bladderdata, package = "bladderbatch")
writeBin(as.vector(Biobase::exprs(bladderEset)), "values")
writeLines(as.character(Biobase::pData(bladderEset)$cancer), "classes")
"""


def bladderbatch() -> tuple[np.ndarray, list[str]]:
    """The bladder biopsies and their `cancer` status, exported from R."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["Rscript", "-e", _EXPORT], cwd=folder, check=True, capture_output=True)
        classes = Path(folder, "classes").read_text().split()
        return np.fromfile(Path(folder, "values")).reshape(len(classes), -1), classes


def data_sets() -> Iterator[tuple[str, Any, Any]]:
    """Each set's name, samples x features, and classes."""
    yield "Golub", *load_golub()
    try:
        yield "bladderbatch", *bladderbatch()
    except (FileNotFoundError, subprocess.CalledProcessError):
        print("Left out bladderbatch, which R could not export.", file=sys.stderr)
    if folder := os.environ.get("OMICLASS_R_DATA"):
        shares = read_r(Path(folder, "microbiome.rda"))
        sites = shares.pop("Body.fluid")
        yield "microbiome", shares, sites
        yield "microbiome, square roots", np.sqrt(shares), sites
    else:
        print("Left out the microbiome data, as OMICLASS_R_DATA is not set.", file=sys.stderr)
    wine, cancer = datasets.load_wine(), datasets.load_breast_cancer()
    yield "wine, scaled", scale(wine.data), wine.target
    yield "breast cancer, scaled", scale(cancer.data), cancer.target
    digits = datasets.load_digits()
    yield "digits, first 400", digits.data[:400], digits.target[:400]


def spread(values: list[float], digits: int = 2) -> str:
    """The median, and the range if there is one."""
    low, median, high = (f"{x:.{digits}f}" for x in np.quantile(values, [0, 0.5, 1]))
    return median if low == high else f"{median} ({low} to {high})"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m scripts.compare_clustering", description=__doc__
    )
    parser.add_argument("--seeds", type=int, default=11, help="runs of each random method")
    seeds = range(parser.parse_args().seeds)
    warnings.simplefilter("ignore", UserWarning)

    print("| Data | n x p, k | k-means | Ward | Gibbs | Gibbs without k | Clusters found |")
    print("|---" * 7 + "|")
    missed = []
    for name, X, y in data_sets():
        k = len(np.unique(y))
        found = [gibbs_cluster(X, seed=seed) for seed in seeds]
        methods = [
            [KMeans(k, n_init=10, random_state=seed).fit_predict(np.asarray(X)) for seed in seeds],
            [AgglomerativeClustering(k, linkage="ward").fit_predict(np.asarray(X))],
            [gibbs_cluster(X, k, seed=seed).labels for seed in seeds],
            [result.labels for result in found],
        ]
        indices = [[adjusted_rand_index(labels, y) for labels in runs] for runs in methods]
        counts = spread([result.n_clusters for result in found], digits=0)
        cells = [name, f"{X.shape[0]} x {X.shape[1]}, {k}", *map(spread, indices), counts]
        print(f"| {' | '.join(cells)} |", flush=True)
        if name in GOALS and min(indices[2]) < GOALS[name]:
            missed.append(f"{name} is under its goal of {GOALS[name]}.")
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()
