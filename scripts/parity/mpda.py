"""Replay the cases of mpda.R."""

from collections.abc import Iterable, Iterator
from itertools import combinations, zip_longest
from typing import Any

import numpy as np
import pandas as pd

import mpda_py
from rbase_py.factor import as_factor
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison, assert_matches

# The rows that can lie behind each of R's error messages.
_FAILURES = {
    "Invalid number of components": ["MPDA-4", "MPDA-8"],
    "constant within groups": ["MPDA-6", "MPDA-7"],
    "infinite, NA or NaN": ["MPDA-6"],
    "singular": ["MPDA-6"],
    "subscript out of bounds": ["MPDA-11"],
}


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
        path = mpda_py.eliminator(**args)
        table = path.Elimination.rename(columns=lambda name: name.replace("_", "."))
        yield Comparison("eliminator", {**path, "Elimination": table}, theirs)
    else:
        yield Comparison("mEliminator", mpda_py.mEliminator(**args), theirs)


def excuse(case: Case, problem: Exception | None) -> str | None:
    if case.failure and isinstance(problem, ValueError):
        return "both refuse"
    if problem is not None and not isinstance(problem, AssertionError):
        return None
    pairs = list(_pairs(case))
    if case.failure:
        fitting = {row for text, rows in _FAILURES.items() if text in case.failure for row in rows}
        return next((row for p in pairs for row in _troubles(case, p) if row in fitting), None)
    fitting = {"MPDA-2", "MPDA-6", "MPDA-15", "MPDA-17"}
    # Each pair that differs needs a cause of its own, at or before its first difference.
    rows = [
        next((row for row in _troubles(case, pairs[k], steps) if row in fitting), None)
        for k, steps in _differences(case)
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
        yield {"y": y, "X": X[rows][:, columns], "prior": prior, "max_dim": args.get("max_dim")}


def _differences(case: Case) -> list[tuple[int, int | None]]:
    """Each pair that differs from R's, and its dimensions or rounds up to the first that does."""
    comparisons = [(ours, theirs) for _, ours, theirs, _ in replay(case)]
    ours, theirs = comparisons[0]
    if case.call == "mpda_chain":
        return [(k, None) for k in _unequal(ours[0], theirs[0])]
    if case.call == "mEliminator":
        return [(k, None) for k in _unequal(ours.to_numpy(), np.asarray(theirs))]
    if case.call == "pda_chain":
        calls, vips = comparisons[1:]
        by_step = [(ours.LDA, theirs["LDA"]), *zip(*calls, strict=True), vips]
    elif case.call == "pdaDim":
        by_step = [(ours["Corrects"].T, np.asarray(theirs["Corrects"]).T)]
    else:
        by_step = [(np.asarray(ours[name]), np.asarray(theirs[name])) for name in theirs]
    steps = [k + 1 for both in by_step for k in _unequal(*both)]
    return [(0, min(steps))] if steps else []


def _unequal(ours: Iterable[Any], theirs: Iterable[Any]) -> Iterator[int]:
    for k, (one, other) in enumerate(zip_longest(ours, theirs)):
        try:
            assert one is not None
            assert_matches(one, other, "fit")
        except AssertionError:
            yield k


def _troubles(case: Case, pair: dict[str, Any], steps: int | None = None) -> Iterator[str]:
    """The rows of docs/differences.md that hold for a pair, within some dimensions or rounds."""
    if steps and case.call != "eliminator":
        pair = pair | {"max_dim": steps}
    args, y, X = case.args, pair["y"], pair["X"]
    cv = {"reg": args.get("reg", args.get("reg1", 0.5)), "n_seg": args.get("n_seg", 10)}
    if case.call == "pda_chain":
        yield from _fit_troubles(X, y, min(*X.shape, pair["max_dim"] or min(X.shape) - 1))
    elif case.call == "mpda_chain" and cv["reg"] <= 0:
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
