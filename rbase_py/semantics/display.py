"""Results as text and as HTML. Small fields are shown whole, and large ones by their size."""

import reprlib
import textwrap
from collections.abc import Mapping
from html import escape
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

_MOST_ROWS, _MOST_COLUMNS = 12, 8
_MOST_ITEMS = 3
_TABLE: dict[str, Any] = {"float_format": "{:.6g}".format}


def as_text(record: Mapping[str, Any]) -> str:
    """One line a field, or a few for a small table."""
    lines = []
    for name, value in record.items():
        if isinstance(value, pd.Series | pd.DataFrame) and _is_small(value):
            lines += [f"{name}:", textwrap.indent(value.to_string(**_TABLE), "    ")]
        else:
            lines += [f"{name}: {_outline(value)}"]
    fields = textwrap.indent("\n".join(lines), "    ")
    return f"{type(record).__name__}(\n{fields}\n)"


def as_html(record: Mapping[str, Any]) -> str:
    """For notebooks. Large fields unfold on a click, and every name and label is escaped."""
    # Without these classes, a notebook would typeset what stands between two dollar signs.
    title = f"<b>{type(record).__name__}</b>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{title}{_html(record)}</div>'


def _html(value: Any) -> str:
    if isinstance(value, Mapping):
        return "".join(_html_field(*field) for field in islice(value.items(), 2 * _MOST_ROWS))
    if isinstance(value, list):
        return _html({f"[{i}]": item for i, item in enumerate(value[:_MOST_ITEMS])})
    if isinstance(value, pd.Series) and _is_small(value) and len(value) <= _MOST_COLUMNS:
        return value.to_frame().T.to_html(index=False, **_TABLE)
    return pd.DataFrame(value).to_html(
        max_rows=_MOST_ROWS, max_cols=_MOST_COLUMNS, header=value.ndim > 1, **_TABLE
    )


def _html_field(name: Any, value: Any) -> str:
    title = f"<b>{escape(str(name))}</b>: {escape(_outline(value))}"
    is_table = isinstance(value, pd.Series | pd.DataFrame)
    is_large = isinstance(value, np.ndarray) and value.ndim in (1, 2) and not _fits_a_line(value)
    if not (is_table or is_large or (isinstance(value, Mapping | list) and value)):
        return f'<div style="margin-left: 2em">{title}</div>'
    state = " open" if is_table and _is_small(value) else ""
    summary = f'<summary style="display: list-item">{title}</summary>'
    return f'<details{state} style="margin-left: 1em">{summary}{_html(value)}</details>'


def _is_small(table: pd.Series | pd.DataFrame) -> bool:
    return 0 < len(table) <= _MOST_ROWS and table.size <= len(table) * _MOST_COLUMNS


def _fits_a_line(value: Any) -> bool:
    return isinstance(value, np.ndarray | pd.Index) and value.ndim == 1 and len(value) <= 6


def _outline(value: Any) -> str:
    if _fits_a_line(value):
        return f"[{', '.join(map(_outline, value.tolist()))}]"
    if getattr(value, "shape", ()):
        return f"{type(value).__name__} {' x '.join(map(str, value.shape))}"
    if isinstance(value, Mapping):
        names = [*map(str, islice(value, 2 * _MOST_ROWS)), "..."][: len(value)]
        return "{" + ", ".join(names) + "}"
    if isinstance(value, list):
        return f"list of {len(value)}"
    if isinstance(value, float):
        return f"{value:.6g}"
    return reprlib.repr(value.item() if isinstance(value, np.generic) else value)
