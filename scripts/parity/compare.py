"""What the suites share: the comparison of `omiclass.testing`, and the test of a refusal."""

import dis
from collections.abc import Mapping
from typing import Any, NamedTuple

from omiclass.testing.compare import Pair, compare, field_name, pair_up
from scripts.parity.cases import Case

_PORTS = ("ccm_py", "lps_py", "mpda_py", "ppc_py", "rbase_py")


class Comparison(NamedTuple):
    """What a function of the port returned, beside what R returned."""

    function: str
    ours: Any
    theirs: Any
    tolerance: str = "default"


def assert_matches(ours: Any, theirs: Any, tolerance: str = "default", at: str = "result") -> float:
    """Raise at the first field that differs from R's, or return the largest relative error."""
    findings = list(compare(ours, theirs, tolerance, at))
    for field, problem, _ in findings:
        assert problem is None, f"{field}: {problem}"
    _assert_order_of_fields(ours, theirs, at)
    return max((finding.error for finding in findings), default=0.0)


def agree(ours: Any, theirs: Any, tolerance: str = "default") -> bool:
    """Whether every field equals R's."""
    return not any(finding.problem for finding in compare(ours, theirs, tolerance))


def is_refusal(problem: Exception | None) -> bool:
    """Whether a port raised this on purpose, unlike a ValueError from within numpy."""
    if not isinstance(problem, ValueError | TypeError) or problem.__traceback__ is None:
        return False
    step = problem.__traceback__
    while step.tb_next:
        step = step.tb_next
    frame = step.tb_frame
    raised = dis.opname[frame.f_code.co_code[step.tb_lasti]] == "RAISE_VARARGS"
    return raised and frame.f_globals["__name__"].partition(".")[0] in _PORTS


def both_refuse(case: Case, problem: Exception | None) -> bool:
    """Whether R stopped with an error, and so did the port. A hang or crash is no refusal."""
    return case.stopped and is_refusal(problem)


def _assert_order_of_fields(ours: Any, theirs: Any, at: str) -> None:
    if isinstance(theirs, Mapping):
        order = [name for name in map(field_name, ours) if name in theirs]
        assert order == list(theirs), f"{at}: fields {list(ours)}, but R has {list(theirs)}"
    if isinstance(theirs, Mapping | list):
        for part in pair_up(ours, theirs, at):
            assert isinstance(part, Pair)
            _assert_order_of_fields(part.ours, part.theirs, part.field)
