"""Which rows of docs/differences.md can explain a field that differs from R's."""

import re
from typing import Any

from omiclass.testing.compare import Finding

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


def likely_causes(first: Finding, theirs: Any, r_version: str) -> list[str]:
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
