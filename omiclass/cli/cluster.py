"""`omiclass cluster`."""

import sys
from argparse import Namespace

import pandas as pd

import omiclass
from omiclass.cli.inputs import load_unlabelled
from omiclass.cli.output import as_csv, deliver
from rbase_py.messages import warn


def run(args: Namespace) -> None:
    """Write each sample's cluster, and say how well the clusters match any known classes."""
    X, known = load_unlabelled(args)
    matrix = X.T
    result = omiclass.gibbs_cluster(
        _without_gaps(matrix).T, args.clusters, scale=args.scale, seed=args.seed, n_jobs=args.jobs
    )
    table = pd.DataFrame({"sample": matrix.columns, "cluster": result.labels.to_numpy()})
    deliver(
        args, as_csv(table, args.output), lambda: omiclass.plot_pairwise(result.pairwise, known)
    )
    if known is not None:
        index = omiclass.adjusted_rand_index(result.labels, known)
        print(f"Adjusted Rand index against the labels: {index:.3f}", file=sys.stderr)


def _without_gaps(matrix: pd.DataFrame) -> pd.DataFrame:
    gaps = matrix.isna().to_numpy()
    if not gaps.any():
        return matrix
    warn(f"{gaps.sum()} missing value(s) take their gene's mean.")
    return matrix.mask(gaps, matrix.mean(axis=1).fillna(0), axis=0)
