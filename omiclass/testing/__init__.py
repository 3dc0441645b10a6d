"""Check a result of the ports against the same result saved by R."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

import mpda_py
from omiclass.readers.r.results import read_with_version
from omiclass.testing.compare import Finding, compare, pair_up
from rbase_py.plumbing.files import FilePath

__all__ = ["assert_matches_r"]

_MOST_ROWS = 12
_PLS_RESULTS = (mpda_py.PLSModel, mpda_py.LDAModel, mpda_py.PDAPrediction, mpda_py.MPDAPrediction)
# R's faults mostly move a number by more than this. Rounded input moves it by less.
_SLIGHT = 1e-4
_QUIRKS = "r_quirks=True gives R's numbers"
_R_VERSION = (
    'PRPS-36, PRPS-37: "MannWhitneyU" with ties and "limma" with gaps changed after R 4.2; '
    'r_version="4.6" gives the new numbers'
)
_TIES = "PRPS-27: rounding decides the order of features that tie"
_LOCALE = "Classes sort by code point; a pd.Categorical can give them R's order"
# By a pattern in the field's name.
_CAUSES = {
    r"^CCM": [
        f"CCM-2, CCM-3, CCM-4: X_train with gaps, fewer genes or repeated names; {_QUIRKS}",
        "CCM-1, CCM-5, CCM-9: with X_train, R ignores `use` and Kendall, and needs every gene",
    ],
    r"_pars.weights": [f'PRPS-1: "MannWhitneyU" on features with gaps; {_QUIRKS}'],
    r"\bPS_(pars|score|class)": [f"PRPS-2: weights that score the test group lower; {_QUIRKS}"],
    r"\bPRPS_(test|pars)": [f"PRPS-7: self-training with a gap in a stable sample; {_QUIRKS}"],
    r"PS_score|meansds": ["PRPS-4: R scores a sample without usable features as 0"],
    r"(?<!_train\.)(?<!_test\.)\b(L|PR)PS_score": [
        "PRPS-39: R tests without standardization unless told; give standardization=False"
    ],
    r"PS_(prob|class)": ["PRPS-6: a group's training scores are all equal"],
    r"\b(PLS|Scores)\b": ["MPDA-6: more dimensions than the data hold"],
    r"\b(LDA|Posteriors|Post_means|Corrects|Dimension)\b": [
        "MPDA-2: the dimensions fit the training classes exactly",
        "MPDA-18: R ignores the names of `prior`",
    ],
    r"\b(Elimination|Selected)\b": ["MPDA-15: VIPs that tie, as those of copied variables do"],
    r"\b(cent|clust_tree|err)\b": ["PPC-2: the two lowest peak positions are the closest pair"],
    r"\b(prob)$": [f"PPC-3: R's probabilities do not sum to 1; {_QUIRKS}"],
    r"\b(ind0?|ht|yhat|err)$": [f"PPC-4: R moves a peak to the nearest logmz; {_QUIRKS}"],
    r"\b(results|pi0)$": [f"PPC-7: R compares only the first two classes; {_QUIRKS}"],
    r"\b(logmz|mz)$": [f"PPC-6: peak lists with batches; {_QUIRKS}"],
    r"\b(ht|prhat|cuthat|yhat|err|folds|results|pi0)\b": [
        "ppc draws at random: give seed=k after set.seed(k), or one RandomStream(k) to all calls"
    ],
}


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
    theirs, r_version = read_with_version(path, name)
    checks = list(_check(result, theirs, ""))
    if not checks:
        raise ValueError(f"{path} holds an empty list, so there is nothing to compare.")
    wrong = [(finding, theirs) for finding, theirs in checks if finding.problem]
    if not wrong:
        return
    rows = [(finding.field or "result", finding.problem) for finding, _ in wrong[:_MOST_ROWS]]
    width = max(len(field) for field, _ in rows)
    lines = [
        f"{len(wrong)} of {len(checks)} fields differ from {path}, which R {r_version} wrote:",
        *(f"  {field:{width}}  {problem}" for field, problem in rows),
        *([f"  and {len(wrong) - len(rows)} more"] if len(wrong) > len(rows) else []),
        *_likely_causes(*wrong[0], r_version),
    ]
    raise AssertionError("\n".join(lines))


def _check(ours: Any, theirs: Any, at: str) -> Iterator[tuple[Finding, Any]]:
    """Compare each result in a list at its own tolerance. Findings come with R's value."""
    if isinstance(ours, mpda_py.DimensionChoice) and isinstance(theirs, mpda_py.DimensionChoice):
        ours, theirs = _in_any_order(ours), _in_any_order(theirs)
    if isinstance(ours, mpda_py.MPDAModel) and isinstance(theirs, mpda_py.MPDAModel):
        yield from _check(vars(ours), vars(theirs), at)
    is_pls = isinstance(ours, _PLS_RESULTS) or (isinstance(ours, pd.Series) and ours.name == "VIP")
    if is_pls or not isinstance(theirs, Mapping | list):
        for finding in compare(ours, theirs, "fit" if is_pls else "default", at):
            yield finding, theirs
        return
    for part in pair_up(ours, theirs, at):
        if isinstance(part, Finding):
            yield part, theirs
        else:
            yield from _check(part.ours, part.theirs, part.field)


def _in_any_order(choice: mpda_py.DimensionChoice) -> dict[str, Any]:
    """Sort the rows of `Corrects`, which R lists class by class without names (MPDA-1)."""
    rows = choice.Corrects.to_numpy()
    return {**choice, "Corrects": rows[np.lexsort(rows.T)]}


def _likely_causes(first: Finding, theirs: Any, r_version: str) -> list[str]:
    """Lines of advice on the first field that differs, from which the others mostly follow."""
    field = "CCM" if getattr(theirs, "attrs", {}).get("class") == "CCM" else first.field
    lines, causes = [], []
    if first.error < _SLIGHT:
        lines = ["The first difference is slight, as when the input differs or was saved rounded."]
    else:
        causes = [each for key, rows in _CAUSES.items() if re.search(key, field) for each in rows]
    if "_pars.weights" in field and r_version >= "4.3":
        causes.insert(0, _R_VERSION)
    if "another order" in str(first.problem):
        causes.append(_TIES if "_pars" in field else _LOCALE)
    if causes:
        lines.append('Known differences that could be the cause (see "Differences from R"):')
    return lines + [f"  {cause}." for cause in causes]
