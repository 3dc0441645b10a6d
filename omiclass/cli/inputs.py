"""From the paths and flags of a command to its data."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from omiclass.readers.align import align_labels
from omiclass.readers.labels import read_labels
from omiclass.readers.matrix import read_matrix
from ppc_py import ppc_load


def load_matrix(path: str, args: Namespace, transpose: bool = False) -> pd.DataFrame:
    """Genes x samples."""
    if Path(path).is_dir():
        hint = "" if args.command == "cluster" else ", or use --method ppc for spectra"
        raise ValueError(f"{path} is a folder; give a table{hint}.")
    return read_matrix(
        path,
        transpose=transpose or args.transpose,
        collapse=args.collapse,
        encoding=args.encoding,
        decimal=args.decimal,
        sheet=args.sheet,
    )


def load_labels(args: Namespace) -> pd.Series:
    """The sample sheet's classes, by sample name."""
    if args.labels is None:
        usage = "TRAIN LABELS TEST" if args.command == "classify" else "MATRIX LABELS"
        raise ValueError(f"A file is missing: give {usage}, where LABELS is the sample sheet.")
    return read_labels(
        args.labels,
        args.column,
        samples=args.samples,
        encoding=args.encoding,
        sheet=args.labels_sheet,
    )


def load_spectra(args: Namespace) -> dict[str, Any]:
    """Labelled spectra: by the sample sheet if there is one, or else by their folders."""
    if args.labels is None:
        return ppc_load(args.matrix)
    labels = load_labels(args)
    in_class_folders = any(Path(args.matrix, label).is_dir() for label in labels.dropna().unique())
    data = ppc_load(args.matrix, classes=in_class_folders)
    names = pd.Index(data["sample_labels"])
    # Sheets often list the files as they are named, suffix and all.
    files = pd.Index([Path(path).name for path in data["filenames"]])
    if files.isin(labels.index).all() and files.nunique() == names.nunique():
        names = files
    found = align_labels(pd.DataFrame(columns=names.unique()), labels)
    return data | {"ytr": found[names].tolist()}
