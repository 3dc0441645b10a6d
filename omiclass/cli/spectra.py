"""From the paths and options of a command to its spectra."""

from argparse import Namespace
from typing import Any

import pandas as pd

import omiclass
from omiclass.readers.cohort import check_classes
from omiclass.readers.labels import as_frame, split_names, take_labels
from omiclass.readers.sheet import read_columns
from omiclass.spectra.formats import has_spectrum_suffix
from omiclass.spectra.labelled import read_labelled_spectra
from omiclass.spectra.read import read_like
from ppc_py._for_omiclass import without_suffix
from rbase_py.files import expand
from rbase_py.messages import a_few
from rbase_py.names import match_names

_SWITCHES = ("peaks", "preprocess", "calibrate", "recluster", "fix_at_one")
_NO_NUMBERS = ("mz", "metric", "seed", "layer")


def is_spectra(path: str) -> bool:
    """Whether a path names a folder, or a file in one of the formats for spectra."""
    return expand(path).is_dir() or has_spectrum_suffix(path)


def ppc_classifier(args: Namespace) -> Any:
    """The classifier with the settings of --ppc. A switch is 1 or 0."""
    model = omiclass.PPCClassifier(seed=args.seed)
    known = [name for name in model.get_params() if name not in _NO_NUMBERS]
    if unknown := [name for name in _settings(args) if name not in known]:
        raise ValueError(f"--ppc has no setting {a_few(unknown)}; use {a_few(known, len(known))}.")
    return model.set_params(**_settings(args))


def load_labelled_spectra(args: Namespace, least: int) -> tuple[pd.DataFrame, pd.Series, Any]:
    """The spectra of MATRIX, their classes, and the samples of which they are replicates."""
    labels, sheet, skip = None, pd.DataFrame(), [args.labels] if args.labels else []
    if args.labels is not None:
        paths = expand(args.matrix).rglob("*")
        like = {name for path in paths for name in (path.name, without_suffix(path.name))}
        file = read_columns(args.labels, args.encoding, args.labels_sheet)
        names, columns = split_names(file, args.samples, sorted(like) or None, args.column)
        labels, others = take_labels(names, columns, args.column, args.labels)
        sheet = as_frame(names, others)
    options = {
        "subfolders": getattr(args, "subfolders", None),
        "peaks": _settings(args).get("peaks"),
    }
    X, y, groups, listed = read_labelled_spectra(args.matrix, labels, skip=skip, **options)
    check_classes(y, least, args.labels or args.matrix)
    if listed is not None:
        codes, keys = listed.factorize()
        sheet = sheet.iloc[match_names(keys, sheet.index, None)[codes]].set_axis(X.index)
    return X, y, groups


def load_new_spectra(args: Namespace, model: Any) -> pd.DataFrame:
    """The spectra of TEST, in the form of those that a model was trained on."""
    return read_like(args.test, model)


def _settings(args: Namespace) -> dict[str, Any]:
    given = dict(getattr(args, "ppc", ()))
    return {name: bool(value) if name in _SWITCHES else value for name, value in given.items()}
