"""`omiclass evaluate`."""

import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

import omiclass
from omiclass.cli.arguments import EXPRESSION_METHODS
from omiclass.cli.inputs import load_cohort, load_cohort_and_new
from omiclass.cli.methods import make_classifiers
from omiclass.cli.output import deliver
from omiclass.cli.spectra import load_labelled_spectra
from omiclass.core.groups import LEAST_GROUPS, find_groups
from omiclass.core.samples import Samples, as_samples
from omiclass.readers.cohort import Cohort, as_cohort
from omiclass.readers.sheet import read_columns
from omiclass.readers.spectra.read import is_spectra
from rbase_py.plumbing.arrays import Ints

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


def load_groups(args: Namespace, cohort: Cohort) -> Ints | None:
    """The groups to train with: by --groups or a column that names the patient, and near copies."""
    return None if args.no_groups else find_groups(*_labelled(args, cohort))


def _load_tables(args: Namespace) -> tuple[Labelled, Labelled | None]:
    if args.test is None:
        return _labelled(args, load_cohort(args, LEAST_GROUPS)), None
    cohort, new = load_cohort_and_new(args, least=2)
    path, tab = (args.test_labels, None) if args.test_labels else (args.labels, args.labels_sheet)
    sheet = read_columns(path, args.encoding, tab, list(filter(None, (args.column, args.groups))))
    test = as_cohort(new.T, sheet, args.column, args.samples, args.groups, training=True)
    return _labelled(args, cohort), _labelled(args, Cohort(*(x[test.y.notna()] for x in test)))


def _load_spectra(args: Namespace) -> tuple[Labelled, Labelled | None]:
    if args.test is None:
        return load_labelled_spectra(args, LEAST_GROUPS), None
    second = Namespace(
        **vars(args) | {"matrix": args.test, "labels": args.test_labels or args.labels}
    )
    return load_labelled_spectra(args, 2), load_labelled_spectra(second, 1)


def _labelled(args: Namespace, cohort: Cohort) -> tuple[Samples, Any, Any]:
    groups = None if args.groups is None else cohort.column(args.groups, "groups")
    samples = replace(as_samples(cohort.X), sheet=cohort.sheet)
    return samples, cohort.y, groups
