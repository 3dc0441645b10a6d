"""The R session that the ports imitate, and the warnings of where they depart from it.

`like_r` only records a wish. It takes effect inside the functions marked `r_function`, and so do
the warnings. The estimators call the same kernels without passing through such a function, which
is why neither reaches them.
"""

import inspect
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from rbase_py.plumbing.arguments import as_choice, as_flag
from rbase_py.plumbing.messages import warn

P = ParamSpec("P")
T = TypeVar("T")

_FLAG_TYPES = (bool, "bool", bool | None, bool | int)
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
"""In the order of ICU's root collation, which R uses for English."""


class RDifferenceWarning(UserWarning):
    """The result differs from R's, or depends on R's locale. `like_r` gives R's result."""


class RSession(NamedTuple):
    """The arguments of `like_r`."""

    r: str
    prps: str
    locale: str

    def r_before(self, major: int, minor: int) -> bool:
        """Whether R is older than this version."""
        return [int(part) for part in self.r.split(".")] < [major, minor]

    def defaults(self) -> dict[str, Any]:
        """The values that stand in for arguments that a call leaves out."""
        r_version = "4.2" if self.r_before(4, 6) else "4.6"
        fdr_cut = 0.1 if self.prps == "1.0.0" else None
        return {"r_quirks": True, "r_version": r_version, "FDRcut": fdr_cut}


class _RCall(NamedTuple):
    """The outermost running call of an `r_function`."""

    chose_quirks: bool
    """Whether the caller gave `r_quirks`, and so needs no warning of them."""
    warned_of: set[str]


_wish: ContextVar[RSession | None] = ContextVar("like_r", default=None)
_call: ContextVar[_RCall | None] = ContextVar("r_function", default=None)


@contextmanager
def like_r(r: str = "4.2", prps: str = "1.1.0", locale: str = "C") -> Iterator[None]:
    """Make `ccm_py`, `lps_py`, `mpda_py` and `ppc_py` give the numbers of an R session.

    Inside the block, R's quirks are on, and the testing functions standardise only when told to.
    An argument given in a call still wins. The estimators are not affected, nor are other threads.

    Parameters
    ----------
    r : str, default "4.2"
        R's version. Before 3.6, R samples by rounding. From 4.6, "MannWhitneyU" and "limma" give
        other numbers. In all else, every version follows R 4.2.
    prps : {"1.1.0", "1.0.0"}
        The version of PRPS. In 1.0.0, of 2020, `FDRcut` defaults to 0.1, and the PRPS score adds
        no 1e-8 to its tail probabilities.
    locale : {"C", "en_US"}
        How text sorts: "C" puts "Tumor" before "control", and "en_US", like most users' R, after.

    Examples
    --------
    >>> from ccm_py import cor_by_class
    >>> x = [[1, 2, 5, 9], [2, 1, 3, 7], [3, 4, 4, 2]]
    >>> with like_r(locale="en_US"):
    ...     list(cor_by_class(x, ["Tumor", "Tumor", "control", "control"]))
    ['control', 'Tumor']
    """
    if not (isinstance(r, str) and re.fullmatch(r"[1-4]\.[0-9]+(\.[0-9]+)?", r)):
        raise ValueError(f"r is {r!r}; give a version of R as text, such as '3.5' or '4.2.2'.")
    prps = as_choice(prps, ("1.1.0", "1.0.0"), "prps")
    locale = as_choice(str(locale).partition(".")[0], ("C", "en_US"), "locale")
    token = _wish.set(RSession(r, prps, locale))
    try:
        yield
    finally:
        _wish.reset(token)


def like_r_session() -> RSession | None:
    """What the enclosing `like_r` asks for, if there is one."""
    return _wish.get()


def r_session() -> RSession | None:
    """The session to imitate now: that of `like_r`, but only inside an `r_function`."""
    return _wish.get() if _call.get() else None


def r_function(function: Callable[P, T]) -> Callable[P, T]:
    """Make a public function of a port follow `like_r`, and check its flags."""
    parameters = inspect.signature(function).parameters
    flags = {name for name, one in parameters.items() if one.annotation in _FLAG_TYPES}

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        given = dict(zip(parameters, args, strict=False)) | kwargs
        for name in flags & set(given):
            if given[name] is not parameters[name].default:
                as_flag(given[name], name)
        if session := _wish.get():
            left_out = set(parameters) - set(given)
            kwargs.update({name: x for name, x in session.defaults().items() if name in left_out})
        token = _call.set(_call.get() or _RCall("r_quirks" in given, set()))
        try:
            return function(*args, **kwargs)
        finally:
            _call.reset(token)

    return call


def warn_of_quirk(row: str, cause: str) -> None:
    """Say that the input meets this row of the manual's differences, so that R's result differs."""
    if (call := _call.get()) and not call.chose_quirks:
        advice = "For R's result, call this inside `with omiclass.like_r():`."
        warn_once(row, f"{cause} The result therefore differs from R's ({row}). {advice}")


def warn_once(subject: str, message: str) -> None:
    """Give an `RDifferenceWarning`, unless this call of an `r_function` has on this subject."""
    if (call := _call.get()) and subject not in call.warned_of:
        call.warned_of.add(subject)
        warn(message, RDifferenceWarning)


def session_is_unknown() -> bool:
    """Whether an `r_function` runs without `like_r`, and so has to assume what R did."""
    return _call.get() is not None and _wish.get() is None


def collation_key(text: str) -> Any:
    """Sort text as the session does: by code point, unless its locale is "en_US"."""
    session = r_session()
    return dictionary_key(text) if session and session.locale == "en_US" else text


def dictionary_key(text: str) -> Any:
    """Sort text as R does in English: by its letters, then by accents, then lower case first.

    >>> sorted(["B", "a2", "A1", "b", "a-3"], key=dictionary_key)
    ['a-3', 'A1', 'a2', 'b', 'B']
    """
    text = unicodedata.normalize("NFKD", text)
    plain = (letter for letter in text.casefold() if not unicodedata.combining(letter))
    letters = [(letter.isalnum(), _PUNCTUATION.find(letter), letter) for letter in plain]
    return letters, text.casefold(), text.swapcase()
