"""rdata's parser, made to count each thing before it unpacks it.

rdata itself has no limits, takes a vector that is cut short, and spends 400 bytes on each string.
It offers no public way to change that, so pyproject.toml pins the release whose methods these
replace. The format is described in "R Internals", section 1.8.
"""

import struct
from collections import defaultdict
from typing import Any, BinaryIO

import numpy as np
from rdata.parser import CharFlags, RObject, RObjectInfo, RObjectType
from rdata.parser._ascii import ParserASCII
from rdata.parser._parser import Parser, parse_r_object_info
from rdata.parser._xdr import ParserXDR

from rbase_py.plumbing import limits
from rbase_py.plumbing.files import FilePath

# A vector, list or attribute takes rdata at most as much time and memory as this many strings.
_OBJECT = 20
_INTEGER = struct.Struct(">i")
_CHAR, _STR, _RAW = (RObjectType[kind].value for kind in ("CHAR", "STR", "RAW"))
# Types that rdata lacks, and one of the same layout for each: a package's environment, the base
# namespace and an unbound value. Functions refer to them.
_STAND_INS = {248: 249, 250: 241, 252: 251}
_LATIN_1, _UTF_8 = (int(CharFlags[mark]) << 12 for mark in ("LATIN1", "UTF8"))


def _name_of(symbol: RObject) -> Any:
    return (symbol.referenced_object or symbol).value.value


class CountingParser(Parser):
    """Gives rdata's tree, with strings as `str`, or as `bytes` where they are not valid text."""

    def __init__(self, file: BinaryIO, path: FilePath) -> None:
        Parser.__init__(self)
        self.file, self.path = file, path
        self.spent = defaultdict[str, int](int)
        self.unread: int | None = None
        """An integer that was read ahead, and that rdata is yet to see."""

    def spend(self, count: int, limit: int, what: str) -> None:
        """Count what is about to be made, and refuse the file if the sum is past the limit."""
        self.spent[what] += abs(count)
        limits.check(self.spent[what], limit, what, self.path)

    def spend_items(self, count: int) -> None:
        """Count strings, objects, and the numbers of a sequence such as 1:n."""
        self.spend(count, limits.R_ITEMS, f"items, of which a vector or list takes {_OBJECT}")

    def parse_objects(self, is_workspace: bool) -> tuple[dict[str, RObject], str]:
        """The objects by name, and the version of R that wrote them."""
        versions = self.parse_versions()
        self.encoding = self.parse_extra_info(versions).encoding or "utf-8"
        seen: list[RObject] = []
        objects = {} if is_workspace else {"": self.parse_R_object(seen)}
        # rdata would recurse once for each object of a workspace.
        while is_workspace and self.read_int() != RObjectType.NILVALUE.value:
            name = _name_of(self.parse_R_object(seen))
            objects[name] = self.parse_R_object(seen)
        if self.file.read(1):
            raise ValueError("The file goes on after its end.")
        return objects, "{1}.{2}.{3}".format(*versions.serialized.to_bytes(4))

    def read_int(self) -> int:
        """The next integer of the file. rdata's own way takes ten times as long."""
        return int(_INTEGER.unpack(self.file.read(4))[0])

    def parse_int(self) -> int:
        number, self.unread = self.unread, None
        return self.read_int() if number is None else number

    def parse_R_object(self, seen: Any = None, shared: Any = None, info_int: Any = None) -> Any:
        self.spend_items(_OBJECT)
        if info_int is not None:  # Part of a compiled function.
            return super().parse_R_object(seen, shared, info_int)
        flags = self.read_int()
        if flags & 0xFF == _STR:
            self.spend_items(count := self.read_int())
            value: Any = [self._string(self.read_int()) for _ in range(count)]
        elif flags & 0xFF in (_CHAR, _RAW):
            value = self._string(flags)
        else:
            self.unread = _STAND_INS.get(flags, flags)
            return super().parse_R_object(seen, shared)
        info = parse_r_object_info(flags)
        attributes = self.parse_R_object(seen, shared) if info.attributes else None
        return RObject(info, value, attributes)

    def parse_string(self, length: int) -> bytes:
        self.spend(length, limits.R_TEXT, "bytes of text")
        text = super().parse_string(length)  # type: ignore[safe-super]
        if len(text) != length:
            raise EOFError
        return text

    def expand_altrep_to_object(self, info: RObject, state: RObject) -> tuple[RObjectInfo, Any]:
        """Expand what R stores in short. Numbers that stand for text stay numbers for now."""
        name, kind = _name_of(info.value[0]), info.value[1].value[1].value[0]
        if name in ("compact_intseq", "compact_realseq"):
            count, first, step = state.value
            self.spend_items(int(count))
            values = (first + step * np.arange(count)).astype(int if "int" in name else float)
        elif name == "deferred_string" or name.startswith("wrap_"):
            values = state.value[0].value
        else:
            raise NotImplementedError(name)
        return parse_r_object_info(int(kind.value[0])), values

    def _parse_array(self, dtype: Any) -> Any:
        self.spend(count := self.read_int(), limits.CELLS, "numbers")
        return self._parse_array_values(dtype, count).reshape(count)

    def _parse_bytecode(self, seen: Any, shared: Any = None) -> Any:
        if shared is None:
            self.spend_items(count := self.read_int())
            shared = [None] * count
        return super()._parse_bytecode(seen, shared)

    def _string(self, flags: int) -> str | bytes | None:
        if (length := self.read_int()) == -1:
            return None
        text = self.parse_string(length)
        # What R marks as "latin1" it reads as Windows-1252; see its help on Encoding.
        encoding = "utf-8" if flags & _UTF_8 else "cp1252" if flags & _LATIN_1 else self.encoding
        try:
            return text.decode(encoding)
        except (UnicodeError, LookupError):
            return text


class BinaryParser(CountingParser, ParserXDR):  # type: ignore[misc]
    """For R's usual format."""


class TextParser(CountingParser, ParserASCII):  # type: ignore[misc]
    """For what R saved with `ascii = TRUE`."""

    def read_int(self) -> int:
        return int(self._readline())

    def _readline(self) -> str:
        line = self.file.readline(limits.LINE_BYTES)
        if not line.endswith(b"\n"):
            raise EOFError
        return str(line.rstrip(b"\r\n"), "ascii")
