"""`omiclass train`, whose steps `classify` shares."""

from argparse import Namespace

import pandas as pd

import omiclass
from omiclass.cli.inputs import load_cohort, load_groups
from omiclass.cli.methods import make_classifiers
from omiclass.cli.output import deliver, write_stdout
from omiclass.cli.spectra import load_labelled_spectra
from omiclass.estimators.base import Classifier
from omiclass.readers.genes import on_panel
from omiclass.readers.spectra.read import is_spectra


def run(args: Namespace) -> None:
    """Save a model, and say what it is."""
    model = choose_classifier(args)
    if is_spectra(args.matrix):
        X, y, groups = load_labelled_spectra(args, fewest(model))
    else:
        X, y, _ = cohort = load_cohort(args, fewest(model))
        groups = load_groups(args, cohort)
    X = fit(args, model, X, y, groups)
    model.description = args.description or ""
    draw = getattr(model, "plot_peaks", None) or (lambda X, y: omiclass.plot_signature(model, X, y))
    deliver(
        args,
        lambda path: omiclass.save_model(model, path, include_samples=args.include_samples),
        lambda: draw(X, y),
        peaks=peaks(args, model),
    )
    write_stdout(f"{model.summary()}\n")


def choose_classifier(args: Namespace) -> Classifier:
    """The estimator that the options ask for. A clash among them is refused before any reading."""
    method = args.method or ("lps" if args.weights else "auto")
    if args.weights and method not in ("lps", "prps", "ps"):
        raise ValueError(f"--weights is for --method lps, prps or ps, not {method}.")
    if args.peaks and method != "ppc":
        raise ValueError("--peaks is for --method ppc; add that, or leave it out.")
    return make_classifiers([method], args)[method]


def fewest(model: Classifier) -> int:
    """How many samples of each class the method needs."""
    return 1 if isinstance(model, omiclass.AutoClassifier | omiclass.CCMClassifier) else 2


def fit(
    args: Namespace, model: Classifier, X: pd.DataFrame, y: pd.Series, groups: object
) -> pd.DataFrame:
    """Train the model, and return the data that it was trained on."""
    if args.features:
        X = on_panel(X, args.features)
    if args.weights:
        model.set_params(weights=omiclass.read_matrix(args.weights, like=X.columns))
    model.fit(X, y, False if groups is None else groups)  # They have been sought already.
    return X


def peaks(args: Namespace, model: Classifier) -> pd.DataFrame:
    """The table for --peaks."""
    return model.peaks_ if args.peaks else pd.DataFrame()
