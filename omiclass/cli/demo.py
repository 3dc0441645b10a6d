"""`omiclass demo`: the recommended path, on the public data that ship with the package."""

import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure

import omiclass
from omiclass.cli.arguments import CLASSIFIERS, EXPRESSION_METHODS
from omiclass.cli.output import deliver
from omiclass.evaluation.figure import draw_ranking
from rbase_py.plumbing.messages import quietly
from rbase_py.semantics.graphics import new_figure

_SIZES = [3, 10, 25, 50]
_PANEL = 25
_DESCRIPTION = "ALL or AML in bone marrow. Affymetrix HU6800 probe sets. Golub et al. 1999."
_SHOWN = ["S02", "S04", "S36", "S38", "blank"]


@quietly()  # The notes say all that the warnings would.
def run(args: Namespace) -> None:
    """Print each step's result, and save a figure and the study's report."""
    X, y = omiclass.load_golub()
    ours, theirs = X[::2], X[1::2]
    options = {"n_splits": 5, "seed": args.seed, "n_jobs": args.jobs}
    models = {name.upper(): getattr(omiclass, CLASSIFIERS[name])() for name in EXPRESSION_METHODS}
    study = omiclass.evaluate(ours, y, models, **options)
    sizes = omiclass.evaluate(ours, y, omiclass.AutoClassifier(), top_n=_SIZES, **options)
    with TemporaryDirectory() as folder:
        trained = omiclass.AutoClassifier(top_n=_PANEL).fit(ours, y)
        omiclass.save_model(trained, Path(folder, "panel.json"), description=_DESCRIPTION)
        model = omiclass.load_model(Path(folder, "panel.json"))
    counts = (1000 * 10 ** theirs[model.selected_features_]).round()
    right = (model.predict(counts) == y[1::2]).sum()
    calls = model.calls(counts.reindex(_SHOWN, fill_value=0)).rename_axis(None)
    spectra, status = omiclass.load_spectra()
    patients, laboratories = spectra.index.str[:-1], spectra.index.str[0]
    ppc = {"PPC": omiclass.PPCClassifier()}
    serum = omiclass.evaluate(spectra, status, ppc, patients, batches=laboratories, **options)
    paragraphs = [
        "Leukaemia (Golub et al. 1999): 3051 genes, ALL against AML. Our study has 19 patients.",
        f"1. Check the study (omiclass evaluate)\n\n{study}\n{study.verdict()}",
        f"2. See how few genes would do (omiclass evaluate --top-n)\n\n{sizes}",
        f"3. Train a panel, and share its file (omiclass train, show)\n\n{model.summary()}",
        "4. Call 19 others, made into counts as another lab might send them (omiclass predict)",
        f"{calls.to_string(float_format='%.2f')}\n\n{right} of the {len(counts)} calls are right.",
        "Serum spectra (Fiedler et al. 2009): cancer against control, 8 patients in 2 labs.",
        f"{serum.verdict()}\n",
    ]

    def draw() -> Figure:
        figure = new_figure(14, 9)
        left, right = figure.subfigures(1, 2, width_ratios=[1, 2], squeeze=False).flat
        above, below = right.subfigures(2, height_ratios=[3, 2], squeeze=False).flat
        titles = {"Methods, cross-validated": study, "Panels of each size": sizes}
        for ax, (title, result) in zip(left.subplots(2), titles.items(), strict=True):
            draw_ranking(ax, result)
            ax.set_title(title)
        omiclass.plot_signature(model, counts, y, figure=above)
        return omiclass.plot_call(model, counts, "S38", top=6, figure=below)

    deliver(args, "\n\n".join(paragraphs), draw, report=study.report)
    print(f"\nThe figure is in {args.plot}, and the report in {args.report}.", file=sys.stderr)
