"""The twins of the scenarios in ppc.R."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import ppc_py
from omiclass.datasets import load_spectra
from ppc_py import RandomStream, _api, _kernels
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison

# Fields that R counts from 1.
_POSITIONS = ("cuthat", "yhat", "sites", "folds", "order")


def replay(case: Case) -> Iterator[Comparison]:
    args, theirs = case.args, case.result
    if case.call == "ppc_peaks":
        yield Comparison("ppc_peaks", ppc_py.ppc_peaks(**args), theirs)
    elif case.call == "draws":
        yield Comparison("RandomStream", _draws(**args), theirs, "exact")
    else:
        stream = RandomStream(args["seed"])
        for function, ours in _steps(case, stream):
            if theirs is not None and function in theirs:
                result = {"result": _as_in_r(ours, theirs[function]), "stream": _peek(stream)}
                at = theirs["stream"][function.replace("_", ".")]
                yield Comparison(
                    function, result, {"result": _tidy(theirs[function]), "stream": at}
                )


def excuse(case: Case, problem: Exception | None) -> str | None:
    if case.failure and isinstance(problem, ValueError):
        return "both refuse"
    if not case.call.endswith("pipeline") or not isinstance(problem, AssertionError | None):
        return None
    steps, first_gap_first = _watch(case)
    if case.failure:
        # R needs a peak in each raw spectrum, two in each list that it cuts, and two sites.
        raw = steps.get("ppc_make_peaklist")
        fewest, needed = min(map(len, raw or _within_limits(case))), 1 if raw else 2
        return "PPC-14" if fewest < needed or steps["fewest sites"] == 1 else None
    if str(problem).startswith("ppc_make_peaklist"):
        return "PPC-28" if _extra_peaks_tie(case, steps) else None
    return "PPC-2" if str(problem).partition(".")[0] in first_gap_first else None


def _draws(seed: int, sizes: np.ndarray, skip: int) -> dict[str, np.ndarray]:
    stream = RandomStream(seed)
    drawn = {
        "uniforms": stream.uniforms(700),
        "indices": stream.indices(sizes.astype(int).tolist()) + 1,
        "permutation": stream.permutation(40) + 1,
    }
    stream.skip(int(skip))
    return drawn | {"after_skip": stream.uniforms(3)}


def _steps(case: Case, stream: RandomStream) -> Iterator[tuple[str, Any]]:
    """Each function's name and result, in the order of `pipeline`."""
    args, parms = case.args, case.args["parms"]
    if case.call == "real_pipeline":
        data = {"mz": args["mz"], "xtr": load_spectra()[0].T, "ytr": args["classes"]}
    else:
        data = args["data"]
    if "peaklist" in data:
        data = ppc_py.ppc_subset_and_reshape_peakdata(data, parms, r_quirks=True)
        yield "ppc_subset_and_reshape_peakdata", data
    else:
        data = ppc_py.ppc_subset_and_reshape(data, parms)
        yield "ppc_subset_and_reshape", data
        data = data | {"peaklist": ppc_py.ppc_make_peaklist(data, parms)}
        yield "ppc_make_peaklist", data["peaklist"]
    as_r: dict[str, Any] = {"seed": stream, "r_quirks": True}
    sites = ppc_py.ppc_make_centroid_list(data, parms)
    yield "ppc_make_centroid_list", sites
    found = ppc_py.ppc_predict_peaks(sites, data, **as_r)
    yield "ppc_predict_peaks", found
    splits = ppc_py.ppc_find_splits(sites, found, data, parms, seed=stream)
    yield "ppc_find_splits", splits
    spectra = data["peaklist"] + (args["new"] or [])
    model, rule = (sites, splits, data["logmz"], spectra), (args["metric"], args["summ"])
    fit = ppc_py.ppc_predict(*model, args["n_threshold"], None, *rule, **as_r)
    yield "ppc_predict", fit
    yield "ppc_predict1", ppc_py.ppc_predict1(*model, args["threshold"], *rule, **as_r)
    yield "ppc_predict_peaks1", ppc_py.ppc_predict_peaks1(sites, data["logmz"], spectra[-1], **as_r)
    if args["n_threshold"] == 30:
        yield "ppc_cv", ppc_py.ppc_cv(fit, data, parms, **as_r)
    yield "ppc_fdr", ppc_py.ppc_fdr(data, sites, found, splits, fit, parms, **as_r)
    yield "ppc_peak_summary", ppc_py.ppc_peak_summary(sites, found, data, parms, splits)


def _peek(stream: RandomStream) -> float:
    return copy.deepcopy(stream).uniforms(1)[0]


def _as_in_r(ours: Any, theirs: Any, field: str = "") -> Any:
    """Our result in R's conventions."""
    if isinstance(theirs, dict):
        fields = theirs if isinstance(ours, dict) else ours  # The order of `data` is the caller's.
        return {name: _as_in_r(ours[name], theirs[name], name) for name in fields}
    if isinstance(theirs, list):
        return [_as_in_r(*pair, field) for pair in zip(ours, theirs, strict=True)]
    if field in _POSITIONS:
        return ours + 1
    if field == "merge":
        return np.where(ours <= len(ours), -1 - ours, ours - len(ours))
    if field == "confusion":  # R leaves out the classes that were never predicted (PPC-22).
        return ours.loc[:, ours.any()].sort_index(axis=1, key=lambda names: names.map(str))
    if isinstance(theirs, pd.Categorical):
        assert len(ours.categories) == len(theirs.categories)
        np.testing.assert_array_equal(ours.codes, theirs.codes)
    return ours


def _tidy(theirs: Any, field: str = "") -> Any:
    """R's result, without the column names of what the port returns as plain arrays."""
    if isinstance(theirs, dict):
        return {name: _tidy(value, name) for name, value in theirs.items()}
    if field == "prclose":  # R has NA for the cuts that a site without peaks lacks.
        return np.where(pd.isna(theirs), False, theirs).astype(bool)
    return theirs.to_numpy() if field in ("cent", "results") else theirs


def _extra_peaks_tie(case: Case, steps: dict[str, Any]) -> bool:
    """Whether R has all our peaks, and beyond them only some that equal their background."""
    parms = case.args["parms"]
    lenient = parms | {"stn": parms.get("stn", 1) * (1 - 1e-8)}
    tied = ppc_py.ppc_make_peaklist(steps["ppc_subset_and_reshape"], lenient)
    lists = zip(steps["ppc_make_peaklist"], case.result["ppc_make_peaklist"], tied, strict=True)
    rows = ([set(map(tuple, np.reshape(peaks, (-1, 2)))) for peaks in three] for three in lists)
    return all(ours <= theirs <= most for ours, theirs, most in rows)


def _within_limits(case: Case) -> list[np.ndarray]:
    parms = case.args["parms"]
    low, high = np.log([parms.get("mz_min", 1), parms.get("mz_max", np.inf)])
    return [p[(low < p[:, 0]) & (p[:, 0] < high)] for p in case.args["data"]["peaklist"]]


def _watch(case: Case) -> tuple[dict[str, Any], set[str]]:
    """Run the steps again, and note the functions in which a clustering began at the far left."""
    merge, cut = _kernels.sites.merge_neighbours, _kernels.sites.cut_into_sites
    steps: dict[str, Any] = {"fewest sites": np.inf}
    first_links: list[int] = []
    functions = set()

    def watch_merge(positions: np.ndarray) -> Any:
        links, heights = merge(positions)
        first_links.extend(links[:1])
        return links, heights

    def watch_cut(*args: Any) -> Any:
        cent, peak_gap = cut(*args)
        steps["fewest sites"] = min(steps["fewest sites"], len(cent))
        return cent, peak_gap

    with ExitStack() as stack, warnings.catch_warnings(action="ignore"), suppress(ValueError):
        for module in (_api.sites, _api.cv, _kernels.sites):
            stack.enter_context(mock.patch.object(module, "merge_neighbours", watch_merge))
            stack.enter_context(mock.patch.object(module, "cut_into_sites", watch_cut))
        for function, steps[function] in _steps(case, RandomStream(case.args["seed"])):
            if 0 in first_links:
                functions.add(function)
            first_links.clear()
    return steps, functions
