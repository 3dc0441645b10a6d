"""Models in words."""

from typing import Any

from mpda_py._mpda import MPDAModel, require_mpda
from rbase_py.semantics.record import get_field


def summary_pda(object: Any) -> str:
    """Describe a `pda` model: its classes and their sizes, its dimensions and its priors.

    Parameters
    ----------
    object : PDAModel

    Returns
    -------
    str

    Examples
    --------
    >>> from mpda_py import pda
    >>> print(summary_pda(pda(list("aaab"), [[1, 2], [2, 1], [3, 4], [6, 3]])))
    pda model of a (3 samples) and b (1 sample): 1 dimension, priors 0.75 and 0.25
    """
    models = get_field(object, "LDA", "object")
    counts, prior = models[0]["counts"], models[0]["prior"]
    classes = " and ".join(f"{level} ({_count(n, 'sample')})" for level, n in counts.items())
    priors = " and ".join(f"{share:.7g}" for share in prior)
    return f"pda model of {classes}: {_count(len(models), 'dimension')}, priors {priors}"


def summary_mpda(object: MPDAModel) -> str:
    """Describe an `mpda` model: its classes, then each pair as `summary_pda` does.

    Parameters
    ----------
    object : MPDAModel

    Returns
    -------
    str

    Examples
    --------
    >>> from mpda_py import mpda
    >>> print(summary_mpda(mpda(list("aabbcc"), [1, 2, 5, 6, 8, 9])))
    mpda model of the classes a, b, c
      pda model of a (2 samples) and b (2 samples): 1 dimension, priors 0.5 and 0.5
      pda model of a (2 samples) and c (2 samples): 1 dimension, priors 0.5 and 0.5
      pda model of b (2 samples) and c (2 samples): 1 dimension, priors 0.5 and 0.5
    """
    require_mpda(object, "object")
    heading = f"mpda model of the classes {', '.join(map(str, object.Levels))}"
    return "\n  ".join([heading, *map(summary_pda, object)])


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
