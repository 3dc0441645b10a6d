"""From the paths and options of a command to its data, with samples in rows."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from omiclass.core.groups import find_groups
from omiclass.core.samples import Samples, as_samples
from omiclass.readers.align import align_features, best_pair
from omiclass.readers.cohort import (
    Cohort,
    as_cohort,
    check_classes,
    listed_samples,
    refuse_unusable,
)
from omiclass.readers.labels import by_sample, take_labels
from omiclass.readers.matrix import as_matrix, candidates
from omiclass.readers.measurements import Measurements, Options, read_measurements, refuse_unused
from omiclass.readers.sheet import Sheet, read_columns
from rbase_py.plumbing.arrays import Ints


def load_cohort(args: Namespace, least: int) -> Cohort:
    """The labelled samples of MATRIX, of which each class must have `least`."""
    sheet = _sheet(args)  # First, as a mistake in it then shows at once.
    (file,) = _read(args, "train")
    return _for_training(_cohort(args, file, sheet, None, args.gene_map), least, args)


def load_cohort_and_new(args: Namespace, least: int) -> tuple[Cohort, pd.DataFrame]:
    """As `load_cohort`, and the samples of TEST, both on the genes that they share."""
    sheet = _sheet(args)
    train, test = _read(args, "train", "test")
    theirs = candidates(test)[0]
    genes = theirs[best_pair(candidates(train)[0], theirs)[1]]
    cohort = _for_training(_cohort(args, train, sheet, genes, None), least, args)
    ours, new = align_features(cohort.X.T, _new(args, test, cohort.X.columns).T)
    return cohort._replace(X=ours.T), new.T


def load_test_cohorts(args: Namespace) -> tuple[Cohort, Cohort]:
    """The labelled samples of MATRIX and of --test, on the genes that they share."""
    cohort, new = load_cohort_and_new(args, least=2)
    second = Namespace(**vars(args) | {"labels": args.test_labels, "labels_sheet": None})
    sheet = _sheet(second if args.test_labels else args)
    test = as_cohort(new.T, sheet, args.column, args.samples, args.groups, training=True)
    return cohort, Cohort(*(part[test.y.notna()] for part in test))


def load_new(args: Namespace, features: Iterable[object]) -> pd.DataFrame:
    """The samples of TEST, with the gene names that best match a model's `features`."""
    return _new(args, _read(args, "test")[0], features)


def load_unlabelled(args: Namespace) -> tuple[pd.DataFrame, pd.Series | None]:
    """All samples of MATRIX and, if there is a sample sheet, their classes, which may have gaps."""
    sheet = None if args.labels is None else _sheet(args)
    (file,) = _read(args, "train")
    if sheet is None:
        X, known = as_matrix(file, args.collapse, gene_map=args.gene_map).T, None
    else:
        X, known, _ = _cohort(args, file, sheet, None, args.gene_map)
    refuse_unusable(X, args.matrix)
    return X, known


def load_labels(args: Namespace, names: Iterable[object] | None) -> tuple[pd.Series, pd.DataFrame]:
    """The sheet's classes and other columns, by the column that best matches the `names`."""
    frame = by_sample(_sheet(args), args.samples, names, args.column)
    return take_labels(frame, args.column, args.labels, getattr(args, "groups", None))


def labelled(args: Namespace, cohort: Cohort) -> tuple[Samples, pd.Series, pd.Series | None]:
    """The X, y and groups of `omiclass.evaluate`."""
    groups = None if args.groups is None else cohort.column(args.groups, "groups")
    return replace(as_samples(cohort.X), sheet=cohort.sheet), cohort.y, groups


def load_groups(args: Namespace, cohort: Cohort) -> Ints | None:
    """The groups to train with: by --groups or a column that names the patient, and near copies."""
    return None if args.no_groups else find_groups(*labelled(args, cohort))


def _sheet(args: Namespace) -> Sheet:
    if args.labels is None:
        usage = "TRAIN LABELS TEST" if args.command == "classify" else "MATRIX LABELS"
        raise ValueError(
            f"A file is missing: give {usage}, where LABELS is the sample sheet. "
            "Only a folder of spectra, with a subfolder for each class, needs none."
        )
    wanted = filter(None, (args.column, args.samples, getattr(args, "groups", None)))
    return read_columns(args.labels, args.encoding, args.labels_sheet, list(wanted))


def _read(args: Namespace, *roles: str) -> list[Measurements]:
    """Read the "train" matrix, the "test" matrix, or both."""
    files = []
    for role in roles:
        path = args.matrix if role == "train" else args.test
        if Path(path).is_dir():
            hint = "" if args.command == "cluster" else ", or spectra for both cohorts"
            raise ValueError(f"{path} is a folder; give a table{hint}.")
        transpose = args.transpose or getattr(args, f"transpose_{role}", False)
        sheet = args.sheet if role == "train" else getattr(args, "test_sheet", args.sheet)
        options = Options(transpose, args.encoding, args.decimal, sheet, args.names, args.columns)
        files.append(read_measurements(path, options))
    refuse_unused(options, *files)
    return files


def _cohort(
    args: Namespace, file: Measurements, sheet: Sheet, genes: list[str] | None, gene_map: str | None
) -> Cohort:
    samples = listed_samples(file, sheet, args.column, args.samples)
    matrix = as_matrix(file, args.collapse, genes=genes, samples=samples, gene_map=gene_map)
    groups, training = getattr(args, "groups", None), args.command != "cluster"
    return as_cohort(matrix, sheet, args.column, args.samples, groups, training)


def _for_training(cohort: Cohort, least: int, args: Namespace) -> Cohort:
    if not (known := cohort.y.notna()).all():
        cohort = Cohort(*(part[known] for part in cohort))
    refuse_unusable(cohort.X, args.matrix)
    check_classes(cohort.y, least, args.labels)
    return cohort


def _new(args: Namespace, file: Measurements, features: Iterable[object]) -> pd.DataFrame:
    X = as_matrix(file, args.collapse, genes=list(map(str, features)), gene_map=args.gene_map).T
    refuse_unusable(X, args.test, may_be_empty=True)  # Such a sample gets no class, and a note.
    return X
