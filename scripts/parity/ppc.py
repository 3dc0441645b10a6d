"""The twins of the scenarios in ppc.R."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

import ppc_py
from omiclass.datasets import load_spectra
from omiclass.readers.r.results import as_results
from ppc_py import RandomStream
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison, agree


def replay(case: Case) -> Iterator[Comparison]:
    if case.call == "ppc_peaks":
        yield Comparison("ppc_peaks", ppc_py.ppc_peaks(**case.args), case.result)
    elif case.call == "draws":
        yield Comparison("RandomStream", _draws(**case.args), case.result, "exact")
    else:
        yield from _pipeline(case)


def excuse(case: Case, problem: Exception | None) -> str | None:
    if not case.call.endswith("pipeline"):
        return None
    if problem is None:
        return "PPC-14" if case.stopped and _too_few_peaks_or_sites(case) else None
    if isinstance(problem, AssertionError) and str(problem).startswith("ppc_make_peaklist"):
        # Going on from R's peaks, every later step must equal R's.
        _, _, *later = _pipeline(case, case.result["ppc_make_peaklist"])
        if _extra_peaks_tie(case) and all(agree(each.ours, each.theirs) for each in later):
            return "PPC-28"
    return None


def _pipeline(case: Case, peaklist: Any = None) -> Iterator[Comparison]:
    """Each step's result, and the place in the random stream after it."""
    stream, results = RandomStream(case.args["seed"]), as_results(case.result or {})
    for function, ours in _steps(case, stream, peaklist):
        if (theirs := results.get(function)) is not None:
            if isinstance(ours, dict):  # The order of `data` is the caller's.
                ours = {name: ours[name] for name in theirs if name in ours}
            at = results["stream"][function.replace("_", ".")]
            pair = [_with_levels(ours), _peek(stream)], [_with_levels(theirs), at]
            yield Comparison(function, *pair)


def _with_levels(result: Any) -> Any:
    """Add the levels of the labels, whose order gives the class codes their meaning."""
    if isinstance(result, ppc_py.CVFit):
        return {**result, "levels": np.asarray(result.y.categories)}
    return result


def _draws(seed: int, sizes: np.ndarray, skip: int) -> dict[str, np.ndarray]:
    stream = RandomStream(seed)
    drawn = {
        "uniforms": stream.uniforms(700),
        "indices": stream.indices(sizes.astype(int).tolist()) + 1,
        "permutation": stream.permutation(40) + 1,
    }
    stream.skip(int(skip))
    return drawn | {"after_skip": stream.uniforms(3)}


def _steps(case: Case, stream: RandomStream, peaklist: Any = None) -> Iterator[tuple[str, Any]]:
    """Each function's name and result, in the order of `pipeline`."""
    args, parms = case.args, case.args["parms"]
    if case.call == "real_pipeline":
        data = {"mz": args["mz"], "xtr": load_spectra()[0].T, "ytr": args["classes"]}
    else:
        data = args["data"]
    if "peaklist" in data:
        data = ppc_py.ppc_subset_and_reshape_peakdata(data, parms)
        yield "ppc_subset_and_reshape_peakdata", data
    else:
        data = ppc_py.ppc_subset_and_reshape(data, parms)
        yield "ppc_subset_and_reshape", data
        data = data | {"peaklist": peaklist or ppc_py.ppc_make_peaklist(data, parms)}
        yield "ppc_make_peaklist", data["peaklist"]
    sites = ppc_py.ppc_make_centroid_list(data, parms)
    yield "ppc_make_centroid_list", sites
    found = ppc_py.ppc_predict_peaks(sites, data, seed=stream)
    yield "ppc_predict_peaks", found
    splits = ppc_py.ppc_find_splits(sites, found, data, parms, seed=stream)
    yield "ppc_find_splits", splits
    spectra = data["peaklist"] + (args["new"] or [])
    model, rule = (sites, splits, data["logmz"], spectra), (args["metric"], args["summ"])
    fit = ppc_py.ppc_predict(*model, args["n_threshold"], None, *rule, seed=stream)
    yield "ppc_predict", fit
    yield "ppc_predict1", ppc_py.ppc_predict1(*model, args["threshold"], *rule, seed=stream)
    yield (
        "ppc_predict_peaks1",
        ppc_py.ppc_predict_peaks1(sites, data["logmz"], spectra[-1], seed=stream),
    )
    if args["n_threshold"] == 30:
        yield "ppc_cv", ppc_py.ppc_cv(fit, data, parms, seed=stream)
    yield "ppc_fdr", ppc_py.ppc_fdr(data, sites, found, splits, fit, parms, seed=stream)
    yield "ppc_peak_summary", ppc_py.ppc_peak_summary(sites, found, data, parms, splits)


def _peek(stream: RandomStream) -> float:
    return copy.deepcopy(stream).uniforms(1)[0]


def _extra_peaks_tie(case: Case) -> bool:
    """Whether R has all our peaks, and beyond them only some that equal their background."""
    parms, steps = case.args["parms"], _steps(case, RandomStream(case.args["seed"]))
    (_, data), (_, peaklist) = next(steps), next(steps)
    tied = ppc_py.ppc_make_peaklist(data, parms | {"stn": parms.get("stn", 1) * (1 - 1e-8)})
    lists = zip(peaklist, case.result["ppc_make_peaklist"], tied, strict=True)
    rows = ([set(map(tuple, np.reshape(peaks, (-1, 2)))) for peaks in three] for three in lists)
    return all(ours <= theirs <= most for ours, theirs, most in rows)


def _too_few_peaks_or_sites(case: Case) -> bool:
    """R needs a peak in each raw spectrum, two in each list that it cuts, and two sites."""
    parms, steps = case.args["parms"], dict(_steps(case, RandomStream(case.args["seed"])))
    if raw := steps.get("ppc_make_peaklist"):
        too_few = min(map(len, raw)) == 0
    else:
        low, high = np.log([parms.get("mz_min", 1), parms.get("mz_max", np.inf)])
        peaklist = case.args["data"]["peaklist"]
        too_few = min(((low < p[:, 0]) & (p[:, 0] < high)).sum() for p in peaklist) < 2
    spectra = steps["ppc_make_centroid_list"].peaklist
    folds = steps["ppc_cv"].folds if "ppc_cv" in steps else []
    parts = [[p for i, p in enumerate(spectra) if i not in fold] for fold in [[], *folds]]
    sites = (ppc_py.ppc_make_centroid_list({"peaklist": part}, parms).cent for part in parts)
    return too_few or 1 in map(len, sites)
