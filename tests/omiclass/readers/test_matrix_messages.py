"""An ambiguous or broken table gives a message that names the cause and shows examples."""

import gzip

import pytest

from omiclass import read_matrix
from tests.omiclass.readers.test_matrix_forms import CSV, GCT, SERIES

LONG = "gene,a,b\n" + "".join(f"g{i},{i}.125,{i}.250\n" for i in range(9000))

CASES = {
    "repeated genes": (CSV + "HLA-A,1,2\n", r"1 genes \('HLA-A'\).*--collapse mean"),
    "repeats that differ by a gap": (CSV + "7157,NA,4\n", r"1 genes \('7157'\)"),
    "repeated samples": ("gene,a,b,a \ng,1,2,3\n", r"more than once \('a'\).*--transpose"),
    **{
        f"date {date}": (CSV + f"{date},1,2\n", rf"turned into dates \('{date}'\)")
        for date in ("1-Mar", "02-Sep", "Sep-02", "2021-03-01", "3/1/2021", "01.03.2021", "1. Mrz")
    },
    "date as a day number": ("gene,a\nTP53,1\nMYC,2\n44256,3\n", r"dates \('44256'\)"),
    "GCT with too few genes": (GCT.replace("3\t2", "4\t2"), "states 4 genes in line 2, but has 3"),
    "GCT with too many genes": (GCT.replace("3\t2", "2\t2"), "states 2 genes in line 2, but has 3"),
    "GCT with other samples": (GCT.replace("3\t2", "3\t5"), "states 5 samples .* but has 2"),
    "GCT with no size": (GCT.replace("3\t2\n", ""), "lacks a line with the numbers"),
    "series with no rows": (
        SERIES[: SERIES.index("7157")] + "!series_matrix_table_end\n",
        "no table of values.*supplementary",
    ),
    "series with no table": (SERIES[: SERIES.index("!series")], "no table of values"),
    "series cut off": (SERIES[: SERIES.index('"HLA')], "cut off.*series_matrix_table_end"),
    "gzip cut off": (gzip.compress(LONG.encode())[:-200], "cut off"),
    "cut in a row": (LONG[:-12], r"2 cells in line 9001 \('g8999,8999.1'\).*cut off"),
    "cut in a quote": (CSV + '"MY', "quote in line 5 that is never closed"),
    "a short row and a long one": (
        LONG.replace("g8000,8000.125,", "g8000,").replace("g8001,", "g8001,1,"),
        "2 cells in line 8002",
    ),
    "a long row": (CSV + "a,b,1,2\n", "4 cells in line 5.*has 3 columns.*quotes"),
    "line numbers with Windows line ends": (
        (CSV + "\nMYC,1\n").replace("\n", "\r\n"),
        "2 cells in line 6",
    ),
    "text": (LONG.replace("8000.250", "high"), "among the numbers: 'high' in line 8002 under 'b'"),
    "as much text as numbers": ("gene,a,b\ng,1,2\nh,3,n.d.\n", "'n.d.' in line 3"),
    "a spreadsheet's error": (CSV.replace("1.5", "#DIV/0!"), "'#DIV/0!' in line 2"),
    "TRUE": (CSV.replace("1.5", "TRUE"), "'TRUE' in line 2"),
    "only TRUE": ("gene,a\ng,TRUE\n", "no column of measurements"),
    "an underscore": (CSV.replace("1.5", "1_5"), "'1_5' in line 2"),
    "a column with thousands": ("gene\ta\tb\ng\t1.5\t1,204\nh\t2.5\t3.25\n", "'1,204'"),
    "both decimal marks": ("gene;a;b\ng;1,5;2,5\nh;1.5;3\n", "'1.5' in line 3"),
    "comma of doubt": ("gene\ta\ng\t1,234\nh\t987\n", "'1,234'.*decimals or thousands.*--decimal"),
    "point of doubt": ("gene;a\ng;1.234\nh;987\n", "'1.234'.*decimals or thousands"),
    "no header": ("g,1.5,2.5\nh,3.5,4.5\n", "no header: line 1"),
    "counts with no header": ("ENSG01\t12\nENSG02\t0\n", "no header: line 1"),
    "no names": ("a,b\n1.5,2.5\n3.5,4.5\n", "no gene names"),
    "header shifted left": ("a,b,\ng,1,2\nh,3,4\n", "numbers in column 3, but no name"),
    "only text": ("sample,group\ns1,a\ns2,b\n", "no column of measurements, only 'group'"),
    "one column": ("a\nb\nc\n", "only one column"),
    "only a header": ("gene,a,b\n", "no rows below a header"),
    "empty": ("\n\n", "is empty"),
    "NUL": (CSV.replace("1.5", "1\0005"), "NUL character"),
    "xls": (b"\xd0\xcf\x11\xe0" + bytes(20), "old or encrypted Excel"),
}


@pytest.mark.parametrize("case", CASES)
def test_message(file, case):
    content, message = CASES[case]
    with pytest.raises(ValueError, match=message):
        read_matrix(file(content))


def test_names_that_only_resemble_dates_are_kept(file):
    names = ["MARCH1", "SEPT2", "DEC1", "Oct-4", "44300"]
    assert read_matrix(file("gene,a\n" + ",1\n".join([*names, ""]))).index.tolist() == names
    assert read_matrix(file("gene,a\n44256,1\n")).index.tolist() == ["44256"]


def test_decimal_settles_the_doubt(file):
    assert read_matrix(file(CASES["comma of doubt"][0]), decimal=",").iat[0, 0] == 1.234
    assert read_matrix(file(CASES["point of doubt"][0]), decimal=".").iat[0, 0] == 1.234


def test_a_whole_last_number_needs_no_line_end(file):
    assert read_matrix(file(LONG.rstrip())).iat[-1, -1] == 8999.25


@pytest.mark.parametrize("option", ["collapse", "decimal", "sheet"])
def test_bad_option(file, option):
    with pytest.raises(ValueError, match=f"{option} is 'x'"):
        read_matrix(file(CSV), **{option: "x"})
