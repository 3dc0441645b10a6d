"""`omiclass evaluate`."""

import sys
from argparse import Namespace
from typing import Any

from sklearn.frozen import FrozenEstimator

import omiclass
from omiclass.cli.arguments import EXPRESSION_METHODS
from omiclass.cli.inputs import labelled, load_cohort, load_for_model, load_test_cohorts
from omiclass.cli.methods import make_classifiers
from omiclass.cli.output import deliver
from omiclass.cli.spectra import load_labelled_spectra
from omiclass.readers.cohort import Cohort
from omiclass.readers.genes import on_panel
from omiclass.readers.spectra.read import is_spectra


def run(args: Namespace) -> None:
    """Write each method's measures, class by class, and report the ranking on stderr."""
    if args.test is None and args.test_labels is not None:
        raise ValueError("--test-labels needs --test, the matrix of the second cohort.")
    if args.model and (args.method or args.set or args.ppc or args.test or args.features):
        raise ValueError("--model is tested as it is, on MATRIX; leave out the training options.")
    models: dict[str, Any]
    if finished := args.model and omiclass.load_model(args.model):
        models = {"model": FrozenEstimator(finished)}
    else:
        suited = ["auto", "ppc"] if is_spectra(args.matrix) else EXPRESSION_METHODS
        methods = args.method or (["auto"] if args.top_n else suited)
        models = make_classifiers(list(dict.fromkeys(methods)), args)
    cohorts = _load(args, finished)
    if args.features:
        first, groups = cohorts[0]
        cohorts[0] = first._replace(X=on_panel(first.X, args.features)), groups
    (X, y, groups), *test = [(*labelled(args, cohort)[:2], groups) for cohort, groups in cohorts]
    options = {name: vars(args)[name] for name in ("top_n", "priors", "cut", "sensitivity", "seed")}
    options |= {"n_splits": args.splits, "n_jobs": args.jobs, "test": test[0] if test else None}
    options["batches"] = args.batches and cohorts[-1][0].column(args.batches, "batches")
    result = omiclass.evaluate(X, y, models, False if args.no_groups else groups, **options)
    table = (result.summary if result.sizes is None else result.sizes).reset_index()
    deliver(args, table, result.plot, predictions=result.predictions, report=result.report)
    print(result, result.details(), sep="\n", file=sys.stderr)
    if result.batches is not None:
        table = result.batches.loc[result.overall.index[0]]
        print(table.to_string(float_format="%.3f", na_rep="-"), file=sys.stderr)


def _load(args: Namespace, finished: Any) -> list[tuple[Cohort, Any]]:
    """The first cohort and any second one, each with its groups."""
    if is_spectra(args.matrix):
        second = vars(args) | {"matrix": args.test, "labels": args.test_labels or args.labels}
        both = [args, Namespace(**second)] if args.test else [args]
        return [load_labelled_spectra(one) for one in both]
    if finished:
        cohorts = [load_for_model(args, finished.fitted_.features.names)]
    else:
        cohorts = list(load_test_cohorts(args)) if args.test else [load_cohort(args)]
    return [(cohort, labelled(args, cohort)[2]) for cohort in cohorts]
