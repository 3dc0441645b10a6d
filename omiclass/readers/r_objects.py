"""Read what R saved: data, and models of the PRPS package."""

import csv
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from omiclass.readers import limits
from omiclass.readers.r_file import parse_r_file
from rbase_py.files import FilePath, read_bytes
from rbase_py.messages import a_few

# Classes whose whole content is in their values and names. An object's first class decides.
_CLASSES = {
    *("matrix", "array", "table", "xtabs", "list", "AsIs", "factor", "ordered", "Date", "POSIXct"),
    *("data.frame", "tbl_df", "spec_tbl_df", "data.table", "confusionMatrix"),
}
_UNREAD = {
    "CLO": "a function",
    "BUILTIN": "a function",
    "SPECIAL": "a function",
    "ENV": "an environment",
    "GLOBALENV": "an environment",
    "LANG": "a call or formula",
    "CPLX": "a vector of complex numbers",
}


def read_r(path: FilePath, name: str | None = None) -> Any:
    """Read an object from an .rds or .rda file. No R is needed, and none of its code is run.

    What cannot be read whole, such as a list that holds a function, is refused by name.

    Parameters
    ----------
    path : str or path
        A file from R's `saveRDS` or `save`.
    name : str, optional
        Which object to read from an .rda file that holds several.

    Returns
    -------
    DataFrame, Series, dict or list
        A matrix or data frame is a DataFrame, and a vector or factor a Series. A list is a dict if
        it has names, and its single values are plain values. An LPS, PRPS or PS model is thus
        a dict with R's field names, which the testing functions of `lps_py` take.

    Examples
    --------
    >>> import rdata
    >>> rdata.write_rds("settings.rds", {"method": "ttest", "cut": 0.9})  # Stands in for R.
    >>> read_r("settings.rds")
    {'method': 'ttest', 'cut': 0.9}
    """
    return _read(read_bytes(path, limits.BYTES), path, name, "name")


def r_table(content: bytes, path: FilePath, sheet: str | None) -> pd.DataFrame:
    """The matrix, data frame or named vector in an R file, with R's row and column names."""
    table = _read(content, path, sheet, "sheet (--sheet, --labels-sheet or --test-sheet)")
    if isinstance(table, pd.Series) and not isinstance(table.index, pd.RangeIndex):
        return table.to_frame("x")
    if not isinstance(table, pd.DataFrame) or isinstance(table.columns, pd.RangeIndex):
        raise ValueError(
            f"{path} holds no matrix, data frame or vector with sample names. If it is a trained "
            "model, use omiclass.read_r and lps_py's testing functions in Python."
        )
    if isinstance(table.index, pd.RangeIndex):
        table.index += 1
    return table.rename_axis(index=None)


def r_table_text(table: pd.DataFrame) -> str:
    """The table much as R's write.csv would save it, to take the way of any text file."""
    return table.to_csv(
        quoting=csv.QUOTE_NONNUMERIC, float_format=lambda number: str(number).removesuffix(".0")
    )


def _read(content: bytes, path: FilePath, name: str | None, argument: str) -> Any:
    root, is_workspace, encoding = parse_r_file(content, path)
    converter = _Converter(path, encoding)
    if not is_workspace:
        if name is not None:
            raise ValueError(
                f"{path} holds one unnamed object, and none called {name!r}; leave out {argument}."
            )
        return converter.convert(root, "object")
    objects = dict(converter.pairs(root))
    if name is None and len(objects) == 1:
        (name,) = objects
    if name is None or name not in objects:
        problem = f"Give one as {argument}." if name is None else f"None is called {name!r}."
        raise ValueError(f"{path} holds {len(objects)} objects: {a_few(objects, 30)}. {problem}")
    return converter.convert(objects[name], name)


class _Converter:
    """Turns rdata's tree into pandas objects. `where` is R's way to reach the node, for errors."""

    def __init__(self, path: FilePath, encoding: str) -> None:
        self.path, self.encoding = path, encoding

    def refuse(self, where: str, what: str) -> ValueError:
        return ValueError(
            f"{self.path} cannot be read whole: {where} is {what}. In R, save the data as a "
            "matrix, a data frame, a vector or a list of those."
        )

    def pairs(self, node: Any) -> Iterator[tuple[str, Any]]:
        """The items of a linked list, which is how R stores attributes and workspaces."""
        while node is not None and node.info.type.name == "LIST":
            symbol = node.tag.referenced_object or node.tag
            yield self.string(symbol.value, "a name") or "", node.value[0]
            node = node.value[1]

    def string(self, node: Any, where: str) -> str | None:
        if node.value is None:
            return None
        is_latin_1, is_utf_8 = node.info.gp & 4, node.info.gp & 8
        encoding = "utf-8" if is_utf_8 else "latin-1" if is_latin_1 else self.encoding
        try:
            return node.value.decode(encoding)
        except (UnicodeError, LookupError):
            raise self.refuse(where, f"text that is not {encoding} (use enc2utf8)") from None

    def strings(self, node: Any, where: str) -> list[Any] | None:
        if node is None or node.value is None:
            return None
        return [self.string(each, where) for each in node.value]

    def index(self, node: Any, where: str, title: str | None = None) -> pd.Index | None:
        names = self.strings(node, where)
        return None if names is None else pd.Index(names, name=title or None)

    def convert(self, node: Any, where: str) -> Any:
        node = node.referenced_object or node
        kind, attributes = node.info.type.name, dict(self.pairs(node.attributes))
        classes = self.strings(attributes.get("class"), where) or []
        if classes and classes[0] not in _CLASSES:
            raise self.refuse(where, f"an object of class {classes[0]!r}")
        if kind == "NILVALUE":
            return None
        if kind == "VEC" and "dim" not in attributes:
            return self.items(node, attributes, "data.frame" in classes, where)
        if kind not in ("LGL", "INT", "REAL", "STR"):
            what = "a matrix of lists" if kind == "VEC" else f"of R's type {kind}"
            raise self.refuse(where, _UNREAD.get(kind, what))
        values = self.values(node, attributes, classes, where)
        if "dim" in attributes:
            return self.array(values, attributes, where)
        return pd.Series(values, self.index(attributes.get("names"), where))

    def values(self, node: Any, attributes: dict[str, Any], classes: Any, where: str) -> Any:
        values = node.value
        if node.info.type.name == "STR":
            return np.array(self.strings(node, where), dtype=object)
        if "factor" in classes:
            levels = self.strings(attributes["levels"], where) or []
            if None in levels or len(set(levels)) < len(levels):
                raise self.refuse(where, "a factor with a missing or repeated level")
            return pd.Categorical.from_codes(
                np.ma.filled(values, 0) - 1, levels, "ordered" in classes
            )
        if values.dtype.kind == "f":
            # R's NA is a signalling NaN, which would make numpy warn at each later step.
            values[np.isnan(values)] = np.nan
        elif np.ma.is_masked(values):
            values = values.astype(np.float64).filled(np.nan)
        else:
            values = np.asarray(values, dtype=bool if values.dtype == bool else np.int64)
        if "POSIXct" in classes:
            return pd.to_datetime(values, unit="s", utc=True)
        return pd.to_datetime(values, unit="D") if "Date" in classes else values

    def array(self, values: Any, attributes: dict[str, Any], where: str) -> Any:
        shape = attributes["dim"].value.tolist()
        if len(shape) > 2 or not isinstance(values, np.ndarray):
            content = f"{len(shape)} dimensions" if len(shape) > 2 else "factors or dates"
            raise self.refuse(where, f"an array of {content}")
        axes: Any = [None] * len(shape)
        if names := attributes.get("dimnames"):
            titles = self.strings(dict(self.pairs(names.attributes)).get("names"), where) or axes
            axes = [
                self.index(each, where, title)
                for each, title in zip(names.value, titles, strict=True)
            ]
        if len(shape) == 1:
            return pd.Series(values, axes[0])
        return pd.DataFrame(values.reshape(shape, order="F"), *axes, copy=False)

    def items(self, node: Any, attributes: dict[str, Any], is_frame: bool, where: str) -> Any:
        names = self.strings(attributes.get("names"), where) or [""] * len(node.value)
        places = [
            f"{where}${name}" if name else f"{where}[[{at}]]" for at, name in enumerate(names, 1)
        ]
        items = [self.convert(item, place) for item, place in zip(node.value, places, strict=True)]
        if is_frame:
            for item, place in zip(items, places, strict=True):
                if not isinstance(item, pd.Series):
                    raise self.refuse(place, "a column that holds a matrix or a list")
            columns = {at: item.set_axis(range(len(item))) for at, item in enumerate(items)}
            rows = self.row_names(attributes["row.names"], where)
            frame = pd.DataFrame(columns, index=range(len(rows)))
            return frame.set_axis(rows).set_axis(names, axis=1)
        items = [_single(item) for item in items]
        if not any(names):
            return items
        if not all(names) or len(set(names)) < len(names):
            raise self.refuse(where, "a list in which some names are missing or repeated")
        return dict(zip(names, items, strict=True))

    def row_names(self, node: Any, where: str) -> pd.Index:
        if node.info.type.name == "STR":
            return pd.Index(self.strings(node, where))
        numbers = node.value
        if np.ma.is_masked(numbers):
            # NA, n stands for the names 1 to n. A negative n says that nobody gave them.
            if numbers[1] <= 0:
                return pd.RangeIndex(-int(numbers[1]))
            numbers = range(1, numbers[1] + 1)
        limits.check(len(numbers), limits.R_ITEMS, "row names", self.path)
        return pd.Index([str(number) for number in numbers])


def _single(item: Any) -> Any:
    """R has no single values, only vectors of one. In a list, such a vector is meant as one."""
    plain = isinstance(item, pd.Series) and isinstance(item.index, pd.RangeIndex)
    return item.tolist()[0] if plain and len(item) == 1 else item
