"""The live comparison must reject faults that are planted beside a known difference."""

import copy
from collections import defaultdict

import numpy as np
import pytest

import mpda_py
import ppc_py
from scripts.parity import ccm, mpda, ppc
from scripts.parity.__main__ import check
from scripts.parity.cases import Case, stored_cases

CCM_CALLS, CCM_SCORES = stored_cases("excused/ccm")
(EXACT_FIT,) = stored_cases("excused/mpda")
PPC_CASES = {case.name: case for case in stored_cases("ppc")}


def ending(suite, case):
    return check(suite, case, defaultdict(list))


def with_result(case, change):
    change(result := copy.deepcopy(case.result))
    return case._replace(result=result)


@pytest.mark.parametrize(
    ("suite", "case"),
    [(ccm, CCM_CALLS), (ccm, CCM_SCORES), (mpda, EXACT_FIT)],
)
def test_the_row_excuses_its_case(suite, case):
    assert ending(suite, case) == case.name.split()[-1]


@pytest.mark.parametrize(
    ("case", "fault"),
    [
        (CCM_CALLS, lambda calls: calls.map({"a": "b", "b": "a", "c": "a"})),
        (CCM_CALLS, lambda calls: calls.mask(calls.index == "s9", calls.map({"a": "b", "b": "a"}))),
        (CCM_SCORES, lambda scores: scores * (1 + 1e-8)),
        (CCM_SCORES, lambda scores: scores * np.nan),
    ],
)
def test_an_empty_class_excuses_no_other_call_or_score(monkeypatch, case, fault):
    right = ccm.predict_ccm
    monkeypatch.setattr(ccm, "predict_ccm", lambda **args: fault(right(**args)))
    assert ending(ccm, case) == "unexplained"


@pytest.mark.parametrize(
    "table",
    [
        lambda result: result["model"]["PLS"]["loadings"],
        lambda result: result["model"]["PLS"]["Xmeans"],
        lambda result: result["model"]["LDA"][0]["scaling"],
        lambda result: result["new"][0]["Posteriors"],
        lambda result: result["vips"][0],
    ],
)
def test_a_late_dimension_excuses_no_early_one(table):
    def change(result):
        values = table(result)
        getattr(values, "iloc", values)[(0,) * values.ndim] += 1e-5

    assert ending(mpda, with_result(EXACT_FIT, change)) == "unexplained"


def test_a_failure_of_r_needs_its_cause_also_with_a_float_max_dim():
    args = {"y": EXACT_FIT.args["y"], "X": EXACT_FIT.args["X"], "max_dim": 2.0, "n_seg": 4}
    assert ending(mpda, Case("sound data", "pdaDim", args, None, "singular")) == "unexplained"


@pytest.mark.parametrize("is_tie", [True, False])
def test_a_peak_is_excused_only_on_its_background_and_hides_no_later_step(monkeypatch, is_tie):
    right, case = ppc_py.ppc_make_peaklist, PPC_CASES["whole counts with an offset"]

    def without_a_peak(data, parms):
        first, *others = right(data, parms)
        return [first if is_tie and parms["stn"] < 1 else first[:-1], *others]

    def change(result):
        result["ppc_find_splits"]["prhat"][0, 0] += 1e-5

    monkeypatch.setattr(ppc_py, "ppc_make_peaklist", without_a_peak)
    assert ending(ppc, case) == ("PPC-28" if is_tie else "unexplained")
    assert ending(ppc, with_result(case, change)) == "unexplained"


def test_the_closest_pair_at_the_far_left_is_compared_in_full():
    def change(result):
        result["ppc_predict"]["prob"][0, 0, 0] += 1e-5

    case = PPC_CASES["the closest pair at the far left"]
    assert case.result["ppc_make_centroid_list"]["clust_tree"]["merge"][0].tolist() == [-1, -2]
    assert ending(ppc, case) == "equal"
    assert ending(ppc, with_result(case, change)) == "unexplained"


REFUSED = Case("one class", "pdaDim", {"y": list("aaaa"), "X": np.eye(4)}, None, "needs 2 levels")


def test_both_refuse_when_r_stops_and_the_port_names_the_cause():
    assert ending(mpda, REFUSED) == "both refuse"


@pytest.mark.parametrize("failure", ["time limit", "crash"])
def test_a_hang_or_crash_of_r_is_no_refusal(failure):
    assert ending(mpda, REFUSED._replace(failure=failure)) == "unexplained"


@pytest.mark.parametrize("failure", ["time limit", "needs 2 levels"])
def test_a_crash_of_the_port_is_no_refusal(monkeypatch, failure):
    code = "def pdaDim(y, X): return X + X[:, :3]"  # numpy's ValueError, from within the port.
    exec(code, scope := {"__name__": "mpda_py.planted"})
    monkeypatch.setattr(mpda_py, "pdaDim", scope["pdaDim"])
    assert ending(mpda, REFUSED._replace(failure=failure)) == "unexplained"
