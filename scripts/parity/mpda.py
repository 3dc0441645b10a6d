"""Replay the cases of mpda.R."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

import mpda_py
from omiclass.readers.r.results import as_results
from rbase_py.semantics.factor import as_factor
from rbase_py.semantics.session import r_function
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison, agree

# The rows that can lie behind each of R's error messages.
_FAILURES = {
    "Invalid number of components": ["MPDA-4", "MPDA-8"],
    "constant within groups": ["MPDA-6", "MPDA-7"],
    "infinite, NA or NaN": ["MPDA-6"],
    "singular": ["MPDA-6"],
    "subscript out of bounds": ["MPDA-11"],
}
# The rows that can lie behind other numbers in each part of a result.
_IN_PLS = {"MPDA-6"}
_IN_LDA = _IN_PLS | {"MPDA-2"}
_IN_CALLS = _IN_LDA | {"MPDA-17"}
_IN_PATH = _IN_CALLS | {"MPDA-15"}


def replay(case: Case) -> Iterator[Comparison]:
    args, theirs = dict(case.args), {} if case.failure else case.result
    newdata = args.pop("newdata", None)
    if case.call == "pda_chain":
        options = {"prior": args.pop("new_prior", None), "method": args.pop("method", "plug-in")}
        model = mpda_py.pda(**args)
        yield Comparison("pda", model, theirs.get("model"), "fit")
        calls = [mpda_py.predict_pda(model), mpda_py.predict_pda(model, newdata, **options)]
        yield Comparison("predict_pda", calls, [theirs.get("training"), theirs.get("new")], "fit")
        vips = [mpda_py.vipCriterion(model.PLS, dim + 1) for dim in range(model.PLS.ncomp)]
        yield Comparison("vipCriterion", vips, theirs.get("vips"), "fit")
    elif case.call == "mpda_chain":
        models = mpda_py.mpda(**args)
        expected = [theirs.get("models"), theirs.get("Levels")]
        yield Comparison("mpda", [models, models.Levels], expected, "fit")
        means = [mpda_py.predict_mpda(models), mpda_py.predict_mpda(models, newdata)]
        yield Comparison("predict_mpda", means, [theirs.get("training"), theirs.get("new")], "fit")
    elif case.call == "pdaDim":
        choice = mpda_py.pdaDim(**args)
        # R lists the samples class by class (MPDA-1).
        corrects = choice.Corrects.to_numpy()[_codes(args["y"]).argsort(kind="stable")]
        yield Comparison("pdaDim", {**choice, "Corrects": corrects}, theirs)
    elif case.call == "eliminator":
        yield Comparison("eliminator", mpda_py.eliminator(**args), as_results(theirs))
    else:
        yield Comparison("mEliminator", mpda_py.mEliminator(**args), theirs)


def excuse(case: Case, problem: Exception | None) -> str | None:
    if problem is not None and not isinstance(problem, AssertionError):
        return None
    pairs = list(_pairs(case))
    if case.failure:
        fitting = {row for text, rows in _FAILURES.items() if text in case.failure for row in rows}
        return next((row for p in pairs for row in _troubles(case, p) if row in fitting), None)
    # Each difference needs a cause of its own: in its pair, at or before the step where it begins.
    rows = [
        next((row for row in _troubles(case, pairs[k], steps) if row in fitting), None)
        for k, steps, fitting in _differences(case)
    ]
    return rows[0] if rows and all(rows) else None


def deflation_pls(X: np.ndarray, y: np.ndarray, count: int) -> Iterator[dict[str, Any]]:
    """Textbook PLS, which shares no code with the port. One item per dimension."""
    E, r = X - X.mean(axis=0), y - y.mean()
    size, total = np.linalg.norm(E), r @ r
    for _ in range(count):
        w = E.T @ r
        gradient = np.linalg.norm(w) / (size * np.linalg.norm(r))
        w = w / np.linalg.norm(w)
        t = E @ w
        E, r = E - np.outer(t, E.T @ t / (t @ t)), r - t * (r @ t / (t @ t))
        length = np.linalg.norm(t) / size
        yield {"w": w, "t": t, "r": r, "gradient": gradient, "length": length, "rss": r @ r / total}


@r_function  # So that the classes are in the order of the session.
def _codes(y: Any) -> np.ndarray:
    return as_factor(y, "y", pd.RangeIndex(len(y))).codes


def _pairs(case: Case) -> Iterator[dict[str, Any]]:
    """The two-class problems within a case."""
    args = case.args
    codes, X = _codes(args["y"]), np.asarray(args["X"], dtype=float)
    for k, pair in enumerate(combinations(range(codes.max() + 1), 2)):
        rows = np.isin(codes, pair)
        y, prior, selected = codes[rows] == pair[1], args.get("prior"), args.get("selected")
        if prior is not None:
            prior = prior[list(pair)]
        elif codes.max() > 1:
            prior = np.bincount(y)
        columns = slice(None) if selected is None else np.atleast_2d(selected)[k]
        max_dim = args.get("max_dim") and int(args["max_dim"])  # R's numbers are floats.
        yield {"y": y, "X": X[rows][:, columns], "prior": prior, "max_dim": max_dim}


def _differences(case: Case) -> Iterator[tuple[int, int | None, set[str]]]:
    """Each part that differs from R's: its pair, its first wrong step, and the rows that fit it."""
    (ours, theirs), *others = [(ours, theirs) for _, ours, theirs, _ in replay(case)]
    if case.call == "pda_chain":
        calls, vips = others
        yield from _model_differences(0, ours, theirs)
        yield from _first(0, _IN_PLS, *vips)
        for both in zip(*calls, strict=True):
            yield from _first(0, _IN_LDA, *both)
    elif case.call == "mpda_chain":
        yield from _pair_differences(ours, theirs, *others)
    elif case.call == "mEliminator":
        yield from ((k, None, _IN_PATH) for k in _unequal(ours.to_numpy(), np.asarray(theirs)))
    elif case.call == "pdaDim":
        yield from _first(0, _IN_CALLS, ours["Corrects"].T, np.asarray(theirs["Corrects"]).T)
    else:
        steps = [k for name in theirs for k in _unequal(ours[name].values, theirs[name].values)]
        yield from [(0, min(steps) + 1, _IN_PATH)] if steps else []


def _model_differences(
    k: int, ours: Any, theirs: Any
) -> Iterator[tuple[int, int | None, set[str]]]:
    for name, value in theirs["PLS"].items():
        if name == "Xvar" or np.ndim(value) == 2:
            yield from _first(k, _IN_PLS, np.asarray(ours.PLS[name]).T, np.asarray(value).T)
        elif not agree(ours.PLS[name], value, "fit"):
            yield k, None, set()
    yield from _first(k, _IN_LDA, ours.LDA, theirs["LDA"])
    if not agree(ours, {name: theirs[name] for name in ("Response", "Selected")}):
        yield k, None, set()


def _pair_differences(ours: Any, theirs: Any, calls: Any) -> Iterator[Any]:
    (models, levels), (r_models, r_levels) = ours, theirs
    wrong = list(_unequal(models, r_models))
    for k in wrong:
        if len(models[k].LDA) == len(r_models[k]["LDA"]):
            yield from _model_differences(k, models[k], r_models[k])
        else:  # Cross-validation chose another number of dimensions.
            yield k, None, _IN_CALLS
    # The classes that are in none of those pairs must keep R's posteriors.
    pairs = list(combinations(range(len(levels)), 2))
    kept = [c for c in range(len(levels)) if not any(c in pairs[k] for k in wrong)]
    means = [[each["Post_means"].iloc[:, kept] for each in side] for side in calls]
    if not agree([levels, means[0]], [r_levels, means[1]], "fit"):
        yield 0, None, set()


def _first(k: int, rows: set[str], ours: Any, theirs: Any) -> Iterator[tuple[int, int, set[str]]]:
    """The first dimension that differs, if any."""
    return ((k, step + 1, rows) for step in islice(_unequal(ours, theirs), 1))


def _unequal(ours: Iterable[Any], theirs: Iterable[Any]) -> Iterator[int]:
    pairs = enumerate(zip_longest(ours, theirs))
    return (k for k, (one, other) in pairs if not agree(one, other, "fit"))


def _troubles(case: Case, pair: dict[str, Any], steps: int | None = None) -> Iterator[str]:
    """The rows of docs/differences.md that hold for a pair, within some dimensions or rounds."""
    if steps and case.call != "eliminator":
        pair = pair | {"max_dim": steps}
    args, y, X = case.args, pair["y"], pair["X"]
    cv = {"reg": args.get("reg", args.get("reg1", 0.5)), "n_seg": args.get("n_seg", 10)}
    if case.call == "pda_chain":
        yield from _fit_troubles(X, y, min(*X.shape, pair["max_dim"] or min(X.shape) - 1))
    elif case.call == "mpda_chain" and (steps or cv["reg"] <= 0):
        yield from _fit_troubles(X, y, min(*X.shape, pair["max_dim"] or len(y)))
    elif case.call in ("pdaDim", "mpda_chain"):
        yield from _fold_troubles(pair, cv["n_seg"])
        if case.call == "mpda_chain":
            yield from _fit_troubles(X, y, mpda_py.pdaDim(**pair, **cv).Dimension)
    else:
        rule = {"frac": args.get("frac", 0.25), "vip_lim": args.get("vip_lim", 1)}
        masks = mpda_py.eliminator(**pair, **cv, **rule).Selected.to_numpy()
        masks = masks[max(0, steps - 2) : steps] if steps else masks
        for k, mask in enumerate(masks):
            left = pair | {"X": X[:, mask]}
            yield from _fold_troubles(left, cv["n_seg"])
            kept = masks[min(k + 1, len(masks) - 1), mask]
            if mask.sum() > 1 and _splits_a_tie(left, cv, kept, rule["vip_lim"]):
                yield "MPDA-15"
        if case.failure and masks[-1].sum() == 1 and rule["vip_lim"] > 1:
            before = masks[-2].sum()
            if np.ceil(rule["frac"] * before) == before:
                yield "MPDA-11"


def _splits_a_tie(pair: dict[str, Any], cv: dict[str, Any], kept: np.ndarray, limit: float) -> bool:
    """Whether, up to rounding, a VIP equals the limit, or a dropped one equals a kept one."""
    X, y = pair["X"], pair["y"]
    steps = list(deflation_pls(X, y, mpda_py.pdaDim(**pair, **cv).Dimension))
    explained = -np.diff([1, *(step["rss"] for step in steps)])
    vips = np.sqrt(X.shape[1] * explained @ [step["w"] ** 2 for step in steps] / explained.sum())
    if (np.abs(vips - limit) < 1e-12).any():
        return True
    # R has no trouble with constant variables, whose VIPs are exactly 0.
    tied = np.abs(vips - vips[kept].min()) < 1e-10
    return bool(tied[~kept].any() and np.ptp(X[:, tied], axis=0).any())


def _fit_troubles(X: np.ndarray, y: np.ndarray, count: int) -> Iterator[str]:
    """Numbers that R cannot give to 1e-8, because their last dimension rests on rounding."""
    if count >= len(y):
        yield "MPDA-4"
    with np.errstate(all="ignore"):
        steps = list(deflation_pls(X, y, count))
    for step in steps:
        if not (step["length"] > 1e-4 and step["gradient"] > 1e-6):
            yield "MPDA-6"
        elif step["rss"] < 1e-14:
            yield "MPDA-2"


def _fold_troubles(pair: dict[str, Any], n_seg: int) -> Iterator[str]:
    y, X = pair["y"], pair["X"]
    if n_seg > len(y):
        yield "MPDA-8"
    folds = y.argsort(kind="stable").argsort() % n_seg
    count = min(X.shape[1], pair["max_dim"] or len(y))
    if count >= (folds > 0).sum():
        yield "MPDA-4"
    for fold in np.unique(folds):
        out = folds == fold
        with np.errstate(all="ignore"):
            steps = list(deflation_pls(X[~out], y[~out], count))
        if not all(step["length"] > 1e-8 and step["gradient"] > 1e-12 for step in steps):
            yield "MPDA-6"
        if steps[0]["rss"] < 1e-22:
            yield "MPDA-7"
        if steps[-1]["rss"] < 1e-22:
            yield "MPDA-2"
        model = mpda_py.pda(y[~out], X[~out], pair["prior"], count)
        calls = mpda_py.predict_pda(model, X[out])
        if any((abs(c.Posteriors - 0.5) < 1e-5).any(axis=None) for c in calls):
            yield "MPDA-17"
