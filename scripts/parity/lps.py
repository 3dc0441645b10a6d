"""Replay the cases of lps.R: training and testing in `lps_py`."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import lps_py
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison, assert_matches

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
    """Train with `r_quirks` only where R's result needs it, so that the default is tested."""
    args = dict(case.args)
    family, _ = args.pop("family"), args.pop("newdat")
    if args.get("weightMethod") == "MannWhitneyU":
        args["r_quirks"] = True
    elif family == "PS" and case.result:
        test_mean, ref_mean, *_ = case.result["fit"]["PS_pars"]["meansds"]
        args["r_quirks"] = test_mean < ref_mean
    trainer = f"{family}training{'WithWeights' if 'weights' in args else ''}"
    return trainer, getattr(lps_py, trainer)(**args)


def _test(case: Case, fit: Any) -> pd.DataFrame:
    shared = {name: value for name, value in case.args.items() if name in _SHARED}
    return getattr(lps_py, f"{case.args['family']}testing")(fit, case.args["newdat"], **shared)


def excuse(case: Case, problem: Exception | None) -> str | None:
    """Name the row of docs/differences.md whose condition holds for this disagreement."""
    if isinstance(problem, ValueError | TypeError):
        return "both refuse" if case.failure else _why_refused(case, str(problem))
    if problem is not None and not isinstance(problem, AssertionError):
        return None
    with warnings.catch_warnings(action="always", record=True) as caught:
        _, fit = _train(case)
        if case.failure:
            return _why_r_failed(case, fit, any("were dropped" in str(w.message) for w in caught))
        return _why_different(case, fit, str(problem).partition(":")[0])


def _why_refused(case: Case, message: str) -> str | None:
    family, fit = case.args["family"], case.result["fit"]
    train = fit[f"{family}_train"]
    if re.match("No feature|Every feature", message) and not train.iloc[:, 0].fillna(0).any():
        return "PRPS-22"
    scored = train.iloc[:, 0].replace(0, np.nan).groupby(train.true_class).count()
    return "PRPS-23" if message.startswith("Fewer than two") and scored.min() < 2 else None


def _why_r_failed(case: Case, fit: Any, dropped: bool) -> str | None:
    family = case.args["family"]
    pars = fit[f"{family}_pars"]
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


def _why_different(case: Case, fit: Any, field: str) -> str | None:
    """`field` is the first that differs, so all before it are equal to R's."""
    family = case.args["family"]
    ours, theirs = _test(case, fit), case.result["test"]
    if "training" in field:
        ours, theirs = fit[f"{family}_train"], case.result["fit"][f"{family}_train"]
    our_scores, their_scores = ours.iloc[:, 0].to_numpy(), theirs.iloc[:, 0].to_numpy()
    if re.search("(meansds|_score)$", field) and (np.isnan(our_scores) & (their_scores == 0)).any():
        return "PRPS-4"
    lost = theirs.filter(like="_prob_").isna().any(axis=1) & ~np.isnan(their_scores)
    if re.search("_(class|prob_test|prob_ref)$", field) and lost.any():
        return "PRPS-6" if _agree(ours[~lost], theirs[~lost]) else None
    if "LPS_prob" in field and _is_far(case, "PearsonR", "SpearmanR"):
        # The last bit of a weight must be the whole cause: with R's weights, all is equal.
        last_bits = np.allclose(our_scores, their_scores, rtol=1e-13, atol=0, equal_nan=True)
        same = _agree(_test(case, case.result["fit"]), case.result["test"])
        return "PRPS-35" if last_bits and same else None
    pars = case.result["fit"][f"{family}_pars"]
    if field.endswith(("PS_score", "meansds")) and family == "PS":
        return "PRPS-28" if pars["traits"].meanOfGroupMeans.isna().any() else None
    return _why_weights_differ(case, fit, pars["weights"]) if field.endswith("weights") else None


def _why_weights_differ(case: Case, fit: Any, theirs: pd.DataFrame) -> str | None:
    """Either rounding ordered equal features, or limma lost digits far from zero."""
    field = f"{case.args['family']}_pars"
    ours = fit[field].weights
    if "weights" in case.args or ours.shape != theirs.shape:
        return None
    # Whatever the order, R's features must have the port's statistics, and so must each rank.
    unlimited = case._replace(args=case.args | {"topN": None, "FDRcut": None})
    theirs_here = _train(unlimited)[1][field].weights.reindex(theirs.index)
    pairs = [(theirs_here, theirs), (ours.abs().to_numpy(), theirs.abs().to_numpy())]
    if all(_agree(*pair) for pair in pairs):
        return "PRPS-27"
    close = all(np.allclose(*pair, rtol=1e-7, atol=1e-8) for pair in pairs)
    return "PRPS-35" if close and _is_far(case, "limma") else None


def _is_far(case: Case, *methods: str) -> bool:
    """Tell whether one of these methods weighted unstandardised data over 1e5 sds from zero."""
    data = case.args["trainDat"]
    if case.args.get("standardization") or case.args["family"] == "PS":
        return False
    far = (data.mean(axis=1).abs() / data.std(axis=1)).median() > 1e5
    return far and case.args.get("weightMethod") in methods


def _agree(ours: Any, theirs: Any) -> bool:
    try:
        assert_matches(ours, theirs)
    except AssertionError:
        return False
    return True
