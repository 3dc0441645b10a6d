"""Replay the cases of lps.R: training and testing in `lps_py`."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import lps_py
from lps_py._api.steps import training
from lps_py._kernels import limma
from rbase_py.plumbing.messages import quietly
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison, agree
from scripts.parity.prps_faults import FAULTS, explain

_SHARED = ("standardization", "classProbCut", "imputeNA", "byrow", "imputeValue")


def replay(case: Case) -> Iterator[Comparison]:
    """Train and test. The testing function also gets R's own model, as plain mappings."""
    trainer, fit = _train(case)
    tester, ours = f"{case.args['family']}testing", _test(case, fit)
    if case.failure is None:
        yield Comparison(trainer, fit, case.result["fit"])
        yield Comparison(tester, ours, case.result["test"])
        ours = _test(case, case.result["fit"])
        yield Comparison(f"{tester} of R's model", ours, case.result["test"])


def _train(case: Case) -> tuple[str, Any]:
    left_out = ("family", "newdat", "r_version")  # `like_r` sets the version.
    args = {name: value for name, value in case.args.items() if name not in left_out}
    family = case.args["family"]
    trainer = f"{family}training{'WithWeights' if 'weights' in args else ''}"
    return trainer, getattr(lps_py, trainer)(**args)


def _test(case: Case, fit: Any) -> pd.DataFrame:
    shared = {name: value for name, value in case.args.items() if name in _SHARED}
    return getattr(lps_py, f"{case.args['family']}testing")(fit, case.args["newdat"], **shared)


def excuse(case: Case, problem: Exception | None) -> str | None:
    """Name the rows of docs/differences.md that explain this disagreement."""
    if case.failure:
        return None if problem else _why_r_failed(case)
    if not isinstance(problem, AssertionError):
        return _why_refused(case, str(problem))
    faults = dict(FAULTS)
    if "weights" not in case.args and (row := _why_weights_differ(case)):
        faults[row] = partial(_taking_weights, case.result["fit"][_pars(case)]["weights"])
    return explain(partial(replay, case), faults) or None


def _pars(case: Case) -> str:
    return f"{case.args['family']}_pars"


def _why_refused(case: Case, message: str) -> str | None:
    family, fit = case.args["family"], case.result["fit"]
    train = fit[f"{family}_train"]
    if re.match("No feature|Every feature", message) and not train.iloc[:, 0].fillna(0).any():
        return "PRPS-22"
    scored = train.iloc[:, 0].replace(0, np.nan).groupby(train.true_class).count()
    return "PRPS-23" if message.startswith("Fewer than two") and scored.min() < 2 else None


def _why_r_failed(case: Case) -> str | None:
    with quietly() as messages:
        family, pars = case.args["family"], _train(case)[1][_pars(case)]
    dropped = any("were dropped" in message for message in messages)
    if dropped and case.failure == "data are essentially constant":
        return "PRPS-14"
    if dropped and re.search("exactly 2 levels|not enough finite obs", case.failure or ""):
        return "PRPS-15"
    if not re.search("dim|same length|rownames|replacement has", case.failure or ""):
        return None
    if len(pars.weights) == 1:
        return "PRPS-10"
    if family == "PRPS" and (~(pars.traitsmeansds.iloc[:, 2:] < 1e-4).any(axis=1)).sum() == 1:
        return "PRPS-10"
    batches = [case.args[name].loc[pars.weights.index] for name in ("trainDat", "newdat")]
    if family == "PS" and any(1 in _votes(batch, case) for batch in batches):
        return "PRPS-12"
    return None


def _votes(batch: pd.DataFrame, case: Case) -> set[int]:
    """The numbers of features that the samples have, once constant ones are gone."""
    varying = batch[batch.nunique(axis=1) > 1]
    return {len(varying)} if case.args.get("imputeNA") else set(varying.count())


def _why_weights_differ(case: Case) -> str | None:
    """The row under which the port may go on with R's table of weights in place of its own."""
    theirs = case.result["fit"][_pars(case)]["weights"]
    if row := _why_statistics_differ(case, theirs):
        return row
    data = case.args["trainDat"]
    constant = data.index[data.nunique(axis=1) == 1]
    if case.args.get("weightMethod") != "limma" or constant.empty:
        return None
    # Rounding gives these features a tiny t in R, and decides how many count in limma's median.
    t = theirs.limma_t
    noise = t.index.isin(constant) & (t.abs() < 1e-6)
    rounded = theirs.copy()
    rounded.loc[noise, "limma_t"] = 0
    rounded.loc[noise & (theirs.pValue > 1 - 1e-6), "pValue"] = 1
    rounded.loc[noise.any() & (theirs.FDR > 1 - 1e-6), "FDR"] = 1
    least = limma._least_variance
    for count in range(len(constant) + 1):
        with patch.object(limma, "_least_variance", lambda found, _, n=count: least(found, n)):
            if agree(_weights(case), rounded) or _why_statistics_differ(case, rounded):
                return "PRPS-41"
    return None


def _weights(case: Case, **changes: Any) -> pd.DataFrame:
    return _train(case._replace(args=case.args | changes))[1][_pars(case)].weights


def _why_statistics_differ(case: Case, theirs: pd.DataFrame) -> str | None:
    """Either rounding ordered equal features, or R lost digits."""
    ours = _weights(case)
    if ours.shape != theirs.shape:
        return None
    # Whatever the order, R's features must have the port's statistics, and so must each rank.
    theirs_here = _weights(case, topN=None, FDRcut=None).reindex(theirs.index)
    pairs = [(theirs_here, theirs), (ours.abs().to_numpy(), theirs.abs().to_numpy())]
    moved = ours.index != theirs.index
    if moved.any() and all(agree(*pair) for pair in pairs):
        return "PRPS-27"
    if (case.args.get("r_version"), ours.columns[0]) == ("4.6", "Rank_biserial_r"):
        # R's p-values have an absolute error, which the FDR multiplies by the number of features.
        error = np.array([1e-12, 1e-13, 1e-13 * len(case.args["trainDat"])])
        close = np.allclose(theirs_here, theirs, rtol=1e-10, atol=error)
        tiny = (ours.pValue[moved] < error[1]).all() and (theirs.pValue[moved] < error[1]).all()
        return "PRPS-38" if close and tiny else None
    if _is_far(case, "PearsonR", "SpearmanR"):
        last_bits = np.allclose(ours.iloc[:, 0], theirs.iloc[:, 0], rtol=1e-13, atol=0)
        return "PRPS-35" if last_bits and agree(ours, theirs) else None
    close = all(np.allclose(*pair, rtol=1e-7, atol=1e-8) for pair in pairs)
    return "PRPS-35" if close and _is_far(case, "limma") else None


def _taking_weights(theirs: pd.DataFrame) -> AbstractContextManager[Any]:
    search = training._search

    def with_theirs(data: Any, is_test: Any, limits: training.FeatureSearch, *options: Any) -> Any:
        table, values = search(data, is_test, limits._replace(topN=None, FDRcut=None), *options)
        return theirs.copy(), values[table.index.get_indexer(theirs.index)]

    return patch.object(training, "_search", with_theirs)


def _is_far(case: Case, *methods: str) -> bool:
    """Tell whether one of these methods weighted unstandardised data over 1e5 sds from zero."""
    data = case.args["trainDat"]
    if case.args.get("standardization") or case.args["family"] == "PS":
        return False
    far = (data.mean(axis=1).abs() / data.std(axis=1)).median() > 1e5
    return far and case.args.get("weightMethod") in methods
