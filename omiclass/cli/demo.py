"""`omiclass demo`: the recommended path, on the public data that ships with the package."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import omiclass
from omiclass.cli.arguments import CLASSIFIERS, EXPRESSION_METHODS
from omiclass.cli.output import deliver
from omiclass.evaluation.figure import plot_ranking
from rbase_py.plumbing.messages import quietly
from rbase_py.semantics.graphics import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN = ["S02", "S04", "S36", "S38"]
_REPORT = """\
Leukaemia (Golub et al. 1999): 38 samples x 3051 genes, ALL against AML.

1. Validate the methods (omiclass evaluate)

{ranking}

2. Train on every other sample, and save the model (omiclass train)

{summary}

3. Call the rest from the saved file (omiclass predict): {right} of {count} are right.
   Four of them, then the last again as unlogged values, and a blank:

{calls}

Clustered in two without labels (omiclass cluster): adjusted Rand index {index:.2f}.

Serum spectra (Fiedler et al. 2009): 16 spectra of 8 patients, from two laboratories.
On held-out patients, PPC's balanced accuracy is {laboratory:.2f} for the laboratory and \
{diagnosis:.2f} for the
diagnosis: eight patients are too few to learn the disease.
"""


def run(args: Namespace) -> None:
    """Print a short report and save a figure."""
    X, y = omiclass.load_golub()
    options = {"n_splits": 5, "seed": args.seed, "n_jobs": args.jobs}
    models = {name.upper(): getattr(omiclass, CLASSIFIERS[name])() for name in EXPRESSION_METHODS}
    ranking = omiclass.evaluate(X, y, models, **options)
    with TemporaryDirectory() as folder:
        omiclass.save_model(models["AUTO"].fit(X[::2], y[::2]), Path(folder, "model.json"))
        model = omiclass.load_model(Path(folder, "model.json"))
    new, shown = X[1::2], X.loc[_SHOWN].copy()
    shown.loc["S38, unlogged"], shown.loc["blank"] = 10 ** X.loc["S38"], 0.0
    clusters = omiclass.gibbs_cluster(X, 2, seed=args.seed, n_jobs=args.jobs)
    spectra, diagnoses = omiclass.load_spectra()
    patients = spectra.index.str[:-1]

    def accuracy_of_ppc(labels: object) -> float:
        result = omiclass.evaluate(spectra, labels, omiclass.PPCClassifier(), patients, **options)
        return result.overall["balanced_accuracy"].item()

    def draw() -> Figure:
        figure = new_figure(14, 9)
        top, bottom = figure.subfigures(2, height_ratios=[3, 2], squeeze=False).flat
        signature, groups = top.subfigures(1, 2, width_ratios=[4, 3], squeeze=False).flat
        ranks, call = bottom.subfigures(1, 2, width_ratios=[1, 2], squeeze=False).flat
        omiclass.plot_signature(model, new, y, top=20, figure=signature)
        omiclass.plot_pairwise(clusters.pairwise, y, main="Clusters, without labels", figure=groups)
        plot_ranking(ranking, ranks.subplots())
        ranks.suptitle("Cross-validation")
        return omiclass.plot_call(model, new, "S38", top=6, figure=call)

    with quietly():  # The notes say all that the warnings would.
        report = _REPORT.format(
            ranking=ranking,
            summary=model.summary(),
            right=(model.predict(new) == y[1::2]).sum(),
            count=len(new),
            calls=model.calls(shown).rename_axis(None).to_string(float_format="%.2f"),
            index=omiclass.adjusted_rand_index(clusters.labels, y),
            laboratory=accuracy_of_ppc(patients.str[0]),  # L for Leipzig, H for Heidelberg.
            diagnosis=accuracy_of_ppc(diagnoses),
        )
        deliver(args, report, draw)
    print(f"\nThe figure is in {args.plot}.", file=sys.stderr)
