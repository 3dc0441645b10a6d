"""From scores to probabilities and class calls."""

import math

import numpy as np

from rbase_py.plumbing.arrays import Floats, Ints

UNCLASS = "UNCLASS"
TEST, REF, NEITHER = 0, 1, 2
Labels = tuple[str, str]
"""The names of the test and the reference group."""
_LAST_DENSITY = math.sqrt(2 * 1073 * math.log(2))
"""R's normal density is 0 beyond this many sds, about 38.57."""


def with_spread(meansds: Floats) -> Floats:
    """Give a group whose training scores are all equal an sd, as PS groups at 1 or -1 need.

    A normal without spread would claim only that exact score. It takes the other group's sd, or
    if that is 0 too, one at which both groups' own scores are certain.
    """
    means, sds = meansds[:2], meansds[2:]
    stand_in = sds.max() or abs(means[0] - means[1]) / 10 or 1.0
    return np.append(means, np.where(sds > 0, sds, stand_in))


@np.errstate(all="ignore")
def log_odds(scores: Floats, meansds: Floats) -> Floats:
    """The log of the test group's normal density over the reference group's.

    `meansds` is of shape (4,), or (4, n) with a column for each score.
    """
    means, sds = meansds.reshape(2, 2, -1)
    log_densities = -(((scores - means) / sds) ** 2) / 2 - np.log(sds)
    test, ref = np.where(sds == 0, np.where(scores == means, np.inf, -np.inf), log_densities)
    return test - ref


@np.errstate(all="ignore")
def distances(scores: Floats, meansds: Floats) -> Floats:
    """How many sds each score (column) lies from the test and from the reference group's mean."""
    means, sds = meansds.reshape(2, 2, -1)
    return np.where(scores == means, 0, np.abs(scores - means) / sds)


@np.errstate(all="ignore")
def probabilities(scores: Floats, meansds: Floats) -> tuple[Floats, Floats]:
    """The probabilities of the test and the reference group, with equal priors.

    As in R, they are NaN where both densities underflow: such a score speaks for neither group.
    """
    z, sds = distances(scores, meansds), meansds[2:].reshape(2, -1)
    underflows = (z > _LAST_DENSITY) | (np.exp(-z * z / 2) / (math.sqrt(2 * math.pi) * sds) == 0)
    odds = np.where(underflows.all(axis=0), np.nan, log_odds(scores, meansds))
    return 1 / (1 + np.exp(-odds)), 1 / (1 + np.exp(odds))


def call_codes(prob_test: Floats, prob_ref: Floats, cut: float) -> Ints:
    """TEST, REF or NEITHER for each sample. The reference group wins if both reach the cut."""
    return np.where(prob_ref >= cut, REF, np.where(prob_test >= cut, TEST, NEITHER))


def name_calls(codes: Ints, labels: Labels) -> np.ndarray:
    """Turn TEST, REF and NEITHER into the two labels and "UNCLASS"."""
    return np.array([*labels, UNCLASS], dtype=object)[codes]


def call_columns(
    family: str, scores: Floats, meansds: Floats, labels: Labels, cut: float, zero_is_test: bool
) -> dict[str, np.ndarray]:
    """The columns of a table of calls, in R's order. LPS has no call by the score's sign."""
    prob_test, prob_ref = probabilities(scores, meansds)
    calls = name_calls(call_codes(prob_test, prob_ref, cut), labels)
    columns = {"score": scores, "class": calls, "prob_test": prob_test, "prob_ref": prob_ref}
    if family != "LPS":
        is_test = scores >= 0 if zero_is_test else scores > 0
        columns["class0"] = name_calls(np.where(is_test, TEST, REF), labels)
        columns["class0"][np.isnan(scores)] = np.nan
    return {f"{family}_{name}": column for name, column in columns.items()}
