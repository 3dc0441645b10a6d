"""`omiclass classify`: `train` and `predict` in one."""

from argparse import Namespace

import pandas as pd

from omiclass.cli.evaluate import load_groups
from omiclass.cli.inputs import load_cohort, load_cohort_and_new, load_new
from omiclass.cli.predict import write_calls
from omiclass.cli.spectra import is_spectra, load_labelled_spectra, load_new_spectra
from omiclass.cli.train import choose_classifier, fewest, fit, peaks
from omiclass.estimators.base import Classifier


def run(args: Namespace) -> None:
    """Train on the features that both sides have, and write the calls."""
    model = choose_classifier(args)
    if is_spectra(args.matrix):
        fit(args, model, *load_labelled_spectra(args, fewest(model)))
        new = _load_for(args, model)
    elif args.features or is_spectra(args.test):  # The new samples do not choose the features.
        cohort = load_cohort(args, fewest(model))
        fit(args, model, cohort.X, cohort.y, load_groups(args, cohort))
        new = _load_for(args, model)
    else:
        cohort, new = load_cohort_and_new(args, fewest(model))
        fit(args, model, cohort.X, cohort.y, load_groups(args, cohort))
    write_calls(args, model, new, peaks=peaks(args, model))


def _load_for(args: Namespace, model: Classifier) -> pd.DataFrame:
    if is_spectra(args.test, model):
        return load_new_spectra(args, model)
    return load_new(args, model.fitted_.features.names)
