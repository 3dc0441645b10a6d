"""`omiclass predict`, whose output `classify` shares."""

from __future__ import annotations

from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

import omiclass
from omiclass.cli.inputs import load_labels, load_new
from omiclass.cli.output import Content, deliver
from omiclass.core.samples import Samples, as_samples
from omiclass.estimators.base import Classifier
from omiclass.estimators.summary import write_calls_page
from omiclass.readers.align import align_labels
from omiclass.readers.labels import find_heading
from omiclass.readers.spectra.read import is_spectra
from rbase_py.plumbing.messages import quietly
from rbase_py.plumbing.names import match_names
from rbase_py.semantics.graphics import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def run(args: Namespace) -> None:
    """Write the calls of a saved model."""
    model = omiclass.load_model(args.model)
    new = _stream(args, model) or as_samples(load_for(args, model))
    known = _by_row(new, load_labels(args, new.rows)[0]) if args.labels and args.plot else None
    write_calls(args, model, new, known)


def _by_row(new: Samples, column: pd.Series) -> pd.Series:
    """A column of the sample sheet, in the order of the samples."""
    return align_labels(pd.DataFrame(columns=new.rows), column).reindex(new.rows)


def load_for(args: Namespace, model: Classifier) -> pd.DataFrame:
    """The new samples, in the form that the model takes."""
    if is_spectra(args.test, model.fitted_.features.names):
        return model._read_spectra(args.test)
    return load_new(args, model.fitted_.features.names)


def _stream(args: Namespace, model: Classifier) -> Samples | None:
    """An h5ad file that can stay on disk, as its own gene names will do."""
    renamed = args.names or args.columns or args.gene_map or args.collapse or args.transpose
    changed = renamed or args.missing or args.ct
    if changed or not args.test.lower().endswith(".h5ad") or is_spectra(args.test):
        return None
    new = as_samples(args.test, args.sheet or model.layer)
    matched = match_names(model.fitted_.features.names, new.columns, None) >= 0
    return new if matched.any() else None


def write_calls(
    args: Namespace, model: Classifier, new: Any, known: pd.Series | None = None, **more: Content
) -> None:
    """Deliver the table of calls and, if asked for, the figure."""
    if args.explain is not None and args.plot is None:
        raise ValueError("--explain picks the sample for the figure; add --plot FILE.")
    scores = {"scores": True} if isinstance(model, omiclass.CCMClassifier) else {}
    new, groups = as_samples(new), args.per
    if groups is not None and args.labels is not None:
        reading = {"samples": args.samples, "encoding": args.encoding, "sheet": args.labels_sheet}
        sheet = omiclass.read_sheet(args.labels, like=new.rows, **reading)
        at = find_heading(list(sheet), groups, "groups", args.labels)
        with quietly():  # `calls` refuses a sample without a group.
            groups = _by_row(new, sheet.iloc[:, at])
    elif groups is not None and new.sheet is None:
        raise ValueError(f"Give the sample sheet that has the column {groups!r} (--labels).")
    options = {"cut": args.cut, "priors": args.priors, "groups": groups}
    calls = model.calls(new, **options, **scores)

    @quietly()  # The calls have given every warning.
    def draw() -> Figure:
        if len(new.rows) == 1:
            return omiclass.plot_call(model, new, args.explain)
        figure = new_figure(10, 11.5)
        above, below = figure.subfigures(2, height_ratios=[7, 4.5], squeeze=False).flat
        omiclass.plot_signature(model, new, known, figure=above)
        return omiclass.plot_call(model, new, args.explain, figure=below)

    report = partial(write_calls_page, model, new, calls, **options)
    table = calls.reset_index(names="sample" if groups is None else "group")
    deliver(args, table, draw, report=report, **more)
