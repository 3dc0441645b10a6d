"""The result does not depend on where the text is cut into blocks, or on how a block is read."""

import numpy as np
import pyarrow as pa
import pytest

from rbase_py.plumbing import limits
from rbase_py.plumbing.files import Source, opened
from rbase_py.plumbing.tables import parse as parsing
from rbase_py.plumbing.tables.find import find_table
from rbase_py.plumbing.tables.numbers import GAPS, as_numbers
from rbase_py.plumbing.tables.text import Text


def table_of(content, size=1 << 20):
    pieces = [content[at : at + size] for at in range(0, len(content), size)]
    return find_table(Text("file", lambda: pieces), lambda rows: rows[0][0] == "id")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [1, 2, 3, 7, 1000])
def test_pieces_of_any_size(monkeypatch, end, size):
    monkeypatch.setattr(parsing, "_BLOCK_BYTES_PER_COLUMN", 0)
    text = 'Title\n\nid,x\n"a\n""b"",\nc",1\n\né,2,\n3" end,3\nlast,4'
    parts = list(parsing.parse(table_of(text.replace("\n", end).encode(), size), [0], [1]))
    assert pa.concat_tables(part.columns for part in parts).to_pydict() == {
        "0": ['a "b", c', "é", '3" end', "last"],
        "1": [1, 2, 3, 4],
    }
    assert np.concatenate([part.lines for part in parts]).tolist() == [4, 8, 9, 10]


def test_two_stray_quotes_swallow_no_row():
    content = b"id,note,x\n" + b"a,b,1\n" * 200 + b'c,"d,2\ne,"f,3\n'
    with pytest.raises(ValueError, match="quote in line 202"):
        list(parsing.parse(table_of(content), [0], [2]))


@pytest.mark.parametrize(
    "cell", [*sorted(GAPS), "+1", "1.", ".5", " 1 ", "-Inf", "infinity", "1E-400", "0.1", "+nan"]
)
def test_a_cell_reads_the_same_as_a_number_and_as_text(cell):
    ((columns, _),) = parsing.parse(table_of(f"id,x\na,1\nb,{cell}\n".encode()), [], [1])
    values, odd = as_numbers(pa.array(["1", cell]), ".", sure=False)
    np.testing.assert_array_equal(columns.column(0).to_numpy(), values)
    assert not odd.any()


@pytest.mark.parametrize("cell", ["1_000", "#DIV/0!", "TRUE", "0x10", "1,5", "1,234", "10²"])
def test_no_number(cell):
    ((columns, _),) = parsing.parse(table_of(f"id\tx\na\t1\nb\t{cell}\n".encode()), [], [1])
    assert as_numbers(columns.column(0).chunk(0), ".", sure=False)[1].tolist() == [False, True]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("size", [4, 6, 8, 10])
def test_the_first_accent_may_come_late_and_be_cut_in_two(tmp_path, monkeypatch, encoding, size):
    monkeypatch.setattr(Source.chunks, "__defaults__", (size,))
    (tmp_path / "file").write_bytes("id,x\na,1\nbbéé,2\n".encode(encoding))
    with opened(tmp_path / "file") as source:
        assert [line.text for line in Text.of(source).top()] == ["id,x", "a,1", "bbéé,2"]


def test_text_that_makes_no_sense_as_windows_1252_needs_its_encoding(tmp_path):
    name, encoding = "Łódź", "cp1250"
    (tmp_path / "file").write_bytes(f"gene,{name}\na,1\n".encode(encoding))
    with opened(tmp_path / "file") as source:
        assert next(Text.of(source, encoding).top()).text == f"gene,{name}"
        with pytest.raises(ValueError, match="--encoding"):
            next(Text.of(source).top())


def test_a_line_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 50)
    with pytest.raises(ValueError, match="limit of 50 bytes in a line"):
        table_of(b"id,x\n" + b"a" * 100, 10)


def test_too_many_cells_are_refused_before_they_are_held(monkeypatch):
    monkeypatch.setattr(limits, "UNMEASURED_BYTES", 2000)
    monkeypatch.setattr(limits, "CELLS", 5000)
    monkeypatch.setattr(parsing, "_BLOCK_BYTES_PER_COLUMN", 0)
    parts = []
    with pytest.raises(ValueError, match="limit of 5,000 cells"):
        parts.extend(parsing.parse(table_of(b"id,x\n" + b"a,1\n" * 6000, 100), [0], [1]))
    assert sum(len(part.lines) for part in parts) <= 250


def test_several_threads_keep_the_rows_and_their_line_numbers(monkeypatch):
    monkeypatch.setattr(pa, "cpu_count", lambda: 4)
    content = b"id,x\n" + b"".join(b"name%d,%d\n" % (i, i) for i in range(200_000))
    parts = list(parsing.parse(table_of(content, len(content)), [0], [1]))
    values = np.concatenate([part.columns["1"].to_numpy() for part in parts])
    np.testing.assert_array_equal(values, range(200_000))
    np.testing.assert_array_equal(np.concatenate([part.lines for part in parts]), values + 2)
