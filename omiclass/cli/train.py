"""`omiclass train`, whose steps `classify` shares."""

from argparse import Namespace
from functools import partial
from typing import Any

import pandas as pd

import omiclass
from omiclass.cli.inputs import (
    labelled,
    load_cohort,
    load_cohort_and_new,
    load_groups,
    load_signature,
)
from omiclass.cli.methods import make_classifiers
from omiclass.cli.output import deliver, write_stdout
from omiclass.cli.spectra import load_labelled_spectra
from omiclass.estimators.base import Classifier
from omiclass.evaluation.findings import training_findings
from omiclass.readers.genes import on_panel
from omiclass.readers.matrix import as_matrix
from omiclass.readers.spectra.read import is_spectra


def run(args: Namespace) -> None:
    """Save a model, and say what it is."""
    model = choose_classifier(args)
    X, y, _, findings = train(args, model)
    draw = getattr(model, "plot_peaks", None) or partial(omiclass.plot_signature, model)
    save = partial(omiclass.save_model, model, include_samples=args.include_samples)
    deliver(args, save, partial(draw, X, y), **listings(args, model))
    write_stdout("\n".join([model.summary(), *findings, ""]))


def choose_classifier(args: Namespace) -> Classifier:
    """The estimator that the options ask for. A clash among them is refused before any reading."""
    method = args.method or ("lps" if args.weights else "auto")
    if args.weights and method not in ("lps", "prps", "ps"):
        raise ValueError(f"--weights is for --method lps, prps or ps, not {method}.")
    if args.peaks and method != "ppc":
        raise ValueError("--peaks is for --method ppc; add that, or leave it out.")
    if args.chosen and not (method == "auto" and dict(args.set).get("top_n")):
        raise ValueError("--chosen writes the panel of --method auto; add --top-n N.")
    return make_classifiers([method], args)[method]


def train(args: Namespace, model: Classifier) -> tuple[pd.DataFrame, pd.Series, Any, list[str]]:
    """Fit the model. Return its data, any new samples that had a say in its genes, and findings."""
    signature, new = load_signature(args) if args.weights else None, None
    genes = signature.options.genes if signature else ()
    if is_spectra(args.matrix):
        cohort, groups = load_labelled_spectra(args)
    else:
        if args.command == "classify" and not (args.features or is_spectra(args.test)):
            cohort, new = load_cohort_and_new(args, genes)
        else:
            cohort = load_cohort(args, genes)
        groups = load_groups(args, cohort)
    if args.features:
        cohort = cohort._replace(X=on_panel(cohort.X, args.features))
    X, y, batches = cohort.X, cohort.y, args.batches and cohort.column(args.batches, "batches")
    if signature:
        model.set_params(weights=as_matrix(signature, None, None, X.columns.tolist()))
    model.fit(X, y, False if groups is None else groups)  # They have been sought already.
    caveats, findings = training_findings(model, labelled(args, cohort)[0], y, groups, batches)
    model.description = "\n".join(filter(None, [vars(args).get("description"), *caveats]))
    return X, y, new, findings


def listings(args: Namespace, model: Classifier) -> dict[str, Any]:
    """The table for --peaks or --chosen."""
    if args.chosen:
        return {"chosen": model.panel_.reset_index()}
    return {"peaks": model.peaks_} if args.peaks else {}
