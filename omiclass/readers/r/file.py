"""An R file's bytes as a tree of R's own objects, by one call of `rdata.parser.parse_data`.

rdata's converter is not used: it drops unnamed list items and guesses at what it does not know.
The format is described in "R Internals", section 1.8.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from omiclass.core.extras import require
from rbase_py.plumbing import limits
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few

_START = re.compile(rb"(?P<workspace>RD[XA][23]\r?\n)?(?:X\n\0|(?P<ascii>A\r?\n[23]\r?\n))")
# How the smallest items begin. rdata makes an object of some 400 bytes of each, with no limit.
_ITEMS = (
    *(b"\0\x04\0\x09", b"\0\0\x80\x09", b"\0\0\0\x09\xff\xff\xff\xff"),  # Strings, and NA.
    *(b"\0\0\0%c\0\0\0\1" % kind for kind in (10, 13, 14)),  # Single values.
    b"\0\0\0\xfe" * 2,  # A run of NULL.
)
_BLOCK, _SAMPLED_BLOCKS = 1 << 16, 64
# R stores a sequence such as 1:n by its ends, so a tiny file can hold any number of them.
_NUMBERS_IN_SEQUENCES = 50_000_000
# A workspace's entry for a raw vector, up to its type. rdata lacks that type, but not the string,
# which has the same layout.
_RAW_ENTRY = re.compile(rb"(?s)(\0\0\x04\x02\0\0\0\x01\0\x04\0\x09\0\0\0.[\w.]+\0\0[\0-\3])\x18")


class Refusal(ValueError):
    """An error that already says what is wrong with the file."""


class RValue(NamedTuple):
    """One object in the tree."""

    node: Any
    where: str
    """R's way to reach it, such as fit$weights."""
    path: FilePath
    encoding: str

    def at(self, node: Any, where: str) -> "RValue":
        """Another object of the same file."""
        return self._replace(node=node.referenced_object or node, where=where)

    @property
    def kind(self) -> str:
        """R's type, such as "REAL". A slot of an S4 object holds a symbol in place of NULL."""
        kind = self.node.info.type.name
        return "NILVALUE" if kind == "SYM" and self.node.value.value == b"\1NULL\1" else kind

    @property
    def classes(self) -> list[Any]:
        return self.labels("class") or []

    def attributes(self) -> dict[str, "RValue"]:
        """The attributes, which for an S4 object are its slots."""
        return dict(self.entries(self.node.attributes, f"{self.where}@"))

    def slot(self, *names: str) -> "RValue":
        """An attribute, or an attribute of that, and so on."""
        return reduce(lambda value, name: value.attributes()[name], names, self)

    def entries(self, node: Any, prefix: str) -> Iterator[tuple[str, "RValue"]]:
        """The items of a pairlist, as attributes, workspaces and environments are stored."""
        while node is not None and node.info.type.name == "LIST":
            name = self._text(self.at(node.tag, prefix).node.value) or ""
            yield name, self.at(node.value[0], prefix + name)
            node = node.value[1]

    def items(self) -> list[tuple[str, "RValue"]]:
        """The names and items of a list or an environment. An item without a name has ""."""
        if self.kind == "ENV":
            lists = [self.node.value.frame, *(self.node.value.hash_table.value or ())]
            return [entry for each in lists for entry in self.entries(each, f"{self.where}$")]
        nodes = [] if self.kind == "NILVALUE" else self.node.value
        names = self.labels("names") or [""] * len(nodes)
        return [
            (name or "", self.at(node, self.where + (f"${name}" if name else f"[[{i}]]")))
            for i, (name, node) in enumerate(zip(names, nodes, strict=True), 1)
        ]

    def strings(self) -> list[Any] | None:
        """The texts of a character vector, with None for NA."""
        if isinstance(self.node.value, np.ndarray):  # R puts off turning numbers into text.
            return [_as_character(number) for number in self.node.value.tolist()]
        return None if self.kind == "NILVALUE" else [self._text(each) for each in self.node.value]

    def labels(self, attribute: str) -> list[Any] | None:
        """The texts of an attribute, if there is one."""
        value = self.attributes().get(attribute)
        return None if value is None else value.strings()

    def refuse(self, what: str, advice: str = "") -> Refusal:
        advice = advice or "In R, save it as a matrix, a data frame, a vector or a list of those."
        return Refusal(f"{self.path} cannot be read whole: {self.where} is {what}. {advice}")

    def _text(self, string: Any) -> str | None:
        is_latin_1, is_utf_8 = string.info.gp & 4, string.info.gp & 8
        encoding = "utf-8" if is_utf_8 else "latin-1" if is_latin_1 else self.encoding
        try:
            return None if string.value is None else string.value.decode(encoding)
        except (UnicodeError, LookupError):
            raise self.refuse(f"text that is not {encoding}", "In R, use enc2utf8.") from None


def _as_character(number: float | None) -> str | None:
    """R writes whole numbers in full, and others to 15 digits in the shorter of two notations."""
    if number is None or math.isnan(number):
        return None
    if isinstance(number, int) or math.isinf(number):
        return str(number).title()
    notations = (np.format_float_positional, np.format_float_scientific)
    return min((write(float(f"{number:.15g}"), trim="-") for write in notations), key=len)


def is_r_file(content: bytes) -> bool:
    """Whether R's saveRDS or save wrote this: the format's letter, then its version."""
    return bool(_START.match(content))


@contextmanager
def plain_errors(path: FilePath) -> Iterator[None]:
    """Name the file in place of whatever error a tree that R cannot have written leads to."""
    advice = "save just the matrix, data frame or model with saveRDS."
    try:
        yield
    except Refusal:
        raise
    except (RecursionError, MemoryError):
        raise Refusal(f"{path} is too large or too deeply nested; {advice}") from None
    except Exception as error:
        if "RObjectType" in str(error) or isinstance(error, KeyError):
            raise Refusal(f"{path} holds what cannot be read outside R; {advice}") from error
        raise Refusal(f"{path} is cut off or damaged; copy it again.") from error


def check_limit(count: int, limit: int, what: str, path: FilePath) -> None:
    """Refuse a file that is past a limit, with a message that `plain_errors` lets through."""
    try:
        limits.check(count, limit, what, path)
    except ValueError as error:
        raise Refusal(str(error)) from None


def parse_r_file(content: bytes, path: FilePath) -> tuple[dict[str, RValue], str]:
    """The objects in a file's unpacked content by name, and the version of R that wrote them.

    The one object of `saveRDS` has the name "".
    """
    if not (start := _START.match(content)):
        raise ValueError(f"{path} is not a file that R's saveRDS or save wrote.")
    parser = require("rdata", "r", path).parser
    items = _estimate_items(content)
    check_limit(items, limits.R_ITEMS, "strings and list items", path)
    with plain_errors(path):
        parsed = parser.parse_data(
            _RAW_ENTRY.sub(b"\\1\x09", content) if start["workspace"] else content,
            altrep_constructor_dict=_compact_forms(parser, path, items),
            extension=".rda" if start["workspace"] else ".rds",
        )
        if not (content.endswith(b"\n") if start["ascii"] else _is_whole(parsed.object, content)):
            raise EOFError
        root = RValue(parsed.object, "object", path, parsed.extra.encoding or "utf-8")
        objects = dict(root.entries(root.node, "")) if start["workspace"] else {"": root}
        return objects, "{1}.{2}.{3}".format(*parsed.versions.serialized.to_bytes(4))


def choose(objects: dict[str, RValue], name: str | None, argument: str, path: FilePath) -> RValue:
    """The object that the user named in `argument`, or the only one."""
    if name is None and len(objects) == 1:
        (name,) = objects
    if name is not None and name in objects:
        return objects[name]
    if "" in objects:
        raise Refusal(f"{path} holds one unnamed object, and no {name!r}; leave out {argument}.")
    problem = f"Give one as {argument}." if name is None else f"None is called {name!r}."
    raise Refusal(f"{path} holds {len(objects)} objects: {a_few(objects, 30)}. {problem}")


def _estimate_items(content: bytes) -> int:
    """Count the strings and list items in evenly spaced blocks, before any memory is spent."""
    step = 1 + len(content) // (_BLOCK * _SAMPLED_BLOCKS)
    starts = range(0, len(content), step * _BLOCK)
    return step * sum(content.count(item, at, at + _BLOCK) for at in starts for item in _ITEMS)


def _is_whole(node: Any, content: bytes) -> bool:
    """Check the stated length of a vector that ends the file: rdata takes whatever is there."""
    if content.endswith(b"\0\0\0\xfe"):  # NULL, which closes attributes and workspaces.
        return True
    while isinstance(node.value, list) and node.value:
        node = node.value[-1]
    if not isinstance(node.value, bytes | np.ndarray):
        return True
    width = {"CHAR": 1, "LGL": 4, "INT": 4, "REAL": 8, "CPLX": 16}[node.info.type.name]
    end = len(content) - width * len(node.value)
    return int.from_bytes(content[end - 4 : end]) == len(node.value)


def _compact_forms(parser: Any, path: FilePath, items: int) -> dict[bytes, Any]:
    """How to expand what R stores in short (ALTREP). rdata's own way cuts 5:1, and has no limit."""
    default, expanded = parser.DEFAULT_ALTREP_MAP, {"numbers": 0, "strings": items}

    def sequence(state: Any, kind: str, dtype: type) -> tuple[Any, Any]:
        count, first, step = state.value
        expanded["numbers"] += abs(int(count))
        check_limit(expanded["numbers"], _NUMBERS_IN_SEQUENCES, "numbers in sequences", path)
        info = parser.RObjectInfo(parser.RObjectType[kind], False, False, False, 0, 0)
        return info, np.arange(first, first + count * step, step, dtype=dtype)

    def numbers_as_text(state: Any) -> tuple[Any, Any]:
        numbers = state.value[0].value
        expanded["strings"] += len(numbers)
        check_limit(expanded["strings"], limits.R_ITEMS, "strings and list items", path)
        return parser.RObjectInfo(parser.RObjectType.STR, False, False, False, 0, 0), numbers

    return {
        **default,
        b"compact_intseq": lambda state: sequence(state, "INT", np.int32),
        b"compact_realseq": lambda state: sequence(state, "REAL", np.float64),
        b"deferred_string": numbers_as_text,
        b"wrap_list": default[b"wrap_real"],
    }
