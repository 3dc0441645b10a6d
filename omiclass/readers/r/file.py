"""An R file as a tree of R's own objects.

rdata's converter is not used: it drops unnamed list items and guesses at what it does not know.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from omiclass.core.extras import require
from rbase_py.plumbing.files import FilePath, Source
from rbase_py.plumbing.messages import a_few

_START = re.compile(rb"(?P<workspace>RD[XA][23]\r?\n)?(X\n(?=\0)|(?P<ascii>A\r?\n)(?=[23]\r?\n))")


class RValue(NamedTuple):
    """One object in the tree."""

    node: Any
    where: str
    """R's way to reach it, such as fit$weights."""
    file: Any
    """The `CountingParser`, which knows the path and how much has been unpacked."""

    def at(self, node: Any, where: str) -> "RValue":
        """Another object of the same file."""
        return RValue(node.referenced_object or node, where[-200:], self.file)

    @property
    def kind(self) -> str:
        """R's type, such as "REAL". A slot of an S4 object holds a symbol in place of NULL."""
        kind = self.node.info.type.name
        return "NILVALUE" if kind == "SYM" and self.node.value.value == "\1NULL\1" else kind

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
        """The items of a pairlist, as attributes and environments are stored."""
        while node is not None and node.info.type.name == "LIST":
            name = self.at(node.tag, prefix).node.value.value
            yield name, self.at(node.value[0], prefix + name[:200])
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
        texts = None if self.kind == "NILVALUE" else self.node.value
        if isinstance(texts, np.ndarray):  # R puts off turning numbers into text.
            self.file.spend_items(len(texts))
            return [_as_character(number) for number in texts.tolist()]
        if texts and bytes in map(type, texts):
            raise self.refuse("text in an unknown encoding", "In R, use enc2utf8.")
        return texts

    def labels(self, attribute: str) -> list[Any] | None:
        """The texts of an attribute, if there is one."""
        value = self.attributes().get(attribute)
        return None if value is None else value.strings()

    def refuse(self, what: str, advice: str = "") -> ValueError:
        advice = advice or "In R, save it as a matrix, a data frame, a vector or a list of those."
        return ValueError(f"{self.file.path} is not read whole: {self.where} is {what}. {advice}")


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
    except (RecursionError, MemoryError):
        raise ValueError(f"{path} is too large or too deeply nested; {advice}") from None
    except Exception as error:
        if str(error).startswith(f"{path} "):  # One of our own.
            raise
        if "RObjectType" in str(error) or isinstance(error, KeyError | NotImplementedError):
            raise ValueError(f"{path} holds what cannot be read outside R; {advice}") from error
        raise ValueError(f"{path} is cut off or damaged; copy it again.") from error


def parse_r_file(source: Source) -> tuple[dict[str, RValue], str]:
    """The objects by name, and the version of R that wrote them. That of `saveRDS` is named ""."""
    if not (start := _START.match(source.start(16))):
        raise ValueError(f"{source.path} is not a file that R's saveRDS or save wrote.")
    require("rdata", "r", source.path)
    from omiclass.readers.r.parser import BinaryParser, TextParser

    with source.open() as stream, plain_errors(source.path):
        stream.read(start.end())
        file = (TextParser if start["ascii"] else BinaryParser)(stream, source.path)
        nodes, r_version = file.parse_objects(is_workspace=bool(start["workspace"]))
    return {name: RValue(node, name or "object", file) for name, node in nodes.items()}, r_version


def choose(objects: dict[str, RValue], name: str | None, argument: str, path: FilePath) -> RValue:
    """The object that the user named in `argument`, or the only one."""
    if name is None and len(objects) == 1:
        (name,) = objects
    if name is not None and name in objects:
        return objects[name]
    if "" in objects:
        raise ValueError(f"{path} holds one unnamed object, not {name!r}; leave out {argument}.")
    problem = f"Give one as {argument}." if name is None else f"None is called {name!r}."
    raise ValueError(f"{path} holds {len(objects)} objects: {a_few(objects, 30)}. {problem}")
