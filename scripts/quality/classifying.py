"""Measure classifiers within each study and between the studies of each family.

Within a study, the calls of five stratified folds are pooled. Between studies, each study of a
family trains a model that calls each of the others. Every class counts the same in every measure,
and a sure call has a probability of 0.9 or more. Prints Markdown tables.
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
from sklearn.utils.class_weight import compute_sample_weight
from tqdm import tqdm

from scripts.quality.cohorts import Cohort, families, single_cohorts
from scripts.quality.methods import METHODS, SETS, Method

SURE = 0.9
_LEAST_PROBABILITY = 1e-6
_SETTINGS = {"within": "Within a study", "between": "Between studies"}
_FORMATS = {"accuracy": ".3f", "log loss": ".2f", "sure": ".0%", "sure and wrong": ".1%"}


def held_out_calls(model: Any, X: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """Each sample's class and call, and the probabilities of both if the model gives any."""
    calls = pd.DataFrame({"truth": y, "call": model.predict(X)})
    if hasattr(model, "predict_proba"):
        probabilities, classes = model.predict_proba(X), np.asarray(model.classes_)
        for column in ("truth", "call"):
            chosen = calls[[column]].to_numpy() == classes
            calls[f"p_{column}"] = (probabilities * chosen).sum(axis=1)
    return calls


def measures(calls: pd.DataFrame) -> dict[str, float]:
    """Balanced accuracy, log loss, and the shares of calls that are sure, and sure and wrong."""
    right = calls["truth"] == calls["call"]
    values = {"accuracy": right}
    if "p_call" in calls:
        sure = calls["p_call"] >= SURE
        loss = -np.log(calls["p_truth"].clip(lower=_LEAST_PROBABILITY))
        values |= {"log loss": loss, "sure": sure, "sure and wrong": sure & ~right}
    weights = compute_sample_weight("balanced", calls["truth"])
    return {name: float(np.average(value, weights=weights)) for name, value in values.items()}


def within(method: Method, cohort: Cohort, seed: int) -> dict[str, float]:
    X, y = method.prepare(cohort.X), cohort.y
    calls = [
        held_out_calls(method.make().fit(X.iloc[train], y.iloc[train]), X.iloc[test], y.iloc[test])
        for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y)
    ]
    return measures(pd.concat(calls))


def between(method: Method, studies: list[Cohort]) -> dict[str, float]:
    data = [method.prepare(study.X) for study in studies]
    models = [method.make().fit(X, study.y) for X, study in zip(data, studies, strict=True)]
    pairs = [
        measures(held_out_calls(models[train], data[test], studies[test].y))
        for train, test in permutations(range(len(studies)), 2)
    ]
    return pd.DataFrame(pairs).mean().to_dict()


def measure(method: Method, folder: Path, settings: list[str], seed: int) -> Iterator[dict]:
    """One row for each single cohort and each family."""
    if "within" in settings:
        for cohort in single_cohorts(folder):
            yield {"setting": "within", "data": cohort.name} | within(method, cohort, seed)
    if "between" in settings:
        for family, studies in families(folder).items():
            yield {"setting": "between", "data": family} | between(method, studies)


def markdown(table: pd.DataFrame, formats: list[str]) -> str:
    lines = [["", *table.columns], ["---", *["--:"] * len(formats)]]
    for name, row in table.iterrows():
        cells = zip(row, formats, strict=True)
        lines.append([name, *("" if pd.isna(x) else format(x, form) for x, form in cells)])
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def report(results: pd.DataFrame, detail: str | None) -> None:
    results = results.reindex(columns=["method", "setting", "data", *_FORMATS])
    for setting, rows in results.groupby("setting", sort=False):
        means = rows.groupby("method", sort=False)[list(_FORMATS)].mean()
        means = means.dropna(axis=1, how="all")
        print(f"\n{_SETTINGS[setting]}, mean of {rows['data'].nunique()}\n")
        print(markdown(means, [_FORMATS[name] for name in means]))
        if detail in means:
            table = rows.pivot(index="data", columns="method", values=detail)[means.index]
            print("\n" + markdown(table, [_FORMATS[detail]] * len(means)))


def _arguments(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m scripts.quality classifying", description=__doc__)
    parser.add_argument("folder", type=Path, help="the cohorts; see scripts/quality/cohorts.py")
    parser.add_argument("--methods", nargs="+", default=["all"], choices=[*METHODS, *SETS])
    parser.add_argument("--only", choices=_SETTINGS, help="measure one setting")
    parser.add_argument("--detail", choices=_FORMATS, help="also print this for each data set")
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    parser.add_argument("--csv", type=Path, help="write every figure to this file")
    args = parser.parse_args(argv)
    if not any(args.folder.glob("*.npz")):
        parser.error(f"{args.folder} holds no .npz files")
    return args


def main(argv: list[str]) -> None:
    args = _arguments(argv)
    settings = [args.only] if args.only else list(_SETTINGS)
    keys = dict.fromkeys(key for name in args.methods for key in SETS.get(name, [name]))
    rows = []
    with warnings.catch_warnings(action="ignore"):  # Samples of another study draw warnings.
        for method in (METHODS[key] for key in keys):
            found = measure(method, args.folder, settings, args.seed)
            rows += [{"method": method.title} | r for r in tqdm(found, method.title, disable=None)]
    results = pd.DataFrame(rows)
    if args.csv:
        results.to_csv(args.csv, index=False)
    report(results, args.detail)
