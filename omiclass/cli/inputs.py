"""From the paths and options of a command to its data, with samples in rows."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from omiclass.core.axis import holds_spectra
from omiclass.core.groups import find_groups
from omiclass.core.samples import Samples, as_samples
from omiclass.readers.align import align_features
from omiclass.readers.cohort import Cohort, as_cohort
from omiclass.readers.headings import counts_rows
from omiclass.readers.labels import name_columns, take_labels
from omiclass.readers.matrix import as_matrix, gene_names
from omiclass.readers.measurements import Measurements, Options, read_measurements, refuse_unused
from omiclass.readers.sheet import Sheet, SheetOptions, read_columns
from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.names import is_named


def load_cohort(args: Namespace, genes: Sequence[str] = ()) -> Cohort:
    """The labelled samples of MATRIX. `genes` are what a signature or a model names."""
    sheet = _sheet(args)  # First, as a mistake in it then shows at once.
    return as_cohort(_matrix(args, "train", genes, sheet), sheet, [*args.keep, *genes], True)


def load_for_model(args: Namespace, features: pd.Index) -> Cohort:
    """The labelled samples of MATRIX, with the gene names that best match a model's."""
    cohort = load_cohort(args, list(map(str, features)))
    return cohort._replace(X=_for_model(cohort.X, features, args.matrix))


def load_cohort_and_new(args: Namespace, genes: Sequence[str] = ()) -> tuple[Cohort, pd.DataFrame]:
    """As `load_cohort`, and the samples of TEST, both on the genes that they share."""
    sheet = _sheet(args)
    train, test = _read(args, "train", genes, sheet), _read(args, "test", genes)
    refuse_unused(args.names, train, test)
    matrix = as_matrix(train, args.collapse, None, gene_names(test))
    cohort = as_cohort(matrix, sheet, [*args.keep, *genes], training=True)
    test = test._replace(options=test.options._replace(genes=cohort.X.columns.tolist()))
    new = as_matrix(test, args.collapse, args.gene_map)
    if args.method in ("ppc", ["ppc"]) or holds_spectra(as_samples(cohort.X)):
        return cohort, new.T  # The model matches m/z values, which are never quite the same.
    ours, new = align_features(cohort.X.T, new)
    return cohort._replace(X=ours.T), new.T


def load_test_cohorts(args: Namespace) -> tuple[Cohort, Cohort]:
    """The labelled samples of MATRIX and of --test, on the genes that they share."""
    cohort, new = load_cohort_and_new(args)
    second = Namespace(**vars(args) | {"labels": args.test_labels, "labels_sheet": None})
    sheet = _sheet(second if args.test_labels else args)
    return cohort, as_cohort(new.T, sheet, new.columns.tolist(), training=True)


def load_new(args: Namespace, features: pd.Index) -> pd.DataFrame:
    """The samples of TEST, with the gene names that best match a model's `features`."""
    return _for_model(_matrix(args, "test", list(map(str, features))).T, features, args.test)


def load_unlabelled(args: Namespace) -> tuple[pd.DataFrame, pd.Series | None, pd.DataFrame | None]:
    """All samples of MATRIX and, if there is a sheet, their classes and its other columns."""
    if args.labels is None:
        return _matrix(args, "train").T, None, None
    sheet = _sheet(args)
    return as_cohort(_matrix(args, "train", (), sheet), sheet, args.keep, training=False)


def load_labels(args: Namespace, names: Iterable[object] | None) -> tuple[pd.Series, pd.DataFrame]:
    """The sheet's classes and other columns, by the column that best matches the `names`."""
    return take_labels(_sheet(args), names)


def load_signature(args: Namespace) -> Measurements:
    """The file of --weights. All its rows are genes, whatever they are called."""
    file = read_measurements(args.weights, Options(encoding=args.encoding, keep=args.keep))
    return file._replace(options=file.options._replace(genes=gene_names(file) + file.headings))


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
    grouping = [vars(args)[option] for option in ("groups", "batches") if vars(args).get(option)]
    given = args.column, args.samples, args.encoding, args.labels_sheet, args.missing, grouping
    return read_columns(args.labels, SheetOptions(*given))


def _matrix(
    args: Namespace, role: str, genes: Sequence[str] = (), sheet: Sheet | None = None
) -> pd.DataFrame:
    """A command's only matrix, as genes x samples."""
    refuse_unused(args.names, file := _read(args, role, genes, sheet))
    return as_matrix(file, args.collapse, args.gene_map)


def _read(
    args: Namespace, role: str, genes: Sequence[str], sheet: Sheet | None = None
) -> Measurements:
    """Read the "train" or the "test" matrix, knowing what other files name."""
    path, given = args.matrix if role == "train" else args.test, vars(args)
    if Path(path).is_dir():
        hint = "" if args.command == "cluster" else ", or spectra for both cohorts"
        raise ValueError(f"{path} is a folder; give a table{hint}.")
    transpose, names = args.transpose or given.get(f"transpose_{role}", False), args.names
    tab = args.sheet if role == "train" else given.get("test_sheet", args.sheet)
    has_second = role == "train" and given.get("test")
    ct = given.get(f"ct_{role}") or (args.ct and not has_second)
    listed = [sheet.columns[at] for at in name_columns(sheet)] if sheet else []
    if transpose and listed:
        names = names or listed[0][0]
    samples = [] if path == args.labels else [name for _, cells in listed for name in cells]
    options = Options(transpose, args.encoding, args.decimal, tab, names, args.columns)
    options = options._replace(missing=args.missing, keep=args.keep, ct=ct)
    return read_measurements(path, options._replace(genes=genes, samples=samples))


def _for_model(X: pd.DataFrame, features: pd.Index, path: str) -> pd.DataFrame:
    """Refuse named genes for a model that knows its own only by their positions."""
    if not is_named(features) and not counts_rows("", X.columns.tolist()):
        raise ValueError(
            f"The model was trained without gene names, so it cannot find those of {path} "
            f"({a_few(X.columns, 3)}). Train it on a DataFrame, or number the genes in its order."
        )
    return X
