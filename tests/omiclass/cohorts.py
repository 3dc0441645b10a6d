"""Simulated expression data on a log scale, and the estimators that take them."""

import numpy as np
import pandas as pd
import pytest

from omiclass.cli.arguments import CLASSIFIERS, EXPRESSION_METHODS

each_estimator = pytest.mark.parametrize("name", [CLASSIFIERS[key] for key in EXPRESSION_METHODS])


def cohort(sizes=(20, 20), genes=200, effect=1.5, seed=0):
    """Each class raises a tenth of the genes. Every seed shares the genes' baselines."""
    codes = np.repeat(np.arange(len(sizes)), sizes)
    baseline = np.random.default_rng(0).normal(8, 2, genes)
    noise = np.random.default_rng(seed + 1).normal(0, 0.7, (len(codes), genes))
    values = baseline + noise + effect * (np.arange(genes) % 10 == codes[:, None])
    X = pd.DataFrame(values).add_prefix("g").rename("s{}".format)
    return X, pd.Series(np.array(list("ABCDEFGH"))[codes], X.index)
