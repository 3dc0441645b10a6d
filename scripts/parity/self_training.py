"""Replay the cases of self_training.R."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np

import lps_py
from lps_py._api.steps import self_training
from lps_py._kernels.stable_groups import side_meansds, split_at
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison, assert_matches

_FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "PRPS": (lps_py.PRPSstableSLwithWeights, lps_py.PRPSSLextension),
    "PS": (lps_py.PSstableSLwithWeights, lps_py.PSSLextension),
}


def replay(case: Case) -> Iterator[Comparison]:
    (train, extend), result = _FUNCTIONS[case.args["family"]], case.result or {}
    fit = train(**_accepted(train, case.args))
    yield Comparison(train.__name__, fit, result.get("fit"))
    extension = extend(fit, **_accepted(extend, case.args) | {"newdat": case.args["batch"]})
    yield Comparison(extend.__name__, extension, result.get("extension"))


def excuse(case: Case, problem: Exception | None) -> str | None:
    if case.failure and isinstance(problem, ValueError):
        return "PRPS-21" if "The stable groups have" in str(problem) else "both refuse"
    if isinstance(problem, ValueError) and "meansds has" in str(problem):
        pars = case.result["fit"][f"{case.args['family']}_pars"]
        return "PRPS-34" if np.isnan(pars["meansds"]).any() else None
    with warnings.catch_warnings(action="ignore"):
        if case.failure:
            return None if problem else _why_r_fails(case)
        return _why_calls_differ(case) if isinstance(problem, AssertionError) else None


def _accepted(function: Callable[..., object], args: dict[str, Any]) -> dict[str, Any]:
    return {name: args[name] for name in inspect.signature(function).parameters if name in args}


def _why_r_fails(case: Case) -> str | None:
    """Look in the port's own search for the step that R cannot take."""
    search = mock.patch.object(self_training, "split_at", wraps=split_at)
    with search as spy:
        next(replay(case))
    family, values, weights, ratios, negated = spy.call_args.args
    splits = split_at(*spy.call_args.args)
    sides = side_meansds(values, np.outer(np.where(negated, -1, 1), weights) < 0, ratios)
    if family == "PRPS":
        features = (sides[..., 2:] >= 1e-4).all(axis=2).sum(axis=1).min()
        return {0: "PRPS-33", 1: "PRPS-10"}.get(features)
    if (np.isnan(sides[..., 0]) != np.isnan(sides[..., 1])).any():
        return "PRPS-17"
    return "PRPS-18" if any(len(set(split.scores)) == 2 for split in splits) else None


def _scored_0_for_nothing(ours: Any, theirs: Any) -> Any:
    return ours.iloc[:, 0].isna() & (theirs.iloc[:, 0] == 0)


def _why_calls_differ(case: Case) -> str | None:
    """Excuse only the cells that R is known to lose; every other must still be equal."""
    family, rows = case.args["family"], set()
    (_, fit, r_fit, _), (_, extension, r_extension, _) = replay(case)
    field, call = f"{family}_test", f"{family}_class"
    scores, r_scores = fit[field].iloc[:, 0], r_fit[field].iloc[:, 0]
    if (empty := _scored_0_for_nothing(fit[field], r_fit[field])).any():
        # R's 0 for a sample with no usable feature may enter meansds, and so every probability.
        return "PRPS-4" if np.allclose(scores.mask(empty, 0), r_scores, 1e-10, 1e-12) else None
    tables = [(fit[field], r_fit[field])]
    top = r_scores.idxmax()
    high, low = fit.labels
    if r_fit[field].loc[top, call] != high or low not in set(r_fit[field][call]):
        rows.add("PRPS-8")
        if r_extension is not None:
            tables.append((extension.select_dtypes(float), r_extension.select_dtypes("number")))
    elif r_extension is not None and (empty := _scored_0_for_nothing(extension, r_extension)).any():
        rows.add("PRPS-4")
        tables.append((extension[~empty], r_extension[~empty]))
    else:
        tables.append((extension, r_extension))
    try:
        assert_matches(fit[f"{family}_pars"], r_fit[f"{family}_pars"])
        for ours, theirs in tables:
            chances = theirs.filter(like="prob").columns
            lost = theirs[chances].isna().any(axis=1) & theirs.iloc[:, 0].notna()
            if family == "PS":  # A new score on the side of a group without spread.
                high_sd, low_sd = fit.PS_pars.meansds.iloc[2:]
                lost |= np.where(theirs.iloc[:, 0] >= 0, high_sd, low_sd) == 0
            rows |= {"PRPS-6"} if lost.any() else set()
            assert_matches(ours[~lost], theirs[~lost])
            others = theirs.columns.drop([call, *chances], errors="ignore")
            assert_matches(ours[others], theirs[others])
    except AssertionError:
        return None
    return " and ".join(sorted(rows)) or None
