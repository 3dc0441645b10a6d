"""Every stored case of every suite: the port must give what R gave."""

import warnings
from importlib import import_module

import pytest

from omiclass import RDifferenceWarning, like_r
from scripts.parity.cases import REFERENCE_OUTPUTS, stored_cases
from scripts.parity.compare import agree, assert_matches

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = [
    pytest.param(suite, case, id=f"{folder}{suite}: {case.name}")
    for folder in ("", "older/")
    for path in sorted((REFERENCE_OUTPUTS / folder).glob("*.jsonl.gz"))
    for suite in [path.name.partition(".")[0]]
    for case in stored_cases(folder + suite)
]


def replay(suite, case):
    return list(import_module(f"scripts.parity.{suite}").replay(case))


@pytest.mark.parametrize(("suite", "case"), CASES)
def test_equals_r(suite, case):
    assert case.failure is None
    with like_r(**case.session):
        comparisons = replay(suite, case)
    assert comparisons
    for function, ours, theirs, tolerance in comparisons:
        assert_matches(ours, theirs, tolerance, function)


@pytest.mark.parametrize(
    ("suite", "names"),
    [
        ("ccm", ("between", "extra test genes", "repeated names")),
        ("lps", ("LPS, MannWhitneyU", "PS, MannWhitneyU", "PS, weights", "PRPS, ttest")),
        ("self_training", ("PRPS gaps, r_quirks", "PRPS defaults")),
    ],
)
def test_without_like_r_a_warning_comes_exactly_when_the_result_differs(suite, names):
    outcomes = set()
    for case in (case for case in stored_cases(suite) if case.name.startswith(names)):
        if "few genes" in case.name:  # Two shared genes correlate fully, however they are ranked.
            continue
        with warnings.catch_warnings(record=True, action="always") as caught:
            equal = all(agree(*comparison[1:]) for comparison in replay(suite, case))
        assert equal != any(one.category is RDifferenceWarning for one in caught), case.name
        outcomes.add(equal)
    assert outcomes == {True, False}
