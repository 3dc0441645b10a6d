"""`omiclass evaluate`."""

from argparse import Namespace
from collections.abc import Iterable

import pandas as pd

import omiclass
from omiclass.cli.figures import plot_ranking
from omiclass.cli.inputs import load_labels, load_matrix, load_spectra
from omiclass.cli.output import as_csv, deliver
from omiclass.cli.parser import CLASSIFIERS, EXPRESSION_METHODS
from omiclass.evaluation.holdout import Holdout, repeated_holdout
from omiclass.readers.align import align_labels
from rbase_py.messages import progress


def run(args: Namespace) -> None:
    """Write each method's hold-out measures, class by class."""
    methods = list(dict.fromkeys(args.method or EXPRESSION_METHODS))
    if "ppc" in methods:
        X, y = _spectra(args, methods)
    else:
        matrix = load_matrix(args.matrix, args)
        X, y = matrix.T, align_labels(matrix, load_labels(args))
    results = rank_methods(X, y, methods, args.splits, args)
    table = pd.concat({method: one.summary for method, one in results.items()}, names=["method"])
    deliver(args, as_csv(table.reset_index()), lambda: plot_ranking(results))


def rank_methods(
    X: pd.DataFrame, y: pd.Series, methods: Iterable[str], splits: int, args: Namespace
) -> dict[str, Holdout]:
    """Test the methods on the same splits; the best balanced accuracy comes first."""
    results = {
        method: repeated_holdout(
            X,
            y,
            getattr(omiclass, CLASSIFIERS[method])(),
            n_iter=splits,
            top_n=None,  # Each method chooses its own genes, as it does in `classify`.
            seed=args.seed,
            n_jobs=args.jobs,
        )
        for method in progress(methods, "Methods")
    }
    return dict(
        sorted(results.items(), key=lambda one: -one[1].summary["balanced_accuracy"].mean())
    )


def _spectra(args: Namespace, methods: list[str]) -> tuple[pd.DataFrame, pd.Series]:
    if len(methods) > 1:
        raise ValueError("--method ppc reads spectra and the others expression; evaluate it alone.")
    data = load_spectra(args)
    if "xtr" not in data or "batches" in data:
        raise ValueError(
            f"{args.matrix} holds peak lists or batches, and evaluate takes raw spectra in one "
            "batch. In Python, ppc_py.ppc_train cross-validates these."
        )
    X = pd.DataFrame(data["xtr"].T, data["sample_labels"], data["mz"], copy=False)
    return X, pd.Series(data["ytr"], X.index)
