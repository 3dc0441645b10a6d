"""From the paths and flags of a command to its data, with mistakes named by their file."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omiclass.readers.align import align_labels
from omiclass.readers.labels import read_labels
from omiclass.readers.matrix import read_matrix
from ppc_py import ppc_load
from rbase_py.messages import a_few, warn


def load_matrix(path: str, args: Namespace, sheet: str | None, transpose: bool) -> pd.DataFrame:
    """Genes x samples. All values are finite or missing, and each sample has some."""
    if getattr(args, "ppc", None):
        raise ValueError("--ppc gives settings for spectra; add --method ppc, or leave it out.")
    if Path(path).is_dir():
        hint = "" if args.command == "cluster" else ", or use --method ppc for spectra"
        raise ValueError(f"{path} is a folder; give a table{hint}.")
    matrix = read_matrix(
        path,
        transpose=transpose,
        collapse=args.collapse,
        encoding=args.encoding,
        decimal=args.decimal,
        sheet=sheet,
    )
    values = matrix.to_numpy()
    if (infinite := np.isinf(values)).any():
        gene, sample = np.unravel_index(infinite.argmax(), values.shape)
        raise ValueError(
            f"{path} has {infinite.sum()} infinite value(s), the first for gene "
            f"{matrix.index[gene]!r} in sample {matrix.columns[sample]!r}. If they are the "
            "logarithm of 0, take that of the value plus 1; otherwise write NA."
        )
    if (empty := np.isnan(values).all(axis=0)).any():
        raise ValueError(
            f"{path} has no values for sample(s) {a_few(matrix.columns[empty])}; remove them."
        )
    return matrix


def load_labelled(args: Namespace, transpose: bool, least: int) -> tuple[pd.DataFrame, pd.Series]:
    """Genes x samples, and the samples' classes, each of which has `least` samples or more."""
    labels = load_labels(args)  # First, as a mistake in it then shows at once.
    matrix = load_matrix(args.matrix, args, args.sheet, transpose)
    labels = align_labels(matrix, labels)
    _check_classes(labels, least, args.labels)
    return without_labels(matrix, labels), labels


def without_labels(matrix: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Where one table holds both, classes such as 0 and 1 would pass for a perfect gene."""
    if labels.name not in matrix.index:
        return matrix
    if (matrix.loc[labels.name] != pd.to_numeric(labels, errors="coerce")).any():
        return matrix  # A real gene, after which the column of its status is named.
    warn(f"Left {labels.name!r} out of the matrix, as it holds the labels.")
    return matrix.drop(index=labels.name)


def load_labels(args: Namespace) -> pd.Series:
    """The sample sheet's classes, by sample name."""
    if args.labels is None:
        usage = "TRAIN LABELS TEST" if args.command == "classify" else "MATRIX LABELS"
        raise ValueError(
            f"A file is missing: give {usage}, where LABELS is the sample sheet, "
            "or use --method ppc for folders of spectra."
        )
    return read_labels(
        args.labels,
        args.column,
        samples=args.samples,
        encoding=args.encoding,
        sheet=args.labels_sheet,
    )


def load_spectra(args: Namespace, least: int) -> dict[str, Any]:
    """Labelled spectra: by the sample sheet if there is one, or else by their folders."""
    data = ppc_load(args.matrix) if args.labels is None else _spectra_by_sheet(args)
    labels = pd.Series(data["ytr"], data["sample_labels"])
    _check_classes(labels[~labels.index.duplicated()], least, args.labels or args.matrix)
    return data


def _spectra_by_sheet(args: Namespace) -> dict[str, Any]:
    labels = load_labels(args)
    in_class_folders = any(Path(args.matrix, label).is_dir() for label in labels.dropna().unique())
    data = ppc_load(args.matrix, classes=in_class_folders)
    names = pd.Index(data["sample_labels"])
    # Sheets often list the files as they are named, suffix and all.
    files = pd.Index([Path(path).name for path in data["filenames"]])
    if files.isin(labels.index).any() and files.nunique() == names.nunique():
        names = files
    found = align_labels(pd.DataFrame(columns=names.unique()), labels)
    return data | {"ytr": found[names].tolist()}


def _check_classes(labels: pd.Series, least: int, path: str) -> None:
    counts = labels.value_counts(sort=False)
    if len(counts) < 2:
        raise ValueError(
            f"{path} puts all the samples in one class, {a_few(counts.index)}; two are needed."
        )
    if len(small := counts.index[counts < least]):
        raise ValueError(
            f"{path} has too few samples of class(es) {a_few(small)}: each needs {least}. "
            "Merge those classes, or remove their samples."
        )
    # The readers keep NA as a name, but R also writes a gap so when told not to quote.
    if len(gaps := counts.index.intersection(["NA", "N/A", "#N/A", "NaN", "null"])):
        warn(
            f"{a_few(gaps)} in {path} counts as a class, of {counts[gaps].sum()} sample(s). "
            "If their class is unknown, remove those samples."
        )
