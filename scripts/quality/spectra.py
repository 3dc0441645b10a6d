"""Accuracy on labelled mass spectra, as measured and after the changes that instruments make.

Each NAME.npz of the folder holds `X` (spectra in rows), `mz`, `y` and `groups`. There are five
stratified folds that keep the groups together, and the calls of the folds are pooled.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import omiclass
from omiclass.core.axis import find_axis, is_peak_table
from omiclass.core.samples import as_samples
from scripts.quality.classifying import SURE, markdown, measures

_DRIFT = 3000e-6
_FORMATS = {"accuracy": ".3f", "log loss": ".2f", "sure": ".0%", "sure and wrong": ".1%"}
_FORMATS["UNCLASS"] = ".1%"


class Study(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray
    is_raw: bool


def _peer(study: Study) -> Any:
    steps = [omiclass.SpectrumPreprocessor()] if study.is_raw else []
    logistic = LogisticRegression(class_weight="balanced", max_iter=1000)
    return make_pipeline(*steps, StandardScaler(), logistic)


METHODS: dict[str, tuple[str, Callable[[Study], Any]]] = {
    "bare": ("PPC, as in R", lambda _: omiclass.PPCClassifier(preprocess=False, calibrate=False)),
    "ppc": ("PPCClassifier", lambda _: omiclass.PPCClassifier()),
    "auto": ("AutoClassifier", lambda _: omiclass.AutoClassifier()),
    "logistic": ("Logistic regression", _peer),
}


def load(path: Path) -> Study:
    with np.load(path) as file:
        X = pd.DataFrame(file["X"].astype(np.float64), columns=file.get("mz"))
        is_raw = not is_peak_table(as_samples(X), find_axis(X.columns))
        return Study(X, file["y"], file["groups"], is_raw)


def changed(X: pd.DataFrame, is_raw: bool) -> Iterator[tuple[str, pd.DataFrame]]:
    """New spectra as they were measured, and as another day might give them."""
    yield "", X
    if is_raw:
        mz = X.columns.to_numpy()
        drifted = [np.interp(mz, mz * (1 + _DRIFT), row) for row in X.to_numpy()]
        yield ", halved", X / 2
        yield ", drifted", pd.DataFrame(drifted, X.index, X.columns)


def fit(make: Callable[[Study], Any], study: Study, rows: Any) -> Any:
    model = make(study)
    groups = {"groups": study.groups[rows]} if hasattr(model, "calls") else {}
    return model.fit(study.X.iloc[rows], study.y[rows], **groups)


def call(model: Any, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each spectrum's class, which may be UNCLASS, and its probabilities."""
    if not hasattr(model, "calls"):
        return model.predict(X), model.predict_proba(X)
    table = model.calls(X)
    return table["class"].to_numpy(), table.filter(like="prob_").to_numpy()


def held_out(make: Callable[[Study], Any], study: Study, seed: int) -> Iterator[dict[str, Any]]:
    """The measures for each kind of change. An UNCLASS counts as a wrong call."""
    calls, folds = [], StratifiedGroupKFold(5, shuffle=True, random_state=seed)
    for train, test in folds.split(study.X, study.y, study.groups):
        model, truth = fit(make, study, train), study.y[test]
        for change, X in changed(study.X.iloc[test], study.is_raw):
            names, chances = call(model, X)
            own = chances[np.arange(len(test)), model.classes_.searchsorted(truth)]
            found = {"truth": truth, "call": names, "p_call": chances.max(axis=1), "p_truth": own}
            calls.append(pd.DataFrame(found).assign(change=change))
    for change, part in pd.concat(calls).groupby("change", sort=False):
        yield {"change": change, **measures(part), "UNCLASS": (part["call"] == "UNCLASS").mean()}


def foreign(make: Callable[[Study], Any], known: Study, other: Study) -> dict[str, float]:
    """What a model makes of spectra whose classes it has never seen."""
    names, chances = call(fit(make, known, slice(None)), other.X)
    sure = (chances.max(axis=1) >= SURE) & (names != "UNCLASS")
    return {"no sure call": 1 - sure.mean(), "UNCLASS": (names == "UNCLASS").mean()}


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m scripts.quality spectra", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", default=["isolates", "species", "milk", "prostate"])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--foreign", nargs=2, default=["species", "citrobacter"], metavar="SET")
    parser.add_argument("--repeats", type=int, default=10, help="different splits to average")
    args = parser.parse_args(argv)
    studies = {name: load(args.folder / f"{name}.npz") for name in [*args.sets, *args.foreign]}
    methods = dict(METHODS[key] for key in args.methods)
    jobs = [(t, name, seed) for t in methods for name in args.sets for seed in range(args.repeats)]
    with warnings.catch_warnings(action="ignore"):  # Blanks and foreign spectra draw warnings.
        rows = [
            found | {"method": title, "set": f"{name}{found['change']}"}
            for title, name, seed in tqdm(jobs, disable=None)
            for found in held_out(methods[title], studies[name], seed)
        ]
        known, other = (studies[name] for name in args.foreign)
        strangers = {title: foreign(make, known, other) for title, make in methods.items()}
    for title, part in pd.DataFrame(rows).groupby("method", sort=False):
        means = part.groupby("set", sort=False)[list(_FORMATS)].mean()
        print(f"\n{title}\n\n{markdown(means, list(_FORMATS.values()))}")
    print("\nA model of {}, on the spectra of {}\n".format(*args.foreign))
    print(markdown(pd.DataFrame(strangers).T, [".0%", ".0%"]))
