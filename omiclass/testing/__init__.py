"""Check a result of the ports against the same result saved by R."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

import mpda_py
from omiclass.readers.r_objects import open_r_file, read_object
from omiclass.testing.causes import likely_causes
from omiclass.testing.compare import Finding, compare, pair_up
from rbase_py.plumbing.files import FilePath

__all__ = ["assert_matches_r"]

_MOST_ROWS = 12


def assert_matches_r(result: Any, path: FilePath, name: str | None = None) -> None:
    """Check that a result of `ccm_py`, `lps_py`, `mpda_py` or `ppc_py` equals R's.

    Every field that R has counts: names, gaps, labels and numbers. Numbers agree to 1e-10,
    or to 1e-8 in PLS fits. Dots in field names and positions from 1 are allowed for.

    Parameters
    ----------
    result : any result, or a dict or list of results
    path : str or path
        The same result, as R's `saveRDS` or `save` wrote it.
    name : str, optional
        Which object of an .rda file that holds several.

    Raises
    ------
    AssertionError
        With a table of the fields that differ, and any known difference that could be the cause.

    Examples
    --------
    >>> import rdata
    >>> rdata.write_rds("fit.rds", {"cut.off": 0.9})  # Stands in for R.
    >>> assert_matches_r({"cut_off": 0.9}, "fit.rds")
    >>> assert_matches_r({"cut_off": 0.900001}, "fit.rds")
    Traceback (most recent call last):
    AssertionError: 1 of 1 fields differ from fit.rds, which R ... wrote:
    ...
    """
    __tracebackhide__ = True  # pytest then points at the caller's line.
    file = open_r_file(path)
    checks = list(_check(result, read_object(file, path, name), ""))
    if not checks:
        raise ValueError(f"{path} holds an empty list, so there is nothing to compare.")
    wrong = [(finding, theirs) for finding, theirs in checks if finding.problem]
    if not wrong:
        return
    rows = [(finding.field or "result", finding.problem) for finding, _ in wrong[:_MOST_ROWS]]
    width = max(len(field) for field, _ in rows)
    lines = [
        f"{len(wrong)} of {len(checks)} fields differ from {path}, which R {file.r_version} wrote:",
        *(f"  {field:{width}}  {problem}" for field, problem in rows),
        *([f"  and {len(wrong) - len(rows)} more"] if len(wrong) > len(rows) else []),
        *likely_causes(*wrong[0], file.r_version),
    ]
    raise AssertionError("\n".join(lines))


def _check(ours: Any, theirs: Any, at: str) -> Iterator[tuple[Finding, Any]]:
    """Compare each result in a list at its own tolerance. Findings come with R's value."""
    if isinstance(ours, mpda_py.DimensionChoice) and isinstance(theirs, mpda_py.DimensionChoice):
        ours, theirs = _in_any_order(ours), _in_any_order(theirs)
    if isinstance(ours, mpda_py.MPDAModel) and isinstance(theirs, mpda_py.MPDAModel):
        yield from _check(vars(ours), vars(theirs), at)
    if _is_pls(ours) or not isinstance(theirs, Mapping | list):
        findings = compare(ours, theirs, "fit" if _is_pls(ours) else "default", at)
        yield from ((finding, theirs) for finding in findings)
        return
    for part in pair_up(ours, theirs, at):
        if isinstance(part, Finding):
            yield part, theirs
        else:
            yield from _check(part.ours, part.theirs, part.field)


def _is_pls(result: Any) -> bool:
    fits = (mpda_py.PLSModel, mpda_py.LDAModel, mpda_py.PDAPrediction, mpda_py.MPDAPrediction)
    return isinstance(result, fits) or (isinstance(result, pd.Series) and result.name == "VIP")


def _in_any_order(choice: mpda_py.DimensionChoice) -> dict[str, Any]:
    """Sort the rows of `Corrects`, which R lists class by class without names (MPDA-1)."""
    rows = choice.Corrects.to_numpy()
    return {**choice, "Corrects": rows[np.lexsort(rows.T)]}
