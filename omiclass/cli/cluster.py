"""`omiclass cluster`."""

import sys
from argparse import Namespace
from dataclasses import replace

import pandas as pd

from omiclass import adjusted_rand_index, gibbs_cluster
from omiclass.cli.inputs import load_unlabelled
from omiclass.cli.output import deliver
from omiclass.core.samples import as_samples
from omiclass.phenotypes.prepare import looks_transposed
from omiclass.readers.cohort import Cohort
from rbase_py.plumbing.messages import a_few, warn


def run(args: Namespace) -> None:
    """Write each sample's cluster, and say how well the clusters match any known classes."""
    if args.batches is not None and args.labels is None:
        raise ValueError("--batches names a column of the sample sheet; add --labels FILE.")
    only_batches = args.batches is not None and args.column is None
    if only_batches:  # The sheet need have no classes, so the batches are read in their place.
        args = Namespace(**vars(args) | {"column": args.batches, "batches": None})
    X, known, sheet = load_unlabelled(args)
    if known is None and looks_transposed(X):
        warn(
            f"{args.matrix} looks transposed: it gives {len(X)} samples ({a_few(X.index, 3)}) "
            f"and {X.shape[1]} genes. If those are the genes, "
            f"{'leave out' if args.transpose else 'add'} --transpose."
        )
    batches = args.batches and Cohort(X, known, sheet).column(args.batches, "batches")
    if only_batches:
        batches, known = known, None
    samples = replace(as_samples(X), sheet=sheet)
    options = {name: getattr(args, name) for name in ("normalize", "scale", "seed")}
    found = gibbs_cluster(samples, args.clusters, batches=batches, n_jobs=args.jobs, **options)
    table = pd.concat([found.labels, found.firmness.round(3), found.outlier], axis=1)
    markers = found.markers.round({"t": 2})
    deliver(args, table.reset_index(names="sample"), lambda: found.plot(known), markers=markers)
    if not found.evidence.empty:
        evidence = found.evidence.reset_index().to_string(index=False, float_format="%.2f")
        print(f"{evidence}\nFound {found.n_clusters} cluster(s).", file=sys.stderr)
    if known is not None:
        labelled = known.notna().to_numpy()
        index = adjusted_rand_index(found.labels[labelled], known[labelled])
        print(f"Adjusted Rand index against the labels: {index:.3f}", file=sys.stderr)
