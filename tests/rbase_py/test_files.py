import bz2
import gzip
import lzma
import tracemalloc

import pytest

from rbase_py.plumbing.files import MEGABYTE, opened, read_bytes, whole_file
from rbase_py.plumbing.tables.text import Text

TEXT = "sample,class\nMüller,Contrôle\nSøren,5 µg\n"


def read_text(path, encoding=None):
    with opened(path) as source:
        return Text.of(source, encoding).read()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, pack):
    (tmp_path / "file").write_bytes(pack(TEXT.replace("\n", "\r\n").encode(encoding)))
    assert read_text(tmp_path / "file") == read_text(tmp_path / "file", encoding) == TEXT


@pytest.mark.parametrize(
    "text", ["g,a\nx,\u22123.25\ny,\u22121.5\n", "\u00b5\u00b0\u00b1\u00ab,\u03b2\u2192\n"]
)
def test_odd_symbols_do_not_make_utf_8_pass_for_another_encoding(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode())
    assert read_text(tmp_path / "file") == text


def test_a_cut_off_or_oversized_archive_is_refused(tmp_path):
    packed = gzip.compress(bytes(3 * MEGABYTE))
    (tmp_path / "big").write_bytes(packed)
    (tmp_path / "cut").write_bytes(packed[:-20])
    with pytest.raises(ValueError, match="big holds more than the limit of 2 MiB"):
        read_bytes(tmp_path / "big", 2 * MEGABYTE)
    with pytest.raises(ValueError, match="cut is cut off"):
        read_bytes(tmp_path / "cut")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_large_file_is_measured_before_it_is_held(tmp_path, monkeypatch, pack):
    monkeypatch.setattr("rbase_py.plumbing.limits.UNMEASURED_BYTES", MEGABYTE)
    content = bytes(range(256)) * (20 * MEGABYTE // 256)
    (tmp_path / "big").write_bytes(pack(content))
    assert read_bytes(tmp_path / "big", len(content)) == content
    tracemalloc.start()
    with pytest.raises(ValueError, match="more than the limit"):
        read_bytes(tmp_path / "big", len(content) - 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content) / 2


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    def write(text, fail):
        with whole_file(tmp_path / "out") as draft:
            assert draft.parent == tmp_path
            draft.write_text(text)
            if fail:
                raise KeyboardInterrupt

    write("first", fail=False)
    with pytest.raises(KeyboardInterrupt):
        write("second", fail=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "first"}
