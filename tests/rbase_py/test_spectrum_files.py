"""One spectrum file, in the forms in which people save it."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbase_py.plumbing.spectra.text import SIZE_LIMIT, read_points

MZ = [998.125, 999.5, 1000.25, 1001.0, 1002.75, 1003.5]
INTENSITY = [12.5, 1340.0, 7.25, -0.5, 25000.125, 3.0]


def table(line, numbered_from=1):
    pairs = enumerate(zip(MZ, INTENSITY, strict=True), numbered_from)
    return "".join(line.format(mz=mz, y=y, i=i) + "\n" for i, (mz, y) in pairs)


CLEAN = table("{mz},{y}")
FORMS = {
    "clean": CLEAN,
    "header": "M/Z,Intensity\n" + CLEAN,
    "header in other words": "Masse,Signal\n" + CLEAN,
    "titles and units": "Serum 7\nPoints,6\n\nmass,intensity\nDa,a.u.\n" + CLEAN,
    "a number as the title": "01005\n" + CLEAN,
    "a title that speaks of mass": "Device;Mass spec;;\n" + table("{mz};{y};9;9"),
    "blank before the comma": table("{mz} ,{y}"),
    "comments": "# run 1,2\n" + table("{mz},{y} # ok"),
    "tabs": table("{mz}\t{y}"),
    "aligned with blanks": "Mass (Da)  Peak height\n" + table("{mz:10}  {y:10}"),
    "tabs and blanks mixed": table("{mz}\t{y}").replace("\t", " ", 2),
    "blank after the comma": table("{mz}, {y}"),
    "semicolons": table("{mz};{y}"),
    "decimal commas": "m/z;Intensität\n" + table("{mz};{y}").replace(".", ","),
    "decimal commas and tabs": table("{mz}\t{y}").replace(".", ","),
    "decimal commas and blanks": table("{mz} {y}").replace(".", ","),
    "quoted decimal commas": table('"{mz}"|"{y}"').replace(".", ",").replace("|", ","),
    "thousands": table('"{mz:,}","{y:,}"'),
    "German thousands": table("{mz:,};{y:,}").translate(str.maketrans(".,", ",.")),
    "French thousands": table("{mz:,};{y:,}").translate(str.maketrans(".,", ",\u202f")),
    "exponents": table("{mz:.8E},{y:.8e}"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "empty rows": table("{mz},{y}\n,"),
    "trailing separators": "mz,intensity\n" + table("{mz},{y},"),
    "a footer": CLEAN + "End of file\n\x1a",
    "write.csv": '"","mass","intensity"\n' + table('"{i}",{mz},{y}'),
    "write.csv without names": '"","V1","V2"\n' + table('"{i}",{mz},{y}'),
    "write.table": '"mass" "intensity"\n' + table('"{i}" {mz} {y}'),
    "to_csv": ",0,1\n" + table("{i},{mz},{y}", numbered_from=0),
    "named columns among others": "peak\tm/z\ttime\tIntens.\n" + table("P{i}\t{mz}\t9\t{y}"),
    "intensity before m/z": "intensity,mz\n" + table("{y},{mz}"),
    "a note after some peaks": table("{mz}\t{y}").replace("7.25", "7.25\tweak"),
    "a report with height before mass": "height,area,mass\n" + table("{y},9,{mz}"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": ("m/z\tµV\r\n" + table("{mz}\t{y}\r")).encode("utf-16"),
    "Windows-1252": ("m/z;Intensität\n" + table("{mz};{y}")).encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
}
FAULTS = {
    "is empty": " \n",
    "no line with two numbers": "mz,intensity\n",
    "intensities first": table("{y},{mz}"),
    "m/z values second": "".join(f"{i * i % 7},{900 - i}\n" for i in range(30)),
    "1 cells in line 7": CLEAN + "1004",
    "'high' in line 2": CLEAN.replace("1340.0", "high"),
    "'about 998.125' in line 1": "about " + CLEAN,
    "'inf' in line 3": CLEAN.replace("7.25", "inf"),
    "'mz' in line 7": CLEAN + "mz,intensity\n" + CLEAN,
    "3 cells in line 2": table("{mz},{y:,}"),
    "3 cells in line 3": "\nmz,intensity\n" + table("{mz},{i}").replace(".", ","),
    "commas both in and between": "".join(f"100,{i},7,{i}\n" for i in range(6)),
    "one line per point": "\n".join([",".join(map(str, range(100, 200)))] * 2),
    "row numbers": table("{i},{mz},{y}"),
    "decimals or thousands": "1,000\t5\n2,000\t7\n",
    "same decimal mark": "1000.5;3\n1001,5;4\n",
    "no line with both": table("{mz},NA"),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(content):
        path = tmp_path / "p07.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found = read_points(str(path))
        return found.mz, found.intensity, found.left_out

    return write_and_read


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_file(read, form):
    mz, intensity, left_out = read(FORMS[form])
    assert (mz.tolist(), intensity.tolist(), left_out) == (MZ, INTENSITY, 0)


@pytest.mark.parametrize("cause", FAULTS)
def test_ppc_26_a_fault_names_the_file_and_the_cause(read, cause):
    with pytest.raises(ValueError, match=f"p07.csv .*{cause}"):
        read(FAULTS[cause])


@pytest.mark.parametrize("gap", ["", "NA", "nan", "#N/A"])
def test_lines_with_a_gap_are_counted_even_at_the_top(read, gap):
    mz, intensity, left_out = read(f"{gap},9\n1,{gap}\n2,5\n-3,6\n")
    assert (mz.tolist(), left_out) == ([1, 2, -3], 2)
    np.testing.assert_array_equal(intensity, [np.nan, 5, 6])


def test_a_header_vouches_for_peaks_sorted_by_height(read):
    assert read("mz,intensity\n" + table("{y},{mz}"))[0].tolist() == INTENSITY


def test_peaks_from_the_highest_down_are_not_taken_for_swapped(read):
    rng = np.random.default_rng(0)
    mz, heights = rng.uniform(900, 9000, 300), np.sort(rng.exponential(size=300))[::-1]
    assert read("".join(map("{} {}\n".format, mz, heights)))[0].tolist() == mz.tolist()


def test_a_file_past_the_limit_is_refused(read):
    with pytest.raises(ValueError, match=r"p07.csv holds more than the limit of 64 MiB"):
        read(gzip.compress(b"1,1\n" * (SIZE_LIMIT // 64)) * 17)


@given(text=st.text('019.,;\t "#e-\n\rmz', max_size=40))
def test_any_text_gives_numbers_or_an_error_with_the_name(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    try:
        outcome = bool(np.isfinite(read_points(str(path)).mz).all())
    except ValueError as error:
        outcome = "any.csv" in str(error)
    assert outcome
