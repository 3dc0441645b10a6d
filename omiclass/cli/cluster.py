"""`omiclass cluster`."""

import sys
from argparse import Namespace

import pandas as pd

import omiclass
from omiclass.cli.inputs import load_unlabelled
from omiclass.cli.output import deliver
from omiclass.phenotypes.prepare import looks_transposed
from rbase_py.plumbing.messages import a_few, warn


def run(args: Namespace) -> None:
    """Write each sample's cluster, and say how well the clusters match any known classes."""
    X, known, _ = load_unlabelled(args)
    if known is None and looks_transposed(X):
        warn(
            f"{args.matrix} looks transposed: it gives {len(X)} samples ({a_few(X.index, 3)}) "
            f"and {X.shape[1]} genes. If those are the genes, "
            f"{'leave out' if args.transpose else 'add'} --transpose."
        )
    found = omiclass.gibbs_cluster(
        X,
        args.clusters,
        normalize=args.normalize,
        scale=args.scale,
        seed=args.seed,
        n_jobs=args.jobs,
    )
    table = pd.concat([found.labels, found.firmness.round(3), found.outlier], axis=1)
    deliver(
        args,
        table.reset_index(names="sample"),
        lambda: found.plot(known),
        markers=found.markers.round({"t": 2}),
    )
    if not found.evidence.empty:
        evidence = found.evidence.reset_index().to_string(index=False, float_format="%.2f")
        print(f"{evidence}\nFound {found.n_clusters} cluster(s).", file=sys.stderr)
    if known is not None:
        labelled = known.notna().to_numpy()
        index = omiclass.adjusted_rand_index(found.labels[labelled], known[labelled])
        print(f"Adjusted Rand index against the labels: {index:.3f}", file=sys.stderr)
