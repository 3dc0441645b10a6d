"""Measure panels of 10, 25 and 50 genes, on new samples that were measured on those genes alone.

Within a study, the calls of five stratified folds are pooled. Between studies, each study of 30
samples or more chooses a panel for each of the others in its family. Every class counts the same,
and a sample without a call counts as wrong. The peers get logs. Prints Markdown tables.
"""

import argparse
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif
from sklearn.model_selection import StratifiedKFold

import omiclass
from scripts.quality.classifying import held_out_calls, markdown, measures
from scripts.quality.cohorts import Cohort, families, logged, single_cohorts
from scripts.quality.methods import PEERS

SIZES = (10, 25, 50)
Split = tuple[Cohort, Cohort]

_READ = """
y <- factor(readLines("y"))
read <- function(name) matrix(readBin(name, "double", file.size(name) / 8), ncol = p)
p <- file.size("x") / 8 / length(y); x <- read("x")
"""
_GLMNET = """
w <- as.numeric(1 / table(y)[y])
fit <- suppressWarnings(glmnet::glmnet(
  x, y, "multinomial", weights = w, type.multinomial = "grouped", dfmax = 60
))
used <- as.matrix(fit$beta[[1]] != 0)
cat(order(apply(cbind(used, TRUE), 1, which.max)) - 1)
"""
# Each size takes the least shrinkage that leaves no more genes.
_PAMR = """
prior <- rep(1 / nlevels(y), nlevels(y))
invisible(capture.output(
  fit <- pamr::pamr.train(list(x = t(x), y = y), prior = prior, n.threshold = 2)
))
shrunk <- abs(scale((fit$centroids - fit$centroid.overall) / fit$sd, FALSE, fit$se.scale))
for (cut in sort(apply(shrunk, 1, max), TRUE)[scan("sizes", quiet = TRUE) + 1]) {
  writeLines(as.character(pamr::pamr.predict(fit, t(read("new")), cut)))
}
"""


def ours(train: Cohort, test: Cohort) -> Iterator[pd.DataFrame]:
    for size in SIZES:
        model = omiclass.AutoClassifier(top_n=size).fit(train.X, train.y, groups=False)
        new = test.X[model.selected_features_]
        table = model.calls(new)
        chances = table[[f"prob_{name}" for name in model.classes_]].to_numpy()
        own = (chances * (test.y.to_numpy()[:, None] == model.classes_)).sum(axis=1)
        calls = pd.DataFrame({"truth": test.y, "call": table["class"]})
        yield calls.assign(p_truth=own, p_call=chances.max(axis=1))


def by_f_test(X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """The order in which `SelectKBest` takes the genes."""
    return np.argsort(-np.nan_to_num(f_classif(X, y)[0]))


def by_glmnet(X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """The order in which the genes enter the grouped lasso."""
    return np.array(_in_r(_GLMNET, y, x=X).split(), dtype=int)


def pamr(train: Cohort, test: Cohort) -> Iterator[pd.DataFrame]:
    """Nearest shrunken centroids, with equal priors."""
    names = _in_r(_PAMR, train.y, x=logged(train.X), new=logged(test.X)).splitlines()
    for calls in np.reshape(names, (len(SIZES), -1)):
        yield pd.DataFrame({"truth": test.y, "call": calls})


def _in_r(script: str, y: pd.Series, **matrices: pd.DataFrame) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, X in matrices.items():
            X.to_numpy().T.tofile(Path(folder, name))
        Path(folder, "y").write_text("\n".join(y) + "\n")
        np.savetxt(Path(folder, "sizes"), SIZES)
        Path(folder, "peer.R").write_text(_READ + script)
        return subprocess.check_output(["Rscript", "peer.R"], cwd=folder, text=True)


def refitted(rank: Callable[..., np.ndarray]) -> Callable[..., Iterator[pd.DataFrame]]:
    """Logistic regression on the first genes of a ranking."""

    def calls(train: Cohort, test: Cohort) -> Iterator[pd.DataFrame]:
        X, new = logged(train.X), logged(test.X)
        order = rank(X, train.y)
        for size in SIZES:
            genes = X.columns[order[:size]]
            model = PEERS["logistic-logs"].make().fit(X[genes], train.y)
            yield held_out_calls(model, new[genes], test.y)

    return calls


METHODS = {"auto": ours, "kbest": refitted(by_f_test), "glmnet": refitted(by_glmnet), "pamr": pamr}


def trials(folder: Path, seed: int) -> Iterator[tuple[str, str, list[Split]]]:
    """The setting, the data's name, and the splits whose calls are pooled."""
    for one in single_cohorts(folder):
        folds = StratifiedKFold(5, shuffle=True, random_state=seed).split(one.X, one.y)
        yield "Within", one.name, [(_part(one, a), _part(one, b)) for a, b in folds]
    for family, studies in families(folder).items():
        for train, test in permutations(studies, 2):
            if len(train.y) >= 30:
                yield "Between", family, [(train, test)]


def _part(cohort: Cohort, rows: np.ndarray) -> Cohort:
    return Cohort(cohort.name, cohort.X.iloc[rows], cohort.y.iloc[rows])


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m scripts.quality panels", description=__doc__)
    parser.add_argument("folder", type=Path, help="the cohorts; see scripts/quality/cohorts.py")
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=METHODS)
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    args = parser.parse_args(argv)
    rows = []
    with warnings.catch_warnings(action="ignore"):  # Samples of another study draw warnings.
        for setting, data, splits in trials(args.folder, args.seed):
            for method in args.methods:
                by_size = zip(*(METHODS[method](*split) for split in splits), strict=True)
                for size, calls in zip(SIZES, by_size, strict=True):
                    keys = {"method": method, "panel": f"{setting}: {size}", "data": data}
                    rows.append(keys | measures(pd.concat(calls)))
    means = pd.DataFrame(rows).groupby(["method", "panel", "data"], sort=False).mean()
    means = means.groupby(["method", "panel"], sort=False).mean()
    panels = [f"{setting}: {size}" for setting in ("Within", "Between") for size in SIZES]
    for name, form in {"accuracy": ".3f", "sure and wrong": ".1%"}.items():
        table = means[name].unstack().loc[args.methods, panels]
        print(f"\n{name.capitalize()}\n\n{markdown(table, [form] * table.shape[1])}")
