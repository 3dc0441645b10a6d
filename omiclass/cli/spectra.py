"""From the paths and options of a command to its spectra."""

from argparse import Namespace
from typing import Any

import pandas as pd

from omiclass.readers.cohort import check_classes
from omiclass.readers.labels import as_frame, split_names, take_labels
from omiclass.readers.sheet import read_columns
from omiclass.readers.spectra.labelled import name_groups, names_in, read_labelled_spectra


def load_labelled_spectra(args: Namespace, least: int) -> tuple[pd.DataFrame, pd.Series, Any]:
    """The spectra of MATRIX, their classes, and the groups that must stay together."""
    labels, sheet = (None, pd.DataFrame()) if args.labels is None else _read_sheet(args)
    peaks, skip = dict(args.set + args.ppc).get("peaks"), [args.labels] if args.labels else []
    found = read_labelled_spectra(
        args.matrix, labels, subfolders=args.subfolders, peaks=peaks, skip=skip
    )
    check_classes(found.y, least, args.labels or args.matrix)
    groups = None if args.no_groups else name_groups(found, sheet, args.groups, args.matrix)
    return found.X, found.y, groups


def _read_sheet(args: Namespace) -> tuple[pd.Series, pd.DataFrame]:
    """The classes and the other columns, by the column of names that best matches the files."""
    wanted = list(filter(None, (args.column, args.groups)))
    file = read_columns(args.labels, args.encoding, args.labels_sheet, wanted)
    names, columns = split_names(file, args.samples, names_in(args.matrix) or None, args.column)
    labels, others = take_labels(names, columns, args.column, args.labels)
    return labels, as_frame(names, others)
