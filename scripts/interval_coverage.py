"""How often the 95% intervals of `omiclass.evaluate` hold the true value, in simulation.

    python -m scripts.interval_coverage [--runs 200] [--jobs 2]

The true value is that of the model trained on the whole cohort, on 4000 new patients.
"lead" is the difference between LPS and naive Bayes.
"""

import argparse
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score
from sklearn.naive_bayes import GaussianNB

import omiclass
from omiclass.core.jobs import run_jobs
from rbase_py.plumbing.messages import progress, quietly
from rbase_py.semantics.roc import auc

_GENES, _MARKERS, _NEW_PATIENTS = 200, 20, 4000


def cohort(
    stream: np.random.Generator, patients: int, replicates: int, effect: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X, y and groups. Classes of 60 and 40% differ by `effect` sds in each marker gene.

    Seven tenths of a gene's variance lie between patients, and the rest between replicates.
    """
    groups = np.repeat(np.arange(patients), replicates)
    y = (groups % 5 < 2).astype(int)
    X = 0.7**0.5 * stream.normal(size=(patients, _GENES))[groups]
    X += 0.3**0.5 * stream.normal(size=X.shape)
    X[:, :_MARKERS] += effect * y[:, None] * (-1) ** np.arange(_MARKERS)
    return X, y, groups


def one_run(
    model: Any, patients: int, replicates: int, effect: float, seed: int
) -> dict[str, float]:
    """The true accuracy, and for each measure whether its interval holds the true value."""
    stream = np.random.default_rng([patients, replicates, seed])
    X, y, groups = cohort(stream, patients, replicates, effect)
    new, truth, _ = cohort(stream, _NEW_PATIENTS, 1, effect)
    models = {"model": model, "rival": GaussianNB()}
    result = omiclass.evaluate(X, y, models, groups, seed=seed)
    chances, rivals = (clone(one).fit(X, y).predict_proba(new)[:, 1] for one in models.values())
    right = (chances > 0.5) == truth
    balanced, rival = (balanced_accuracy_score(truth, x > 0.5) for x in (chances, rivals))
    true = {
        "accuracy": right.mean(),
        "balanced_accuracy": balanced,
        "sensitivity": right[truth == 1].mean(),
        "auc": auc(chances, truth == 1),
    }
    found = {**result.summary.loc["model", 1], **result.overall.loc["model"]}
    held = {name: found[f"{name}_low"] <= x <= found[f"{name}_high"] for name, x in true.items()}
    lead = result.comparison
    true_lead = balanced - rival if lead.best == "model" else rival - balanced
    held["lead"] = lead.low <= true_lead <= lead.high
    width = found["accuracy_high"] - found["accuracy_low"]
    return {"true accuracy": true["accuracy"], "width": width, **held}


def coverage(
    model: Any,
    patients: int,
    replicates: int,
    effect: float,
    runs: int,
    n_jobs: int = 1,
    first: int = 0,
) -> pd.Series:
    """The means of `one_run`."""
    jobs = [(model, patients, replicates, effect, seed) for seed in range(first, first + runs)]
    with quietly():
        return pd.DataFrame(run_jobs(one_run, jobs, n_jobs, "Runs")).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=200, help="for each row")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    args = parser.parse_args()
    model = omiclass.LPSClassifier(top_n=_MARKERS)
    settings = list(product([40, 200], [1, 3], [0.4, 0.7]))
    rows = [
        coverage(model, *one, args.runs, args.jobs, args.seed) for one in progress(settings, "Rows")
    ]
    index = pd.MultiIndex.from_tuples(settings, names=["patients", "replicates", "effect"])
    print(pd.DataFrame(rows, index).to_string(float_format="%.3f"))


if __name__ == "__main__":
    main()
