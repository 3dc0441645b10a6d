"""`omiclass predict`, whose output `classify` shares."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING, Any

import pandas as pd

import omiclass
from omiclass.cli.inputs import load_labels, load_new
from omiclass.cli.output import Content, deliver
from omiclass.cli.spectra import is_spectra, load_new_spectra
from omiclass.estimators.base import Classifier
from omiclass.readers.align import align_labels
from omiclass.samples import as_samples
from rbase_py.graphics import new_figure
from rbase_py.messages import quietly
from rbase_py.names import match_names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def run(args: Namespace) -> None:
    """Write the calls of a saved model."""
    model = omiclass.load_model(args.model)
    renamed = args.names or args.columns or args.gene_map or args.collapse or args.transpose
    if is_spectra(args.test, model):
        new = load_new_spectra(args, model)
    elif args.test.lower().endswith(".h5ad") and not renamed:
        new = as_samples(args.test, args.sheet or model.layer)  # Stays on disk.
        if (match_names(model.fitted_.features.names, new.columns, None) < 0).all():
            new = load_new(args, model.fitted_.features.names)  # A column of `var` may match.
    else:
        new = load_new(args, model.fitted_.features.names)
    new = as_samples(new)
    known = None
    if args.labels is not None:
        known = align_labels(pd.DataFrame(columns=new.rows), load_labels(args, new.rows))
    write_calls(args, model, new, None if known is None else known.reindex(new.rows))


def write_calls(
    args: Namespace, model: Classifier, new: Any, known: pd.Series | None = None, **more: Content
) -> None:
    """Deliver the table of calls and, if asked for, the figure."""
    if args.explain is not None and args.plot is None:
        raise ValueError("--explain picks the sample for the figure; add --plot FILE.")
    options = {"scores": True} if isinstance(model, omiclass.CCMClassifier) else {}
    calls = model.calls(new, args.cut, **options)

    @quietly()  # The calls have given every warning.
    def draw() -> Figure:
        if len(calls) == 1:
            return omiclass.plot_call(model, new, args.explain)
        figure = new_figure(10, 11.5)
        above, below = figure.subfigures(2, height_ratios=[7, 4.5], squeeze=False).flat
        omiclass.plot_signature(model, new, known, figure=above)
        return omiclass.plot_call(model, new, args.explain, figure=below)

    deliver(args, calls.reset_index(names="sample"), draw, **more)
