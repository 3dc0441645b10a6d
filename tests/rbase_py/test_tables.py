"""Delimited text gives the same rows and line numbers however it was saved."""

import numpy as np
import pyarrow as pa
import pytest

import omiclass
from rbase_py.plumbing import limits
from rbase_py.plumbing.files import opened
from rbase_py.plumbing.tables.find import find_table
from rbase_py.plumbing.tables.numbers import GAPS, as_numbers
from rbase_py.plumbing.tables.parse import parse
from rbase_py.plumbing.tables.text import Text


def batches(text, texts=(0,), numbers=(1,)):
    table = find_table(Text.holding("file", text.encode()), lambda rows: rows[0][0] == "id")
    return parse(table, texts, numbers)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_irregular_rows_keep_their_line_numbers(end):
    text = 'Title\n\nid,x\n"a\n""b"",\nc",1\n\né,2,\n3" end,3\nlast,4'
    ((names, numbers, lines),) = batches(text.replace("\n", end))
    assert names[0].to_pylist() == ['a "b", c', "é", '3" end', "last"]
    assert numbers.ravel().tolist() == [1, 2, 3, 4]
    assert lines.tolist() == [4, 8, 9, 10]


def test_a_long_text_is_never_cut_inside_a_quoted_cell():
    cell = '"' + ("word" * 250 + "\n") * 9 + '"'
    parts = list(batches("id,x\n" + "".join(f"{cell},{i}\n" for i in range(1000))))
    assert np.concatenate([part.numbers for part in parts]).ravel().tolist() == list(range(1000))
    assert np.concatenate([part.lines for part in parts]).tolist() == list(range(2, 10_002, 10))


def test_two_stray_quotes_swallow_no_row():
    with pytest.raises(ValueError, match="quote in line 202"):
        list(batches("id,note,x\n" + "a,b,1\n" * 200 + 'c,"d,2\ne,"f,3\n', numbers=[2]))


@pytest.mark.parametrize(
    "cell", [*sorted(GAPS), "+1", "1.", ".5", " 1 ", "-Inf", "infinity", "1E-400", "0.1", "+nan"]
)
def test_a_cell_reads_the_same_as_a_number_and_as_text(cell):
    ((_, numbers, _),) = batches(f"id,x\na,1\nb,{cell}\n")
    values, odd = as_numbers(pa.array(["1", cell]), ".", sure=False)
    if isinstance(numbers, pa.Array):
        numbers, _ = as_numbers(numbers, ".", sure=False)
    np.testing.assert_array_equal(numbers.ravel(), values)
    assert not odd.any()


@pytest.mark.parametrize("cell", ["1_000", "#DIV/0!", "TRUE", "0x10", "1,5", "1,234", "10²"])
def test_no_number(cell):
    ((_, cells, _),) = batches(f"id\tx\na\t1\nb\t{cell}\n")
    assert as_numbers(cells, ".", sure=False)[1].tolist() == [False, True]


def test_a_long_text_of_accents_is_utf_8_wherever_its_start_is_cut(tmp_path):
    text = "x" + ("é" * 1000 + "a\n") * 4500
    (tmp_path / "file").write_bytes(text.encode())
    with opened(tmp_path / "file") as source:
        assert Text.of(source).read() == text


def test_a_named_encoding(tmp_path):
    (tmp_path / "file").write_bytes("gene,Łódź\n".encode("cp1250"))
    with opened(tmp_path / "file") as source:
        assert Text.of(source, "cp1250").read() == "gene,Łódź\n"
        for wrong in ("utf-8", "zlib", "none"):
            with pytest.raises(ValueError, match=f"cannot be read as {wrong}.*--encoding"):
                Text.of(source, wrong).read()


def test_a_line_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 50)
    with pytest.raises(ValueError, match="limit of 50 characters in a line"):
        batches("id,x\n" + "a" * 100)


def test_too_many_cells_are_refused_before_they_are_held(monkeypatch):
    monkeypatch.setattr(limits, "UNMEASURED_BYTES", 2000)
    monkeypatch.setattr(limits, "CELLS", 5000)
    with pytest.raises(ValueError, match="limit of 5,000 cells"):
        next(batches("id,x\n" + f"{'a' * 1000},1\n" * 6000))


def test_several_threads_keep_the_rows_and_their_line_numbers(monkeypatch):
    monkeypatch.setattr(pa, "cpu_count", lambda: 4)
    parts = list(batches("id,x\n" + "".join(f"name{i},{i}\n" for i in range(200_000))))
    values = np.concatenate([part.numbers[:, 0] for part in parts])
    np.testing.assert_array_equal(values, range(200_000))
    np.testing.assert_array_equal(np.concatenate([part.lines for part in parts]), values + 2)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_an_accent_may_come_late_in_a_large_file(encoding, tmp_path):
    rows = "".join(f"{'g' * 1000}{number},1,2\n" for number in range(9000))
    (tmp_path / "m.csv").write_text(f"gene,a,b\n{rows}protéine,3,4\n", encoding)
    assert omiclass.read_matrix(tmp_path / "m.csv").index[-1] == "protéine"
