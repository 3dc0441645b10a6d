"""Where R is wrong, the live comparison excuses what the row explains and nothing else."""

import copy
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pytest

from lps_py._kernels import calls
from scripts.parity import lps, mixture, self_training
from scripts.parity.__main__ import check
from scripts.parity.cases import Case, stored_cases

CASES = [
    pytest.param(suite, case, id=case.name)
    for name, suite in {"lps": lps, "self_training": self_training}.items()
    for case in stored_cases(f"excused/{name}")
]
each_case = pytest.mark.parametrize(("suite", "case"), CASES)


def ending(suite, case):
    return check(suite, case, defaultdict(list))


def tables(result, path=()):
    """The tables and vectors in R's result, each with the keys that lead to it."""
    for name, value in result.items():
        if isinstance(value, Mapping):
            yield from tables(value, (*path, name))
        elif isinstance(value, pd.DataFrame | pd.Series):
            yield (*path, name), value


def with_one_number_moved(result):
    """Copies of the result, in each of which one table's largest number is off by 1e-5."""
    for i in range(len(list(tables(result)))):
        changed = copy.deepcopy(result)
        path, table = list(tables(changed))[i]
        column = table if table.ndim == 1 else table.iloc[:, 0]
        if column.dtype.kind == "f" and column.abs().max() > 0:
            row = np.nanargmax(column.abs())
            table.iloc[(row, 0)[: table.ndim]] *= 1 + 1e-5
            yield path, changed


@each_case
def test_the_row_excuses_its_case(suite, case):
    assert ending(suite, case) == case.name.split()[-1]


@each_case
def test_a_wrong_number_elsewhere_is_not_excused(suite, case):
    changes = dict(with_one_number_moved(case.result))
    excused = [
        path
        for path, result in changes.items()
        if ending(suite, case._replace(result=result)) != "unexplained"
    ]
    assert len(changes) >= 3
    assert excused == []


@each_case
def test_wrong_calls_are_not_excused(suite, case, monkeypatch):
    right = calls.call_codes
    monkeypatch.setattr(calls, "call_codes", lambda *given: (right(*given) + 1) % 3)
    assert ending(suite, case) == "unexplained"


@pytest.mark.parametrize("failure", ["time limit", "an error of R's"])
@pytest.mark.parametrize(("suite", "case"), [CASES[0], CASES[-1]])
def test_a_crash_is_no_refusal(suite, case, failure, monkeypatch):
    monkeypatch.setattr(calls, "call_codes", lambda *_: np.ones(2) + np.ones(3))
    assert ending(suite, case._replace(result=None, failure=failure)) == "unexplained"


@pytest.mark.parametrize(
    ("field", "change", "expected"),
    [
        ("variances", lambda x: x * (1 + 1e-7), "PRPS-32"),
        ("variances", lambda x: x * (1 + 1e-5), "unexplained"),
        ("means", lambda x: x + 0.1, "unexplained"),
        ("classes", lambda x: 3 - x, "unexplained"),
    ],
)
def test_a_mixture_far_from_zero_may_lose_only_its_last_digits(field, change, expected):
    args = {"x": 1e6 + np.array([0.1, 0.3, 0.2, 4.0, 4.1, 4.5]), "G": 2}
    [(_, fit, _, _)] = mixture.replay(Case("", "mixture", args, None, None))
    fit.pop("second")
    case = Case("", "mixture", args, fit | {field: change(fit[field])}, None)
    assert ending(mixture, case) == expected
