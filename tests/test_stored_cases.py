"""Every stored case of every suite: the port must give what R gave."""

from importlib import import_module

import pytest

from scripts.parity.cases import REFERENCE_OUTPUTS, stored_cases
from scripts.parity.compare import assert_matches

SUITES = sorted(path.name.partition(".")[0] for path in REFERENCE_OUTPUTS.glob("*.jsonl.gz"))
CASES = [pytest.param(s, case, id=f"{s}: {case.name}") for s in SUITES for case in stored_cases(s)]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("suite", "case"), CASES)
def test_equals_r(suite, case):
    assert case.failure is None
    comparisons = list(import_module(f"scripts.parity.{suite}").replay(case))
    assert comparisons
    for function, ours, theirs, tolerance in comparisons:
        assert_matches(ours, theirs, tolerance, function)
