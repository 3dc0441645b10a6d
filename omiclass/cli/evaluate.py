"""`omiclass evaluate`."""

import sys
from argparse import Namespace
from typing import Any

import omiclass
from omiclass.cli.arguments import EXPRESSION_METHODS
from omiclass.cli.inputs import labelled, load_cohort, load_test_cohorts
from omiclass.cli.methods import make_classifiers
from omiclass.cli.output import deliver
from omiclass.cli.spectra import load_labelled_spectra
from omiclass.core.groups import LEAST_GROUPS
from omiclass.readers.spectra.read import is_spectra

Labelled = tuple[Any, Any, Any]
"""The X, y and groups of `omiclass.evaluate`."""


def run(args: Namespace) -> None:
    """Write each method's measures, class by class, and report the ranking on stderr."""
    if args.test is None and args.test_labels is not None:
        raise ValueError("--test-labels needs --test, the matrix of the second cohort.")
    spectra = is_spectra(args.matrix)
    methods = args.method or (["auto", "ppc"] if spectra else EXPRESSION_METHODS)
    models = make_classifiers(list(dict.fromkeys(methods)), args)
    (X, y, groups), test = (_load_spectra if spectra else _load_tables)(args)
    groups = False if args.no_groups else groups
    result = omiclass.evaluate(
        X, y, models, groups, test=test, n_splits=args.splits, seed=args.seed, n_jobs=args.jobs
    )
    deliver(args, result.summary.reset_index(), result.plot, predictions=result.predictions)
    print(result, file=sys.stderr)


def _load_tables(args: Namespace) -> tuple[Labelled, Labelled | None]:
    if args.test is None:
        return labelled(args, load_cohort(args, LEAST_GROUPS)), None
    first, second = load_test_cohorts(args)
    return labelled(args, first), labelled(args, second)


def _load_spectra(args: Namespace) -> tuple[Labelled, Labelled | None]:
    if args.test is None:
        return load_labelled_spectra(args, LEAST_GROUPS), None
    second = Namespace(
        **vars(args) | {"matrix": args.test, "labels": args.test_labels or args.labels}
    )
    return load_labelled_spectra(args, 2), load_labelled_spectra(second, 1)
