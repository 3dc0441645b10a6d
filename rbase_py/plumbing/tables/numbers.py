"""What counts as a number, and what as a gap."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few

GAPS = frozenset(
    spelling
    for gap in ("", "NA", "NaN", "-NaN", "Null", "None", "N/A", "<NA>", "#N/A", "#N/A N/A", "#NA")
    for spelling in (gap, gap.lower(), gap.upper())
) | {"1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
"""What `pandas.read_csv` takes for a gap, in small and capital letters too."""
NUMERAL = re.compile(
    r"[-+\u2212(<>~]?(?:[\s.,']*+\d[\d\s.,'\u2019\uff0e]*+(?:[eE][-+]?\d+)?[-)%*]?|(?i:inf(?:inity)?|undetermined))"
)
"""A number in any spelling, even one that is not read, such as (12), <0.01 or Undetermined."""
_SPACER = "[ '\u2019\xa0\u2009\u202f]"


def is_word(cell: str) -> bool:
    """Whether a cell is nothing like a number or a gap."""
    return cell not in GAPS and not NUMERAL.fullmatch(cell)


def decimal_mark(cells: Iterable[str], separator: str, path: FilePath, advice: str = "") -> str:
    """Tell a decimal comma from a decimal point by some cells, or say that they cannot."""
    numerals = [cell for cell in cells if NUMERAL.fullmatch(cell)]
    points, commas = ([c for c in numerals if c.rfind(a) > c.rfind(b)] for a, b in (".,", ",."))
    if not points and not commas:
        return "," if separator == ";" else "."
    # 1,234 may have its thousands set apart, so it only counts where nothing else does.
    sure = [
        sum(not re.fullmatch(r"-?[1-9]\d{0,2}([.,]\d{3})+", cell) for cell in marked)
        for marked in (points, commas)
    ]
    is_comma = (sure[1], len(commas)) > (sure[0], len(points))
    mark, marked = (",", commas) if is_comma else (".", points)
    whole = sum(cell.isdigit() and cell != "0" for cell in numerals)
    if (mark == ",") == (separator == ";"):  # The mark that goes with this separator.
        doubt = separator != "," and min(whole, len(marked)) >= 5
    else:
        doubt = whole > 0 or mark == ","
    if doubt and not any(sure):
        raise ValueError(
            f"{path} has numbers such as {a_few(marked, 3)}, where {mark!r} may mark decimals or "
            f"thousands. Save it with decimal points and no thousands separators{advice}."
        )
    return mark


def as_numbers(cells: pa.Array, decimal: str, sure: bool) -> tuple[Floats, Bools]:
    """Read text as numbers, and mark the cells that are neither a number nor a gap.

    Thousands may be set apart, as in 1,234.5 or 1 234. A mere 1,234 counts only if the decimal
    mark is `sure`.
    """
    other = "," if decimal == "." else "."
    fraction = rf"([{decimal}]\d+)?" if sure else rf"([{decimal}]\d+)"
    grouped = rf"[1-9]\d{{0,2}}(([{other}]\d{{3}})+{fraction}|({_SPACER}\d{{3}})+([{decimal}]\d+)?)"
    plain = rf"(\d+[{decimal}]?\d*|[{decimal}]\d+)(e[-+]?\d+)?|inf|infinity|nan"
    cells = pc.utf8_trim_whitespace(cells)
    if pc.any(wide := pc.match_substring_regex(cells, "[\uff10-\uff19]")).as_py():  # CJK digits.
        cells = pc.if_else(wide, pc.utf8_normalize(cells, "NFKC"), cells)
    is_number = pc.match_substring_regex(cells, f"(?i)^[-+\u2212]?({plain}|{grouped})$")
    is_gap = pc.is_in(cells, pa.array(GAPS))
    text = pc.if_else(is_number, cells, "nan")
    text = pc.replace_substring_regex(text, f"[{other}]|{_SPACER}", "")
    text = pc.replace_substring(pc.replace_substring(text, "\u2212", "-"), ",", ".")
    values = text.cast(pa.float64()).to_numpy()
    return values, ~pc.or_(is_number, is_gap).to_numpy(zero_copy_only=False)
