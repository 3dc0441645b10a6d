"""Compare the ports with the R originals installed here, on seeded random inputs.

A suite is a pair of files. `NAME.R` draws the cases and runs R. `NAME.py` has two functions:
`replay(case)` runs the port and yields `Comparison`s, and `excuse(case, problem)` names the row
of docs/differences.md that explains a disagreement, or returns None. An excuse masks
only the cells that its row explains; every other cell must still equal R's. The port runs under
`like_r`, with the versions and the locale that R reports.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from importlib import import_module
from pathlib import Path
from types import ModuleType

from omiclass import like_r
from scripts.parity.cases import Case, read_cases
from scripts.parity.compare import assert_matches, both_refuse, is_refusal

HERE = Path(__file__).parent
SUITES = sorted(path.stem for path in HERE.glob("*.R") if path.with_suffix(".py").exists())


def check(suite: ModuleType, case: Case, errors: dict[str, list[float]]) -> str:
    """Replay one case, add its errors by function, and say how it ended."""
    with like_r(**case.session):
        return _check(suite, case, errors)


def _check(suite: ModuleType, case: Case, errors: dict[str, list[float]]) -> str:
    problem: Exception | None = None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", UserWarning)
            comparisons = list(suite.replay(case))
    except Exception as error:
        problem = error
    if problem is not None and not is_refusal(problem):
        return _unexplained(case, problem)  # Nothing excuses a crash.
    if problem is None and case.failure is None:
        try:
            assert comparisons, "nothing was compared"
            for function, ours, theirs, tolerance in comparisons:
                errors[function].append(assert_matches(ours, theirs, tolerance, function))
            return "equal"
        except AssertionError as error:
            problem = error
    # `problem` is None where R failed and the port gave an answer.
    with warnings.catch_warnings(action="ignore"):
        row = suite.excuse(case, problem)
    return row or ("both refuse" if both_refuse(case, problem) else _unexplained(case, problem))


def _unexplained(case: Case, problem: Exception | None) -> str:
    print(f"{case.name}\n  R: {case.failure or 'returned'}\n  port: {problem!r}", file=sys.stderr)
    return "unexplained"


def run(name: str, first: int, count: int, rscript: str) -> bool:
    """Run one suite and print its report. Tell whether every case was explained."""
    suite = import_module(f"scripts.parity.{name}")
    errors: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.jsonl.gz")
        command = [rscript, HERE / f"{name}.R", path, str(first), str(first + count - 1)]
        subprocess.run(command, cwd=HERE.parents[1], check=True)
        endings = Counter(check(suite, case, errors) for case in read_cases(path))
    total = endings.total()
    equal, unexplained = endings.pop("equal", 0), endings.pop("unexplained", 0)
    rows = ", ".join(f"{row}: {n}" for row, n in endings.most_common())
    print(f"\n{name}: {total} cases, {equal} equal, {unexplained} unexplained, ", end="")
    print(f"{endings.total() / total:.1%} excused ({rows or 'none'})\n")
    print("| Function | Results equal to R | Largest error |\n|---|--:|--:|")
    for function, seen in sorted(errors.items()):
        print(f"| `{function}` | {len(seen)} | {max(seen):.0e} |")
    return not unexplained


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m scripts.parity", description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, help=f"any of {', '.join(SUITES)}")
    parser.add_argument("--cases", type=int, default=1000, help="cases per suite (default 1000)")
    parser.add_argument("--seed", type=int, default=1, help="seed of the first case (default 1)")
    parser.add_argument("--rscript", default="Rscript", help="the R to run (default Rscript)")
    parser.add_argument("--locale", choices=["C", "en_US"], default="C", help="how R sorts text")
    parser.add_argument("--rounding", action="store_true", help="sample as R did before 3.6")
    given = parser.parse_args()
    os.environ.update(PARITY_LOCALE=given.locale, PARITY_ROUNDING="1" if given.rounding else "")
    explained = [run(name, given.seed, given.cases, given.rscript) for name in given.suites]
    sys.exit(not all(explained))
