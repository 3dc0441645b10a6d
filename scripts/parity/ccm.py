"""Replay the cases of ccm.R."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ccm_py import cor_by_class, create_ccm, plot_ccm, predict_ccm
from ccm_py._plot import _box
from scripts.parity.cases import Case
from scripts.parity.compare import Comparison


def replay(case: Case) -> Iterator[Comparison]:
    args, theirs = case.args, case.result
    if case.call == "create_CCM":
        yield Comparison("create_ccm", create_ccm(**args, r_quirks=True), theirs)
    elif case.call == "each_pair":
        yield Comparison("create_ccm", create_ccm(**args), theirs)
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
    if case.failure and isinstance(problem, ValueError):
        return "both refuse"
    r_alone_failed = case.failure and problem is None
    if case.call == "cor_by_class" and r_alone_failed:
        return "CCM-14" if (pd.Series(case.args["y"]).value_counts() == 1).any() else None
    if case.call == "plot_ccm" and r_alone_failed:
        return "CCM-12" if case.args["x"].iloc[case.args["index"] - 1].isna().all() else None
    if case.call == "predict_ccm":
        empty = predict_ccm(case.args["object"], case.args["y"], ret_scores=True).isna().to_numpy()
        if r_alone_failed and empty.all(axis=0).any():
            return "CCM-12"
        if np.any(empty) and case.args["func"] in ("max", "min", "sum"):
            return "CCM-7" if isinstance(problem, AssertionError) else None
    return None
