"""Replay the cases of self_training.R."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np

import lps_py
from lps_py._api.steps import self_training
from lps_py._kernels.stable_groups import side_meansds, split_at
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison
from scripts.parity.prps_faults import FAULTS, explain

_FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "PRPS": (lps_py.PRPSstableSLwithWeights, lps_py.PRPSSLextension),
    "PS": (lps_py.PSstableSLwithWeights, lps_py.PSSLextension),
}


def replay(case: Case) -> Iterator[Comparison]:
    (train, extend), result = _FUNCTIONS[case.args["family"]], case.result or {}
    # Without `r_quirks` in the case, R ran with PRPS-7 repaired. With it, `like_r` must suffice.
    args = {"r_quirks": False} | case.args
    if args["r_quirks"]:
        del args["r_quirks"]
    fit = train(**_accepted(train, args))
    yield Comparison(train.__name__, fit, result.get("fit"))
    extension = extend(fit, **_accepted(extend, case.args) | {"newdat": case.args["batch"]})
    yield Comparison(extend.__name__, extension, result.get("extension"))


def excuse(case: Case, problem: Exception | None) -> str | None:
    """Name the rows of docs/differences.md that explain this disagreement."""
    if case.failure and problem:
        return _why_both_stop(case, str(problem))
    if case.failure:
        return _why_r_fails(case)
    if "meansds has" in str(problem) and not isinstance(problem, AssertionError):
        pars = case.result["fit"][f"{case.args['family']}_pars"]
        row = "PRPS-34" if np.isnan(pars["meansds"]).any() else None
        return row and _also(row, explain(lambda: [next(replay(case))], FAULTS))
    if _misreads_labels(case):
        return _also("PRPS-8", explain(partial(_without_labels, case), FAULTS))
    return explain(partial(replay, case), FAULTS) or None


def _why_both_stop(case: Case, message: str) -> str | None:
    if message.startswith("The stable groups have"):
        return "PRPS-21"
    # If ties leave every feature without spread in a stable group, R hangs on scores of 0.
    data = case.args["newdat"]
    tied = (data.nunique(axis=1) < data.count(axis=1)).all()
    hangs = case.failure == "time limit" and case.args["family"] == "PRPS"
    return "PRPS-22" if hangs and tied and message.startswith("Every feature") else None


def _also(row: str, others: str | None) -> str | None:
    return None if others is None else " and ".join(filter(None, (others, row)))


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


def _misreads_labels(case: Case) -> bool:
    """Whether R's top-scoring sample is not called high, or none is called low."""
    family = case.args["family"]
    high, low = (case.args.get(f"{family}{side}Group", family + side) for side in ("high", "low"))
    table = case.result["fit"][f"{family}_test"]
    calls = table[f"{family}_class"]
    return calls[table.iloc[:, 0].idxmax()] != high or low not in set(calls)


def _without_labels(case: Case) -> Iterator[Comparison]:
    """All but the labels of the extension, which R gets wrong or fails on."""
    fit, (name, ours, theirs, _) = replay(case)
    yield fit
    if theirs is not None:
        numbers = ours.select_dtypes(float)
        yield Comparison(name, numbers, theirs[numbers.columns])
