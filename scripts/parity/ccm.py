"""Replay the cases of ccm.R."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ccm_py import cor_by_class, create_ccm, plot_ccm, predict_ccm
from ccm_py._plot import _box
from omiclass.testing.compare import field_name
from rbase_py.semantics.session import dictionary_key
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison, agree


def replay(case: Case) -> Iterator[Comparison]:
    args, theirs = case.args, case.result
    if case.call == "create_CCM":
        yield Comparison("create_ccm", create_ccm(**args), theirs)
    elif case.call == "each_pair":
        yield Comparison("create_ccm", create_ccm(**args, r_quirks=False), theirs)
    elif case.call == "predict_ccm":
        yield Comparison("predict_ccm", predict_ccm(**args), theirs)
    elif case.call == "cor_by_class":
        # R ignores `use` here and always acts on "everything" (CCM-6).
        ours = cor_by_class(**args | {"use": "everything"})
        yield Comparison("cor_by_class", ours, theirs)
    else:
        values = plot_ccm(args["x"], args["y"], args["index"] - 1, no_plot=True)
        boxes = [_box(part.dropna().to_numpy(), label) for label, part in values.items()]
        stats = [[box[key] for box in boxes] for key in ("whislo", "q1", "med", "q3", "whishi")]
        yield Comparison("plot_ccm", {"values": values, "boxes": stats}, theirs)


def excuse(case: Case, problem: Exception | None) -> str | None:
    args = case.args
    if case.stopped and problem is None:
        if case.call == "cor_by_class":
            return "CCM-14" if (pd.Series(args["y"]).value_counts() == 1).any() else None
        if case.call == "plot_ccm":
            return "CCM-12" if args["x"].iloc[args["index"] - 1].isna().all() else None
        if case.call == "predict_ccm":
            return "CCM-12" if _by_class(case).count().sum().min() == 0 else None
    if case.call == "predict_ccm" and isinstance(problem, AssertionError):
        return "CCM-7" if agree(predict_ccm(**args), _without_empty_classes(case)) else None
    return None


def _by_class(case: Case) -> Any:
    """Each test sample's correlations, grouped by pandas so as not to rely on the port."""
    y = pd.Series(case.args["y"])
    if y.dtype != "category" and case.session.get("locale") == "en_US":
        levels = y.dropna().unique()
        if all(isinstance(level, str) for level in levels):
            y = y.astype(pd.CategoricalDtype(sorted(levels, key=dictionary_key)))
    return case.args["object"].T.groupby(y.array, observed=True)


def _without_empty_classes(case: Case) -> Any:
    """R's result, mended only where a class without correlations has a score or has won."""
    func, groups = case.args["func"], _by_class(case)
    empty = groups.count() == 0
    if case.args["ret_scores"]:
        stand_in = {"min": np.inf, "max": -np.inf, "sum": 0}.get(func, np.nan)
        return case.result.mask(empty.to_numpy() & (case.result.to_numpy() == stand_in))
    scores, calls = groups.agg(func).mask(empty), np.array(case.result, dtype=object)
    for sample, call in enumerate(calls):
        candidates = scores.iloc[:, sample].dropna()
        if field_name(call) not in map(field_name, candidates.index):
            calls[sample] = candidates.idxmax() if len(candidates) else None
    return calls
