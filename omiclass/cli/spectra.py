"""From the paths and options of a command to its spectra."""

from argparse import Namespace
from typing import Any

import pandas as pd

from omiclass.cli.inputs import load_labels
from omiclass.readers.cohort import Cohort
from omiclass.readers.spectra.labelled import (
    name_groups,
    names_in,
    read_labelled_spectra,
    with_sheet,
)


def load_labelled_spectra(args: Namespace) -> tuple[Cohort, Any]:
    """The labelled spectra of MATRIX, and their groups."""
    labels, sheet = None, pd.DataFrame()
    if args.labels is not None:
        labels, sheet = load_labels(args, names_in(args.matrix) or None)
    peaks, skip = dict(args.set + args.ppc).get("peaks"), [args.labels] if args.labels else []
    found = read_labelled_spectra(
        args.matrix, labels, subfolders=args.subfolders, peaks=peaks, skip=skip
    )
    cohort = with_sheet(found, sheet)
    groups = None if args.no_groups else name_groups(cohort, found.groups, args.groups, args.matrix)
    return cohort, groups
