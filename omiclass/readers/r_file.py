"""The adapter to `rdata`: an R file's bytes as a tree of R's own objects.

Only rdata's parser is used. Its converter drops unnamed list items and guesses at what it does not
know. The parser needs guards too, which are all here: it returns a vector that was cut off as a
shorter one, drops the end of a falling sequence such as 5:1, and has no bound on memory.
"""

import re
import warnings
from typing import Any

import numpy as np

from omiclass.readers import limits
from omiclass.readers.extras import require
from rbase_py.files import FilePath

_START = re.compile(rb"(RD[XA][23]\r?\n)?([XA])\r?\n")
# What the parser raises, beside the usual errors, when the bytes are not what it expects.
_CONFUSION = (AssertionError, AttributeError, EOFError, OverflowError, TypeError)


class _PastLimit(Exception):
    """Carries a limit's message through the handler for rdata's own errors."""


def is_r_file(content: bytes) -> bool:
    """Whether R's saveRDS or save wrote this: the format's letter, then its version."""
    return bool(re.match(rb"(RD[XA][23]\r?\n)?(X\n\0|A\r?\n[23]\r?\n)", content))


def parse_r_file(content: bytes, path: FilePath) -> tuple[Any, bool, str]:
    """The root object, whether it is a workspace of named objects, and the encoding of its text."""
    parser = require("rdata", "r", path).parser
    if not (start := _START.match(content)):
        raise ValueError(f"{path} is not a file that R's saveRDS or save wrote.")
    reader = _guarded(parser, start[2] == b"A", path)(memoryview(content)[start.end() :])
    try:
        with warnings.catch_warnings(action="error"):  # rdata warns when it skips something.
            parsed = reader.parse_all()
        reader.check_complete()
    except _PastLimit as error:
        raise ValueError(str(error)) from None
    except (ValueError, LookupError, RuntimeError, Warning, *_CONFUSION) as error:
        if isinstance(error, RuntimeError | KeyError | Warning) or "RObjectType" in str(error):
            raise ValueError(
                f"{path} holds something that cannot be read outside R, such as a function of a "
                f"package ({error}); save just the matrix, data frame or model with saveRDS."
            ) from None
        raise ValueError(f"{path} is cut off or damaged; copy it again.") from None
    return parsed.object, bool(start[1]), parsed.extra.encoding or "utf-8"


def _guarded(parser: Any, is_ascii: bool, path: FilePath) -> Any:
    from rdata.parser._ascii import ParserASCII
    from rdata.parser._xdr import ParserXDR

    base: Any = ParserASCII if is_ascii else ParserXDR
    used = {"strings, vectors and lists": 0, "numbers": 0}

    def spend(count: int, limit: int, what: str) -> None:
        used[what] += count
        try:
            limits.check(used[what], limit, what, path)
        except ValueError as error:
            raise _PastLimit(error) from None

    def sequence(state: Any, kind: str, dtype: type) -> tuple[Any, Any]:
        count, first, step = state.value
        spend(max(int(count), 0), limits.CELLS, "numbers")
        info = parser.RObjectInfo(parser.RObjectType[kind], False, False, False, 0, 0)
        return info, np.arange(first, first + count * step, step, dtype=dtype)

    def numbers_as_text(state: Any) -> tuple[Any, Any]:
        numbers = state.value[0].value
        spend(len(numbers), limits.R_ITEMS, "strings, vectors and lists")
        # R prints whole numbers in full and others to 15 digits, and leaves a gap missing.
        values = np.ma.filled(np.ma.asarray(numbers, dtype=np.float64), np.nan)
        state.value[0].value = [float(f"{value:.15g}") for value in values]
        info, strings = parser.DEFAULT_ALTREP_MAP[b"deferred_string"](state)
        for string, value in zip(strings, values, strict=True):
            if np.isnan(value):
                string.value = None
            elif numbers.dtype.kind == "i":
                string.value = b"%d" % value
            elif np.isinf(value):
                string.value = string.value.title()
        return info, strings

    compact_forms = {
        **parser.DEFAULT_ALTREP_MAP,
        b"compact_intseq": lambda state: sequence(state, "INT", np.int32),
        b"compact_realseq": lambda state: sequence(state, "REAL", np.float64),
        b"deferred_string": numbers_as_text,
    }

    class Guarded(base):
        def __init__(self, content: memoryview) -> None:
            super().__init__(content, expand_altrep=True, altrep_constructor_dict=compact_forms)

        def parse_R_object(self, *arguments: Any, **named: Any) -> Any:
            spend(1, limits.R_ITEMS, "strings, vectors and lists")
            return super().parse_R_object(*arguments, **named)

        def _parse_array(self, dtype: Any) -> Any:
            length = self.parse_int()
            spend(max(length, 0), limits.CELLS, "numbers")
            return _whole(self._parse_array_values(dtype, length), length)

        def parse_string(self, length: int) -> Any:
            return _whole(super().parse_string(length), length)

    return Guarded


def _whole(values: Any, length: int) -> Any:
    if len(values) != length:
        raise EOFError
    return values
