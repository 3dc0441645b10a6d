"""From the paths and options of a command to its spectra."""

import re
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from omiclass.core.copies import connect, pair_up
from omiclass.core.groups import find_groups, find_patients
from omiclass.core.samples import as_samples
from omiclass.readers.cohort import Cohort, check_classes
from omiclass.readers.labels import as_frame, split_names, take_labels
from omiclass.readers.sheet import read_columns
from omiclass.readers.spectra.formats import has_spectrum_suffix
from omiclass.readers.spectra.labelled import read_labelled_spectra
from ppc_py._for_omiclass import without_suffix
from rbase_py.plumbing.files import expand, opened
from rbase_py.plumbing.names import match_names

_INTENSITY = re.compile(rb"(?i)\b(intensity|height|abundance)\b")


def is_spectra(path: str, model: Any = None) -> bool:
    """Whether a path names a folder of spectra, or a file in one of their formats.

    For a `model` that was trained on such files, so does a text file with two columns, or with one
    that is headed as the intensity. Any other may be a table of several spectra.
    """
    if expand(path).is_dir() or has_spectrum_suffix(path):
        return True
    if (
        model is None
        or model.fitted_.features.names.names[-1] != "mz"
        or not expand(path).is_file()
    ):
        return False
    with opened(path) as source:
        lines = next(source.chunks(4096), b"").splitlines()[:-1]
    if len(_INTENSITY.findall(b"\n".join(lines))) == 1:
        return True
    cells = re.findall(rb"[^;|\s]+", lines[-1]) if lines else []
    return len(cells[0].split(b",") if len(cells) == 1 else cells) == 2


def load_labelled_spectra(args: Namespace, least: int) -> tuple[pd.DataFrame, pd.Series, Any]:
    """The spectra of MATRIX, their classes, and the groups that must stay together."""
    labels, sheet = (None, pd.DataFrame()) if args.labels is None else _read_sheet(args)
    X, y, replicates, listed = read_labelled_spectra(
        args.matrix,
        labels,
        subfolders=args.subfolders,
        peaks=dict(args.set + args.ppc).get("peaks"),
        skip=[args.labels] if args.labels else [],
    )
    check_classes(y, least, args.labels or args.matrix)
    if args.no_groups:
        return X, y, None
    if listed is not None:
        codes, keys = listed.factorize()
        sheet = sheet.iloc[match_names(keys, sheet.index, None)[codes]].set_axis(X.index)
    cohort = Cohort(X, y, sheet.reindex(X.index))
    given = None if args.groups is None else cohort.column(args.groups, "groups")
    found = find_groups(X, y, given, cohort.sheet)
    links = [pair_up(pd.factorize(one)[0]) for one in (found, replicates) if one is not None]
    codes = connect(len(X), np.hstack(links)) if links else np.arange(len(X))
    # A group goes by its name in the sheet, which a second cohort may share, or else by its own.
    samples = replace(as_samples(X), sheet=cohort.sheet)
    names = find_patients(samples, samples.labels(y, "y"))[0] if given is None else given
    names = pd.Series(np.asarray(names, dtype=object)).groupby(codes).transform("first")
    own = [f"{args.matrix} {code}" for code in codes]
    return X, y, np.where(names.isna(), own, names.astype(str)).tolist()


def load_new_spectra(args: Namespace, model: Any) -> pd.DataFrame:
    """The spectra of TEST, in the form of those that a model was trained on."""
    return model._read_spectra(args.test)


def _read_sheet(args: Namespace) -> tuple[pd.Series, pd.DataFrame]:
    """The classes and the other columns, by the column of names that best matches the files."""
    paths = expand(args.matrix).rglob("*")
    like = sorted({name for path in paths for name in (path.name, without_suffix(path.name))})
    wanted = list(filter(None, (args.column, args.groups)))
    file = read_columns(args.labels, args.encoding, args.labels_sheet, wanted)
    names, columns = split_names(file, args.samples, like or None, args.column)
    labels, others = take_labels(names, columns, args.column, args.labels)
    return labels, as_frame(names, others)
