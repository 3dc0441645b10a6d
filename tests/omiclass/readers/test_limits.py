"""Input past a limit is refused. The limits are lowered here, to keep the files small."""

import bz2
import gzip
import lzma
import zipfile

import pytest

from omiclass import load_model, read_labels, read_matrix, read_r
from rbase_py.plumbing import limits
from tests.omiclass.readers.test_workbook import rewrite

TEXT = "gene,a,b\n" + "".join(f"g{i},1,2\n" for i in range(10))


@pytest.mark.parametrize("reader", [read_matrix, read_labels])
@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_a_small_file_that_unpacks_hugely(file, monkeypatch, reader, packer):
    monkeypatch.setattr(limits, "BYTES", 1 << 20)
    with pytest.raises(ValueError, match="more than the limit"):
        reader(file(packer.compress(bytes(1 << 21))))


@pytest.mark.parametrize(
    ("limit", "size", "what"),
    [
        ("LINES", 11, "lines"),
        ("COLUMNS", 3, "columns"),
        ("CELLS", 20, "cells"),
    ],
)
def test_text_at_and_past_a_limit(file, monkeypatch, limit, size, what):
    monkeypatch.setattr(limits, limit, size)
    assert read_matrix(file(TEXT)).shape == (10, 2)
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(ValueError, match=f"limit of {size - 1} {what}"):
        read_matrix(file(TEXT))


def test_sample_sheet(file, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLE_SHEET_CELLS", 29)
    with pytest.raises(ValueError, match="limit of 29 cells"):
        read_labels(file(TEXT), "a")


@pytest.mark.parametrize(
    ("limit", "size", "what"),
    [("WORKBOOK_BYTES", 20_000, "bytes when unpacked"), ("WORKBOOK_CELLS", 5, "cells")],
)
def test_workbook(workbook, monkeypatch, limit, size, what):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(ValueError, match=f"limit of {size:,} {what}"):
        read_matrix(workbook(data=[["gene", "a" * 30_000], ["g", 1], ["h", 2]]))


def test_r_sequence_that_is_stored_by_its_ends(saved):
    with pytest.raises(ValueError, match=r"limit of .* items"):
        read_r(saved / "long_sequence.rds")


def test_r_items(saved, monkeypatch):
    monkeypatch.setattr(limits, "R_ITEMS", 40)
    with pytest.raises(ValueError, match="limit of 40 items"):
        read_r(saved / "new.rds")


@pytest.mark.parametrize(("limit", "item"), [("MODEL_ITEMS", "[],"), ("MODEL_NUMBERS", "0,")])
def test_a_model_is_counted_before_it_is_parsed(file, monkeypatch, limit, item):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(ValueError, match="limit of 100 "):
        load_model(file('{"format": "omiclass model", "x": [' + item * 101))


def test_a_string_that_is_stored_once_counts_at_each_use(file, workbook, monkeypatch):
    rows = [["sample", "class"], *([f"s{i}", 0] for i in range(20))]
    book = rewrite(workbook(data=rows), b't="n"', b't="s"')
    with zipfile.ZipFile(book, "a") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 1000}</t></si></sst>")
    parquet = file(read_labels(book).to_frame().to_parquet())
    assert read_labels(parquet).tolist() == ["x" * 1000] * 20
    monkeypatch.setattr(limits, "REPEATED_TEXT", 10_000)
    for path in (book, parquet):
        with pytest.raises(ValueError, match="limit of 10,000 bytes of text"):
            read_labels(path)
