"""Measure calls on classes that training lacked, and adapting a model to another study.

Models are trained on two, half, or all but one of a cohort's classes, and call a held-out third of
it, or the other studies of its family. Distinct classes are other organs, cell lines or cell types.
A sample is doubted if it resembles no class. For adapting, three samples of each class of the other
study are labelled, and the rest are called. Every class counts the same. Prints Markdown tables.
"""

import argparse
import warnings
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

import omiclass
from omiclass.cli.arguments import CLASSIFIERS, EXPRESSION_METHODS
from scripts.quality.classifying import SURE, markdown, measures
from scripts.quality.cohorts import Cohort, families, single_cohorts

_DISTINCT = ["tissues", "su_carcinoma", "ramaswamy", "pancancer", "origin", "lines_sc", "mirna"]
_FEWEST_IN_STUDY, _FEWEST_IN_CLASS, _LOCAL, _DRAWS = 30, 6, 3, 4
_FORMATS = {"accuracy": ".3f", "log loss": ".2f"}

Row = dict[str, Any]
Split = tuple[str, Cohort, Cohort]


def judge(calls: pd.DataFrame, truth: pd.Series) -> Row:
    chances = calls.filter(regex="^prob_")
    own = (chances * (("prob_" + truth).to_numpy()[:, None] == chances.columns.to_numpy())).sum(1)
    best = chances.max(axis=1)
    found = {"truth": truth, "call": calls["class"], "p_call": best, "p_truth": own}
    marks = {
        "sure": best >= SURE,
        "doubted": calls["note"].str.contains("resembles no class"),
        "UNCLASS": calls["class"] == "UNCLASS",
        "typicality under 0.05": calls["typicality"] < 0.05,
    }
    return measures(pd.DataFrame(found)) | dict(pd.DataFrame(marks).groupby(truth).mean().mean())


def part(cohort: Cohort, rows: Any) -> Cohort:
    return Cohort(cohort.name, cohort.X.iloc[rows], cohort.y.iloc[rows])


def within(folder: Path) -> Iterator[Split]:
    for cohort in single_cohorts(folder):
        train, test = next(
            StratifiedKFold(3, shuffle=True, random_state=0).split(cohort.X, cohort.y)
        )
        yield cohort.name, part(cohort, train), part(cohort, test)


def between(folder: Path) -> Iterator[Split]:
    for family, studies in families(folder).items():
        for known, new in permutations(studies, 2):
            if len(known.y) >= _FEWEST_IN_STUDY:
                yield family, known, new


def unknown(kind: type, split: Split, distinct: list[str], rng: Any) -> Iterator[Row]:
    name, known, new = split
    sizes = known.y.value_counts().sort_index()
    usable = sizes.index[sizes >= _FEWEST_IN_CLASS]
    counts = [n for n in {2, len(usable) // 2, len(usable) - 1} if 2 <= n <= len(usable)]
    choices = {tuple(sorted(rng.choice(usable, n, False))) for n in counts for _ in range(_DRAWS)}
    for classes in sorted(choices):
        chosen, trained = known.y.isin(classes), new.y.isin(classes)
        calls = kind().fit(known.X[chosen], known.y[chosen], groups=False).calls(new.X)
        kinds = {"trained classes": trained, "any other class": ~trained}
        if any(word in name for word in distinct):
            kinds["distinct other classes"] = ~trained
        for title, rows in kinds.items():
            if rows.any():
                yield {"row": title, "data": name} | judge(calls[rows], new.y[rows])


def adapting(kind: type, split: Split, rng: Any) -> Iterator[Row]:
    name, known, new = split
    model = kind().fit(known.X, known.y, groups=False)
    members = [np.flatnonzero(new.y == one) for one in model.classes_]
    for _ in range(_DRAWS):
        rows = np.concatenate([rng.permutation(m)[: min(_LOCAL, len(m) // 2)] for m in members])
        local, rest = part(new, rows), part(new, np.delete(np.arange(len(new.y)), rows))
        for title, one in {"As trained": model, "Adapted": model.adapt(local.X, local.y)}.items():
            yield {"row": title, "data": name} | judge(one.calls(rest.X), rest.y)


def show(title: str, rows: list[Row], columns: list[str]) -> None:
    means = pd.DataFrame(rows).groupby(["row", "data"]).mean().groupby("row").mean()[columns]
    print(f"\n{title}\n\n{markdown(means, [_FORMATS.get(name, '.1%') for name in columns])}")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m scripts.quality other_labs", description=__doc__)
    parser.add_argument("folder", type=Path, help="the cohorts; see scripts/quality/cohorts.py")
    parser.add_argument("--method", choices=EXPRESSION_METHODS, default="auto")
    text = "words in the names of the cohorts whose classes are distinct"
    parser.add_argument("--distinct", nargs="+", default=_DISTINCT, help=text)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    kind, rng = getattr(omiclass, CLASSIFIERS[args.method]), np.random.default_rng(args.seed)
    with warnings.catch_warnings(action="ignore"):  # Samples of another study draw warnings.
        for title, splits in {"Within a study": within, "Between studies": between}.items():
            found = [unknown(kind, one, args.distinct, rng) for one in splits(args.folder)]
            rows = [row for some in found for row in some]
            show(title, rows, ["sure", "doubted", "UNCLASS", "typicality under 0.05"])
        rows = [row for one in between(args.folder) for row in adapting(kind, one, rng)]
        show("Adapting", rows, ["accuracy", "log loss", "sure", "sure and wrong", "doubted"])
