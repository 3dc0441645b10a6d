"""Replay the cases of mixture.R."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lps_py._api.steps.pages import as_breaks, histogram
from lps_py._kernels.mixture import one_or_two_normals, two_normals
from rbase_py.semantics.roc import roc_curve
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison, agree


def replay(case: Case) -> Iterator[Comparison]:
    if case.call == "mixture":
        yield Comparison("Mclust", _mixture(**case.args), case.result, "fit")
    elif case.call == "bins":
        edges, counts = histogram(case.args["x"], as_breaks(case.args["breaks"]))
        yield Comparison("hist", {"breaks": edges, "counts": counts}, case.result)
    else:
        yield Comparison("roc", _roc_figures(**case.args), case.result)


def excuse(case: Case, problem: Exception | None) -> str | None:
    if case.call != "mixture" or case.failure or not isinstance(problem, AssertionError):
        return None
    # This far from 0, R's own numbers change in the eighth digit with the order of the scores.
    x, ours, theirs = case.args["x"], _mixture(**case.args), case.result
    if abs(x.mean()) <= 1e5 * x.std() or ours["model"] != theirs["model"]:
        return None
    same = agree(ours["classes"], theirs["classes"])
    same &= np.allclose(ours["means"], theirs["means"], rtol=0, atol=1e-6 * x.std())
    for name in ("proportions", "variances", "loglik", "bic"):
        same &= np.allclose(ours[name], theirs[name], rtol=1e-6, atol=0)
    return "PRPS-32" if same else None


def _mixture(x: np.ndarray, G: Any) -> dict[str, Any]:
    x = x.astype(float)
    fit = two_normals(x[None])[0] if np.size(G) == 1 else one_or_two_normals(x)
    return {"model": "none"} if fit is None else fit._asdict() | {"classes": fit.second + 1}


def _roc_figures(scores: np.ndarray, is_case: np.ndarray) -> dict[str, Any]:
    roc = roc_curve(scores, is_case)
    points = np.column_stack([roc.thresholds, roc.specificities, roc.sensitivities])
    nearest = np.r_[roc.nearest_zero, points[roc.at_nearest_zero, 1:]]
    return roc._asdict() | {"youden": points[roc.youden], "nearest_zero": nearest}
