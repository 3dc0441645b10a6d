"""`read_spectra` and `read_labelled_spectra`. MALDIquantForeign's answers are stored cases."""

import gzip
import socket
import zlib
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omiclass import AutoClassifier, PPCClassifier, read_spectra
from omiclass.readers.spectra.labelled import read_labelled_spectra
from scripts.benchmark.workloads.spectra import planted_spectra
from tests.omiclass.readers.spectra.writers import WRITERS, mgf, mzml, mzxml, write, write_bruker

pytest.importorskip("pyteomics")
MZ = np.linspace(1000, 1099, 100)
HEIGHTS = np.random.default_rng(0).random(100).round(4)


@pytest.fixture(autouse=True)
def _offline_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("The network was used."))


def test_every_format_gives_the_same_spectrum():
    for suffix in WRITERS:
        write(f"d/{suffix[1:]}{suffix}", MZ, HEIGHTS)
    Path("d/packed.MZML.GZ").write_bytes(gzip.compress(Path("d/mzML.mzML").read_bytes()))
    table = read_spectra("d")
    assert table.index.tolist() == ["mgf", "mzML", "mzXML", "packed", "txt"]
    assert_array_equal(table.columns, MZ)
    assert_array_equal(table, [HEIGHTS] * 5)


def test_several_peak_lists_in_a_file_are_named_by_their_titles():
    lists = {"b": ([100.5, 130, 400], [1, 2, 3]), "a": ([130, 131, 300], [4, 5, 6])}
    Path("one.mgf").write_text(mgf(lists))
    table = read_spectra("one.mgf")
    assert table.index.tolist() == ["b", "a"]
    assert table.to_numpy().tolist() == [[1, 2, 0, 0, 3], [0, 4, 5, 6, 0]]


def test_short_lists_in_mgf_are_lists_however_they_are_spaced():
    Path("one.mgf").write_text(mgf({"a": ([1, 3, 5], [7, 7, 7]), "b": ([2], [4]), "c": ([], [])}))
    assert read_spectra("one.mgf").to_numpy().tolist() == [[7, 0, 7, 7], [0, 4, 0, 0], [0] * 4]


def test_a_file_that_says_it_is_centroided_is_not_interpolated():
    Path("a.mzML").write_text(mzml({"a": ([1, 3], [5, 5]), "b": ([2, 4], [7, 7])}, "centroid"))
    assert read_spectra("a.mzML").to_numpy().tolist() == [[5, 0, 5, 0], [0, 7, 0, 7]]


def test_runs_of_zeros_that_a_profile_left_out_are_put_back():
    first, second = np.r_[0:10, 90:100], np.r_[0:3, 45:55, 97:100]
    heights = np.isin(np.arange(100), [5, 50]) * 1.0
    Path("a.mzML").write_text(
        mzml({"a": (MZ[first], heights[first]), "b": (MZ[second], heights[second])})
    )
    assert read_spectra("a.mzML").idxmax(axis=1).round().tolist() == [1005, 1050]


def test_bruker_spots_are_named_after_their_samples():
    for sample, spot in product("pq", ["0_A1", "0_A2"]):
        write_bruker(f"d/{sample}/{spot}", [5, -1, 7])
    Path("d/p/sampleInfo.xml").write_text("<notes/>")
    table = read_spectra("d")
    assert table.index.tolist() == ["p/0_A1", "p/0_A2", "q/0_A1", "q/0_A2"]
    assert_allclose(table.columns, np.array([20, 20.002, 20.004]) ** 2)
    assert table.iloc[0].tolist() == [5, 0, 7]
    assert read_labelled_spectra_quietly("d", pd.Series({"p": "x", "q": "y"})).groups.nunique() == 2


def read_labelled_spectra_quietly(*args, **options):
    with pytest.warns(UserWarning, match="as replicates of"):
        return read_labelled_spectra(*args, **options)


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("share", [0, 0.01, 0.5])
def test_a_cut_off_or_empty_file_is_refused_by_name(suffix, share):
    for name in "abcd":
        write(f"d/{name}{suffix}", MZ, HEIGHTS)
    content = Path(f"d/b{suffix}").read_bytes()
    Path(f"d/b{suffix}").write_bytes(content[: int(share * len(content))])
    with pytest.raises(ValueError, match=f"d/b{suffix}"):
        read_spectra("d")


def test_a_fid_that_is_shorter_than_stated_gives_the_points_that_it_has():
    write_bruker("d/0_A1", [5, 6, 7], TD=9)
    with pytest.warns(UserWarning, match=r"d/0_A1/1/1SLin/fid holds only 3 of its 9 points"):
        assert read_spectra("d").to_numpy().tolist() == [[5, 6, 7]]


HPC = {"HPClUse": "yes", "HPClBLo": 1, "HPClBHi": 900, "HPCStr": "<V1.0VectorDouble 1 0,5 c2 0>"}


@pytest.mark.parametrize(
    ("settings", "first"),
    [
        ({"DELAY": "20000,0", "DW": "2,0", "ML2": "1000,0"}, 361),
        ({"Lift1": 5, "Lift2": 0}, 400),
        (HPC | {"HPClOrd": 1}, 399.5),
        (HPC | {"HPClOrd": 0}, 400),
    ],
)
def test_the_settings_of_acqu(settings, first):
    write_bruker("d/0_A1", [5, 6, 7], **settings)
    assert read_spectra("d").columns[0] == pytest.approx(first)


@pytest.mark.parametrize("settings", [{"Lift1": 5, "Lift2": 6}, {"TLift": "0,5"}, {"SPType": 2}])
def test_a_plate_without_any_readable_spot_is_refused(settings):
    write_bruker("d/0_A1", [5, 6, 7], **settings)
    with pytest.raises(ValueError, match=r"d/0_A1/1/1SLin is unreadable: .*LIFT"):
        read_spectra("d")


@pytest.mark.parametrize("classifier", [AutoClassifier, PPCClassifier])
def test_a_bad_spot_gets_no_call_and_does_not_stop_the_plate(classifier):
    X, y = planted_spectra(22, 1500, effect=1)
    for at, (name, row) in enumerate(X.iterrows()):
        write_bruker(f"known/{y[name]}/{name}" if at < 16 else f"new/{name}", 100 * row, DW=20)
    for spot in ("new/s16", f"known/{y['s0']}/s0"):
        Path(spot, "1/1SLin/fid").write_bytes(b"")
    Path("new/s17/1/1SLin/acqu").unlink()
    Path("new/s18/1/1SLin/fid").write_bytes(Path("new/s18/1/1SLin/fid").read_bytes()[:2000])
    with pytest.warns(UserWarning, match="s0|s1[678]"):  # noqa: PT031
        known = read_labelled_spectra("known")
        calls = classifier().fit(known.X, known.y).calls("new")
    assert calls["class"].tolist() == ["UNCLASS"] * 3 + y[19:].tolist()
    assert calls["note"]["s16"] == "unreadable: fid holds 0 of its 1500 points"
    assert calls["note"]["s17"] == "unreadable: it has no acqu"
    assert "m/z range holds only" in calls["note"]["s18"]


def test_a_raw_spectrum_without_its_zeros_gets_them_back():
    rng, mz = np.random.default_rng(0), np.linspace(30, 60, 3000) ** 2
    counts = rng.poisson(0.4, 3000) + np.isin(np.arange(3000), [0, 2999])
    Path("raw.mzXML").write_text(mzxml({"a": (mz[counts > 0], counts[counts > 0])}))
    table = read_spectra("raw.mzXML")
    assert_allclose(table.columns, mz, rtol=1e-5)
    assert_array_equal(table.iloc[0], counts)
    peaks = np.sort(rng.choice(mz[::7], 200, replace=False)) + rng.normal(0, 2, 200)
    Path("list.mzXML").write_text(mzxml({"a": (np.sort(peaks), np.ones(200))}))
    assert read_spectra("list.mzXML").shape == (1, 200)


def test_titles_stay_text():
    content = mzml({"a": (MZ, HEIGHTS), "b": (MZ, HEIGHTS)})
    for title in ("007", "1e3"):
        term = f'<cvParam cvRef="MS" accession="MS:1000796" name="spectrum title" value="{title}"/>'
        content = content.replace('="100"><cv', f'="100" >{term}<cv', 1)
    Path("a.mzML").write_text(content)
    assert read_spectra("a.mzML").index.tolist() == ["007", "1e3"]


def test_empty_scans_and_those_of_a_uv_detector_are_left_out():
    content = mzml({"uv": (MZ, HEIGHTS), "a": (MZ, HEIGHTS), "none": ([], []), "b": (MZ, HEIGHTS)})
    Path("a.mzML").write_text(content.replace("m/z array", "wavelength array", 1))
    with pytest.warns(UserWarning, match=r"Left out 2 scan\(s\) of a.mzML .*'uv', 'none'"):
        assert read_spectra("a.mzML").index.tolist() == ["a", "b"]


@pytest.mark.parametrize("method", ["positive integer", "short logged float"])
@pytest.mark.parametrize("terms", ["{}", "{} followed by zlib compression", "zlib compression|{}"])
def test_numpress(method, terms):
    numpress = pytest.importorskip("pynumpress")

    def pack(values, name, end=None):
        kind, data = "linear prediction", numpress.encode_linear(values, 1e5)
        if name == "intensity array":
            kind, data = method, numpress.encode_slof(values, 5e3)
            data = numpress.encode_pic(values) if method == "positive integer" else data
        data = zlib.compress(bytes(data)[:end]) if "zlib" in terms else bytes(data)[:end]
        return data, terms.format(f"MS-Numpress {kind} compression").split("|")

    Path("a.mzML").write_text(mzml({"a": (MZ, 1e4 * HEIGHTS)}, pack=pack))
    assert_allclose(read_spectra("a.mzML").iloc[0], 1e4 * HEIGHTS, rtol=1e-3)
    Path("a.mzML").write_text(mzml({"a": (MZ, HEIGHTS)}, pack=lambda *one: pack(*one, 13)))
    with pytest.raises(ValueError, match=r"a\.mzML is cut off or damaged"):
        read_spectra("a.mzML")


@pytest.mark.parametrize(("scans", "points"), [(1, 9_000_000), (40, 1_000_000)])
def test_arrays_that_unpack_past_the_limit_are_refused(scans, points):
    packed = zlib.compress(bytes(8 * points)), ["zlib compression"]
    zeros = np.zeros(points)
    content = mzml(dict.fromkeys(range(scans), (zeros, zeros)), pack=lambda *_: packed)
    Path("a.mzML").write_bytes(gzip.compress(content.encode()))
    with pytest.raises(ValueError, match=r"^a\.mzML .*more than the limit"):
        read_spectra("a.mzML")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_entity_is_expanded(encoding):
    content = mzml({"&name;": (MZ, HEIGHTS)})
    content = content.replace("\n", '<!DOCTYPE mzML [<!ENTITY name "expanded">]>')
    Path("a.mzML").write_text(content, encoding)
    with pytest.raises(ValueError, match=r"a\.mzML has a DOCTYPE"):
        read_spectra("a.mzML")


def test_a_short_spectrum_does_not_shorten_the_others():
    for name, end in zip("abcde", [80, 100, 100, 100, 100], strict=True):
        write(f"d/{name}.txt", MZ[:end], HEIGHTS[:end])
    with pytest.warns(UserWarning, match="d/a.txt covers m/z 1000 to 1079"):
        assert read_spectra("d").count(axis=1).tolist() == [80, 100, 100, 100, 100]


def test_a_peak_list_among_raw_spectra_is_refused():
    for name in "bcd":
        write(f"d/{name}.txt", MZ, HEIGHTS)
    write("d/a.txt", [1000, 1003, 1040, 1041, 1099], [1, 2, 3, 4, 5])
    with pytest.raises(ValueError, match=r"d/a\.txt has 5 m/z values, as peak lists do"):
        read_spectra("d")


def write_layout(layout):
    for c, i, j in product("AB", range(3), range(2)):
        write(f"d/{layout}.txt".format(c=c, i=i, j=j), MZ, HEIGHTS + j)


def sheet(key):
    places = product("AB", range(3), range(2))
    return key and pd.Series({key.format(c=c, i=i, j=j): c for c, i, j in places})


@pytest.mark.parametrize(
    ("layout", "key"),
    [
        ("{c}/sample{i}/rep{j}", None),
        ("{c}/{c}{i}/{j}", None),
        ("{c}{i}/{j}", "{c}{i}"),
        ("{c}/{c}{i}/{j}", "{c}{i}"),
        ("{c}/sample{i}/rep{j}", "{c}/sample{i}/rep{j}.txt"),
        ("{c}{i}/{c}{i}_{j}", "{c}{i}_{j}"),
        ("{c}/{c}{i}_rep{j}", None),
        ("{c}{i}_rep{j}", "{c}{i}_rep{j}"),
        ("{c}/strain{i}/{c}_spot{j}", None),
        ("{c}/patient{i}/visit{j}/rep1", None),
        ("{c}/{c}{i}/visit{j}/rep1", None),
    ],
)
def test_replicates_are_grouped(layout, key):
    write_layout(layout)
    X, y, groups, _ = read_labelled_spectra_quietly("d", sheet(key))
    assert X.shape == (12, 100)
    assert y.tolist() == list("AAAAAABBBBBB")
    assert groups.factorize()[0].tolist() == [i // 2 for i in range(12)]


@pytest.mark.parametrize(
    ("layout", "key"),
    [
        ("{c}/x{j}/{c}{i}", None),
        ("{c}/fraction{j}/p{i}", None),
        ("x{j}/{c}{i}", "{c}{i}"),
        ("{c}/x{j}/{c}{i}", "{c}{i}.txt"),
    ],
)
def test_batches_are_joined(layout, key):
    write_layout(layout)
    X, y, groups, _ = read_labelled_spectra("d", sheet(key))
    assert (y.tolist(), groups) == (list("AAABBB"), None)
    assert_array_equal(X, [np.r_[HEIGHTS, HEIGHTS + 1]] * 6)


@pytest.mark.parametrize(
    ("layout", "key"),
    [
        ("{c}/{i}{j}", None),
        ("{c}/{i}{j}", "{c}/{i}{j}"),
        ("day{j}/{c}{i}{j}", "{c}{i}{j}"),
        ("{c}/{c}_rep{i}{j}", None),
    ],
)
def test_classes_and_days_are_neither_replicates_nor_batches(layout, key):
    write_layout(layout)
    X, y, groups, _ = read_labelled_spectra("d", sheet(key))
    assert (X.shape, y.value_counts().tolist(), groups) == ((12, 100), [6, 6], None)


def test_names_that_leave_the_layout_open_are_asked_about():
    write_layout("{c}/x{i}/{j}")
    with pytest.raises(ValueError, match="--subfolders"):
        read_labelled_spectra("d")
    assert read_labelled_spectra("d", subfolders="batches").X.shape == (4, 300)
    assert read_labelled_spectra_quietly("d", subfolders="replicates").groups.nunique() == 6


def test_files_that_recur_in_the_folders_of_one_class_are_asked_about():
    write_layout("{c}/{c}day{j}/{c}{i}")
    with pytest.raises(ValueError, match="--subfolders"):
        read_labelled_spectra("d")


def test_a_sample_that_recurs_on_several_plates_is_one_group():
    write_layout("{c}/plate{j}/{c}{i}/rep1")
    groups = read_labelled_spectra_quietly("d").groups
    assert groups.factorize()[0].tolist() == [0, 1, 2, 0, 1, 2, 3, 4, 5, 3, 4, 5]


def test_samples_with_and_without_a_folder_of_replicates_may_be_mixed():
    for name in ["A/a1", "A/a2", "B/b1", "B/b2/x", "B/b2/y"]:
        write(f"d/{name}.txt", MZ, HEIGHTS)
    assert read_labelled_spectra_quietly("d").groups.factorize()[0].tolist() == [0, 1, 2, 3, 3]


def test_spectra_beside_folders_are_read_and_documents_are_left_out():
    for name in ["a", "old/b"]:
        write(f"d/{name}.txt", MZ, HEIGHTS)
    for name in ["sheet.csv", "old/README.txt", "old/report.pdf"]:
        Path("d", name).write_text("sample,class\na,x\n")
    with pytest.warns(UserWarning, match="Left out 3 file"):
        assert read_spectra("d").index.tolist() == ["a", "b"]


def test_a_spectrum_beside_the_class_folders_is_left_out():
    write_layout("{c}/{i}{j}")
    write("d/calibrant.txt", MZ, HEIGHTS)
    with pytest.warns(UserWarning, match="beside the folders: 'd/calibrant.txt'"):
        assert len(read_labelled_spectra("d").X) == 12


def test_a_fid_stands_for_its_folder():
    write_bruker("d/0_A1", [5, 6, 7])
    assert read_spectra("d/0_A1/1/1SLin/fid").equals(read_spectra("d"))


def test_a_classifier_takes_folders():
    X, y = planted_spectra(16, 1500, effect=1)
    for at, (name, row) in enumerate(X.iterrows()):
        write(f"{'known' if at < 12 else 'new'}/{name}.mzML", row.index, row)
    calls = PPCClassifier().fit("known", y[:12]).calls("new")
    assert calls["class"].to_dict() == y[12:].to_dict()
