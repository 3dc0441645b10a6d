"""`omiclass evaluate`."""

from argparse import Namespace
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

import omiclass
from omiclass.cli.arguments.common import CLASSIFIERS, EXPRESSION_METHODS
from omiclass.cli.figures import plot_ranking
from omiclass.cli.inputs import load_labelled, load_spectra
from omiclass.cli.output import as_csv, deliver
from omiclass.evaluation.holdout import Holdout, repeated_holdout
from ppc_py import ppc_train
from rbase_py.arrays import Floats, Ints
from rbase_py.messages import progress

_LEAST = 3  # Two samples of each class to train on, and one to test.


def run(args: Namespace) -> None:
    """Write each method's hold-out measures, class by class."""
    methods = list(dict.fromkeys(args.method or EXPRESSION_METHODS))
    if methods == ["ppc"]:
        results = {"ppc": _test_ppc(args)}
    elif "ppc" in methods:
        raise ValueError("--method ppc reads spectra and the others expression; evaluate it alone.")
    else:
        matrix, labels = load_labelled(args, args.transpose, _LEAST)
        results = rank_methods(matrix.T, labels, methods, args.splits, args)
    table = pd.concat({method: one.summary for method, one in results.items()}, names=["method"])
    deliver(args, as_csv(table.reset_index(), args.output), lambda: plot_ranking(results))


def rank_methods(
    X: pd.DataFrame, y: pd.Series, methods: Iterable[str], splits: int, args: Namespace
) -> dict[str, Holdout]:
    """Test the methods on the same splits; the best balanced accuracy comes first."""
    results = {
        method: _hold_out(X, y, getattr(omiclass, CLASSIFIERS[method])(), splits, args)
        for method in progress(methods, "Methods")
    }
    return dict(
        sorted(results.items(), key=lambda one: -one[1].summary["balanced_accuracy"].mean())
    )


def _hold_out(X: Any, y: Any, classifier: Any, splits: int, args: Namespace) -> Holdout:
    # Without top_n, each method chooses its own genes, as it does in `classify`.
    return repeated_holdout(
        X, y, classifier, n_iter=splits, top_n=None, seed=args.seed, n_jobs=args.jobs
    )


def _test_ppc(args: Namespace) -> Holdout:
    # A patient's peaks depend on no other patient and on no label, so they are found only once.
    settings = dict(args.ppc)
    peaks = ppc_train(load_spectra(args, _LEAST), settings, threshold=0).data
    # The m/z limits have been applied, and would now cut off all batches but the first.
    classifier = _PPCByNumber(peaks, settings | {"mz_min": None, "mz_max": None})
    numbers = np.arange(len(peaks["peaklist"]))[:, None]
    return _hold_out(numbers, peaks["ytr"], classifier, args.splits, args)


class _PPCByNumber(BaseEstimator):
    """PPC on the peak lists in `data`. They fit in no table, so X holds their positions."""

    def __init__(self, data: Any, settings: Any, random_state: int | None = None) -> None:
        self.data, self.settings, self.random_state = data, settings, random_state

    def fit(self, X: Floats, y: Ints) -> Self:
        self.model_ = ppc_train(self._part(X) | {"ytr": y}, self.settings, seed=self.random_state)
        return self

    def predict(self, X: Floats) -> pd.Series:
        return self.model_.predict(self._part(X))

    def predict_proba(self, X: Floats) -> pd.DataFrame:
        return self.model_.predict_proba(self._part(X))

    def _part(self, X: Floats) -> dict[str, Any]:
        peaklist = [self.data["peaklist"][int(at)] for at in X[:, 0]]
        return {"logmz": self.data["logmz"], "peaklist": peaklist}
