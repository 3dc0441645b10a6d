"""Check a result of the ports against the same result saved by R."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

import mpda_py
from omiclass.readers.r.results import read_with_version
from omiclass.testing.compare import TOLERANCES, Finding, Pair, compare, pair_up
from rbase_py.plumbing.arguments import as_number
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import like_r_session

__all__ = ["assert_matches_r"]

_MOST_ROWS = 12
_PLS_RESULTS = ("PLSModel", "LDAModel", "PDAModel", "PDAPrediction", "MPDAPrediction", "VIP")
# R's faults mostly move a number by more than this. Rounded input moves it by less.
_SLIGHT = 1e-4
# Facts that show in the wording of a problem.
_SIGNS = {"shape": "shape (", "order": "another order", "gap": ": nan, but", "r_gap": "R has nan"}
_BY_CLASS_ORDER = {"order", "prhat", "yhat", "err", "Levels", "DimensionChoice", "EliminationPath"}
# Each cause from docs/differences.md, by the facts that must all hold for it. A bar means "or".
_CAUSES = {
    "slight": "The input differs slightly, as when it was saved rounded",
    "quirk CCM|labels": "CCM-2, CCM-3, CCM-4: gaps, extra genes or repeated names; use like_r()",
    "r_gap CCM": "CCM-1, CCM-9: R ignores `use`, and needs every training gene",
    "large CCM kendall": "CCM-5: R gives Pearson's values for Kendall's",
    "large labels": "The correlations behind the calls differ; check those of create_ccm",
    "quirk Rank_biserial_r weights": 'PRPS-1: "MannWhitneyU" on features with gaps; use like_r()',
    "quirk PSModel Rank_biserial_r|given|DataFrame": "PRPS-2: R inverts PS calls; use like_r()",
    "quirk PRPSSLModel": "PRPS-7: self-training with a gap in a stable sample; use like_r()",
    "quirk standardized": "PRPS-39: R standardises new data only if told to; use like_r()",
    "gap LPS_score|PRPS_score|meansds": "PRPS-4: R scores a sample without usable features as 0",
    "r_gap PSModel|PSSLModel": "PRPS-6: a group's training scores are all equal",
    "order weights": "PRPS-27: rounding decides the order of features that tie",
    "new_r weights Rank_biserial_r|limma_t": 'PRPS-36, PRPS-37: a later R; use like_r(r="4.6")',
    "PRPS_score|PRPS_pars PRPS_score|meansds": 'The version; like_r takes prps="1.0.0" or "1.1.0"',
    "weights shape": 'The default of FDRcut; like_r takes prps="1.0.0" or "1.1.0"',
    "large PLS|Scores": "MPDA-6: more dimensions than the data hold",
    "large LDA|Posteriors|Post_means|DimensionChoice": "MPDA-2: the classes are fitted exactly",
    "large prior|Posteriors|Post_means|DimensionChoice": "MPDA-18: R ignores the names of `prior`",
    "large EliminationPath": "MPDA-15: VIPs that tie, as those of copied variables do",
    "large CentroidFit|CVFit": "PPC-2: the two lowest peak positions are the closest pair",
    "quirk PPCFit|CVFit prob": "PPC-3: R's probabilities do not sum to 1; use like_r()",
    "quirk ind|ht|yhat|err": "PPC-4: R moves a peak to the nearest logmz; use like_r()",
    "quirk FDRFit": "PPC-7: R compares only the first two classes; use like_r()",
    "quirk logmz|mz": "PPC-6: peak lists with batches; use like_r()",
    "large ht|prhat|cuthat|yhat|err|FDRFit": "Random draws; pass one RandomStream(k) to all calls",
    "large old_r ht|prhat|cuthat|yhat|err|FDRFit": 'An older R; use like_r(r="3.5")',
    "large locale_C classes": 'The order of the classes; use like_r(locale="en_US")',
}


def assert_matches_r(
    result: Any,
    path: FilePath,
    name: str | None = None,
    *,
    ignore: Iterable[str] = (),
    rtol: float | None = None,
) -> None:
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
    ignore : list of str, optional
        Fields or columns that may differ, as the message names them. Any part of such a name will
        do: "classCompare", "FDR" or "fit.LPS_pars.weights.FDR".
    rtol : float, optional
        The relative tolerance for all numbers. Labels and counts must still be equal.

    Raises
    ------
    AssertionError
        With a table of the fields that differ, and any known difference that could be the cause.

    Examples
    --------
    >>> import rdata
    >>> rdata.write_rds("fit.rds", {"cut.off": 0.9})  # Stands in for R.
    >>> assert_matches_r({"cut_off": 0.9}, "fit.rds")
    >>> assert_matches_r({"cut_off": 0.900001}, "fit.rds", rtol=1e-5)
    >>> assert_matches_r({"cut_off": 0.900001}, "fit.rds")
    Traceback (most recent call last):
    AssertionError: 1 of 1 fields differ from fit.rds, which R ... wrote:
    ...
    """
    __tracebackhide__ = True  # pytest then points at the caller's line.
    theirs, r_version = read_with_version(path, name)
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    checks = list(_check(Pair("", result, theirs), rtol, by_column=bool(ignored)))
    if unknown := [x for x in ignored if not any(_names(x, finding) for finding, _ in checks)]:
        raise ValueError(f"ignore names {a_few(unknown)}, but the result has no such field.")
    checks = [check for check in checks if not any(_names(x, check[0]) for x in ignored)]
    if not checks:
        raise ValueError(f"{path} holds no field that counts, so there is nothing to compare.")
    if not (wrong := [(finding, pair) for finding, pair in checks if finding.problem]):
        return
    rows = [(finding.field or "result", finding.problem) for finding, _ in wrong[:_MOST_ROWS]]
    width = max(len(field) for field, _ in rows)
    lines = [f"{len(wrong)} of {len(checks)} fields differ from {path}, which R {r_version} wrote:"]
    lines += [f"  {field:{width}}  {problem}" for field, problem in rows]
    # The first result that differs is explained, as the others mostly follow from it.
    facts = _facts([x for x, pair in wrong if pair is wrong[0][1]], wrong[0][1], r_version)
    if causes := [f"  {cause}." for needs, cause in _CAUSES.items() if _all_hold(needs, facts)]:
        lines += ['Possible causes (the ids are those of "Differences from R"):', *causes]
    raise AssertionError("\n".join(lines))


def _check(pair: Pair, rtol: float | None, by_column: bool) -> Iterator[tuple[Finding, Pair]]:
    """Compare each result in a list at its own tolerance. A finding comes with its result."""
    at, ours, theirs = pair
    if isinstance(ours, mpda_py.DimensionChoice) and isinstance(theirs, mpda_py.DimensionChoice):
        ours, theirs = _in_any_order(ours), _in_any_order(theirs)
    if isinstance(ours, mpda_py.MPDAModel) and isinstance(theirs, mpda_py.MPDAModel):
        yield from _check(Pair(at, vars(ours), vars(theirs)), rtol, by_column)
    if isinstance(theirs, Mapping | list) and not isinstance(ours, Record):
        for part in pair_up(ours, theirs, at):
            yield from _check(part, rtol, by_column) if isinstance(part, Pair) else [(part, pair)]
        return
    kind = ours.name if isinstance(ours, pd.Series) else type(ours).__name__
    relative, absolute = TOLERANCES["fit" if kind in _PLS_RESULTS else "default"]
    bounds = (relative if rtol is None else as_number(rtol, "rtol", 0, 1), absolute)
    yield from ((finding, pair) for finding in compare(ours, theirs, bounds, at, by_column))


def _in_any_order(choice: mpda_py.DimensionChoice) -> mpda_py.DimensionChoice:
    """Sort the rows of `Corrects`, which R lists class by class without names (MPDA-1)."""
    rows = choice.Corrects.to_numpy()
    return mpda_py.DimensionChoice(choice.Dimension, pd.DataFrame(rows[np.lexsort(rows.T)]))


def _names(name: str, finding: Finding) -> bool:
    """Whether `name` is that of this field, or a run of whole parts of it."""
    return bool(re.search(rf"(^|\.){re.escape(name)}($|[.\[])", finding.field))


def _facts(wrong: list[Finding], pair: Pair, r_version: str) -> set[Any]:
    """The kind of result, its first wrong field, how it differs, and the two sessions."""
    (at, ours, _), session = pair, like_r_session()
    facts = {type(ours).__name__, *re.split(r"\W", wrong[0].field.removeprefix(at))}
    facts |= {sign for sign, words in _SIGNS.items() if any(words in str(x.problem) for x in wrong)}
    attrs, locale = getattr(ours, "attrs", {}), session.locale if session else "C"
    facts |= {*map(attrs.get, ["class", "model", "method"]), f"locale_{locale}"}
    for pars in ("LPS_pars", "PRPS_pars", "PS_pars"):
        if hasattr(ours, pars):
            facts.add(ours[pars].weights.columns[0].replace("weights", "given"))
    holds = {
        "slight": wrong[0].error < _SLIGHT,
        "large": wrong[0].error >= _SLIGHT,
        "quirk": wrong[0].error >= _SLIGHT and session is None,
        "standardized": attrs.get("standardized"),
        "labels": isinstance(ours, pd.Series) and not pd.api.types.is_float_dtype(ours),
        "EliminationPath": isinstance(ours, pd.DataFrame) and ours.index.nlevels == 2,  # Of pairs.
        "new_r": r_version >= "4.3",
        "old_r": r_version < "3.6",
        "classes": facts & _BY_CLASS_ORDER and "weights" not in facts,
    }
    return facts | {fact for fact, is_true in holds.items() if is_true}


def _all_hold(needs: str, facts: set[Any]) -> bool:
    return all(facts.intersection(need.split("|")) for need in needs.split())
