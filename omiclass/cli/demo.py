"""`omiclass demo`: every method, on the public data that ships with the package."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

import omiclass
from omiclass.cli.arguments.common import CLASSIFIERS, EXPRESSION_METHODS
from omiclass.cli.figures import plot_scores
from omiclass.cli.output import deliver
from omiclass.evaluation.figure import plot_ranking
from rbase_py.graphics import CLASS_COLOURS, decorate, legend, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SPLITS = 10
_R_NAMES = {
    "ccm": "create.CCM",
    "lps": "LPStraining",
    "prps": "PRPStraining",
    "ps": "PStraining",
    "plsda": "pda",
}
_REPORT = """\
Leukaemia (Golub et al. 1999): 38 samples x 3051 genes, ALL against AML.
Trained on every other sample to call the rest, then ranked over {splits} random splits.

{table}

Clustered in two without labels: adjusted Rand index {index:.2f} against the diagnoses.

Serum spectra (Fiedler et al. 2009): 16 spectra of 8 patients, from two laboratories.
On held-out patients, PPC names the laboratory of {laboratory} spectra and the \
diagnosis of {diagnosis}:
eight patients are too few to learn the disease.
"""


def run(args: Namespace) -> None:
    """Print a short table and save a figure."""
    X, y = omiclass.load_golub()
    models = {name: getattr(omiclass, CLASSIFIERS[name])() for name in EXPRESSION_METHODS}
    ranking = omiclass.evaluate(X, y, models, n_splits=_SPLITS, seed=args.seed, n_jobs=args.jobs)
    models = {name: model.fit(X[::2], y[::2]) for name, model in models.items()}
    table = pd.DataFrame(
        {
            "Method": method.upper(),
            "In R": _R_NAMES.get(method, "-"),
            "Right": f"{(models[method].predict(X[1::2]) == y[1::2]).sum()} of {len(y[1::2])}",
            "Balanced accuracy": result["balanced_accuracy"],
            "AUC": result["auc"],
        }
        for method, result in ranking.overall.iterrows()
    )
    clusters = omiclass.gibbs_cluster(X, 2, seed=args.seed, n_jobs=args.jobs)

    spectra, diagnoses = omiclass.load_spectra()
    ppc, patients = omiclass.PPCClassifier(span=51, seed=args.seed), spectra.index.str[:-1]

    def called_right(labels: pd.Index | pd.Series) -> int:
        calls = cross_val_predict(ppc, spectra, labels, groups=patients, cv=StratifiedGroupKFold(4))
        return int((calls == labels).sum())

    def draw() -> Figure:
        figure = new_figure(12, 7.5)
        grid = figure.add_gridspec(1, 2, width_ratios=[5, 6])
        left, right = map(figure.add_subfigure, (grid[0], grid[1]))
        scores, ranks, peaks = left.subplots(3, height_ratios=[4, 3, 4])
        plot_scores(models["ccm"].class_scores(X[1::2]), "Mean correlation", scores)
        plot_ranking(ranking, ranks)
        _draw_peaks(peaks, spectra, diagnoses, ppc.fit(spectra, diagnoses).peaks_["mz"][:5])
        scores.set_title("Leukaemia: CCM on held-out samples")
        ranks.set_title("Leukaemia: cross-validation")
        omiclass.plot_pairwise(clusters.pairwise, y, main="Leukaemia: clusters", figure=right)
        return figure

    report = _REPORT.format(
        splits=_SPLITS,
        table=table.to_string(index=False, float_format="%.3f", col_space=8),
        index=omiclass.adjusted_rand_index(clusters.labels, y),
        laboratory=called_right(patients.str[0]),  # L for Leipzig, H for Heidelberg.
        diagnosis=called_right(diagnoses),
    )
    deliver(args, report, draw)
    print(f"\nThe figure is in {args.plot}.", file=sys.stderr)


def _draw_peaks(ax: Axes, spectra: pd.DataFrame, diagnoses: pd.Series, peaks: pd.Series) -> None:
    means = spectra.groupby(diagnoses).mean()
    lines = [
        ax.plot(mean, color=colour, linewidth=0.7)[0]
        for (_, mean), colour in zip(means.iterrows(), CLASS_COLOURS, strict=False)
    ]
    marks = [ax.axvline(mz, color="0.4", linestyle=":", linewidth=1, zorder=0) for mz in peaks]
    ax.set_yscale("log")
    legend(ax, lines + marks[:1], [*means.index, "PPC's strongest peaks"], "topright")
    decorate(ax, main="Serum spectra", xlab="m/z", ylab="Mean intensity")
