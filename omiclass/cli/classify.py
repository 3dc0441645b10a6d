"""`omiclass classify`."""

from argparse import Namespace

import pandas as pd

import omiclass
from omiclass.cli.arguments.common import CLASSIFIERS
from omiclass.cli.figures import plot_scores
from omiclass.cli.inputs import load_cohort_and_new, load_spectra
from omiclass.cli.output import as_csv, deliver
from ppc_py import ppc_load_new, ppc_train


def run(args: Namespace) -> None:
    """Train, and write each new sample's class and scores."""
    calls, scores, kind = (_call_spectra if args.method == "ppc" else _call_samples)(args)
    table = scores.add_prefix("prob_" if kind == "probability" else "score_")
    table.insert(0, "class", calls)
    title = f"{args.method.upper()} {kind}"
    text = as_csv(table.reset_index(names="sample"), args.output)
    deliver(args, text, lambda: plot_scores(scores, title))


def _call_samples(args: Namespace) -> tuple[pd.Series, pd.DataFrame, str]:
    least = 1 if args.method == "ccm" else 2
    (train, labels, _), test = load_cohort_and_new(args, least)
    model = getattr(omiclass, CLASSIFIERS[args.method])().fit(train, labels)
    scores = model.class_scores(test)
    calls = scores.idxmax(axis=1)
    if not hasattr(model, "predict_proba"):
        return calls, scores, "score"
    return calls, pd.DataFrame(model.predict_proba(test), *scores.axes), "probability"


def _call_spectra(args: Namespace) -> tuple[pd.Series, pd.DataFrame, str]:
    data = load_spectra(args, least=2)
    new = ppc_load_new(args.test, data)
    model = ppc_train(data, dict(args.ppc), seed=args.seed)
    return model.predict(new), model.predict_proba(new), "probability"
