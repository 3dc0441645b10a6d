"""The R-named readers, `ppc_load` and `ppc_load_new`."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omiclass import read_labelled_spectra
from ppc_py import (
    ppc_load,
    ppc_load_new,
    ppc_make_peaklist,
    ppc_read_peaks_batch,
    ppc_read_peaks_nobatch,
    ppc_read_raw_batch,
    ppc_read_raw_nobatch,
    ppc_remove_beforeslash_and_suffix,
    ppc_remove_suffix,
    ppc_train,
)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def write_levels(*names, mz=(100, 200, 300)):
    """Flat spectra, the first at 1, the second at 2, and so on."""
    for level, name in enumerate(names, 1):
        write(name, "".join(f"{x},{level}\n" for x in mz))


def test_ppc_16_the_first_file_gives_the_grid():
    write("d/a.csv", "100,1\n200,2\n")
    raw = ppc_read_raw_nobatch("d")
    assert (raw.mz.tolist(), raw.xtr.tolist()) == ([100, 200], [[1], [2]])


def test_ppc_17_class_folders_with_a_space_in_the_path():
    write_levels("my data/b/1.csv", "my data/a/2.csv", "my data/a/1.csv")
    raw = ppc_read_raw_nobatch(Path("my data"))
    assert raw.filenames == ["my data/a/1.csv", "my data/a/2.csv", "my data/b/1.csv"]
    assert raw.xtr[0].tolist() == [3, 2, 1]
    assert ppc_read_peaks_nobatch("my data").filenames == ["a/1.csv", "a/2.csv", "b/1.csv"]


def test_ppc_17_class_and_batch_folders():
    write_levels("d d/a/y/1.csv", "d d/a/x/1.csv", "d d/b/y/2.csv", "d d/b/x/2.csv")
    assert ppc_read_raw_batch("d d", ["y", "x"]).xtr[0].tolist() == [1, 2, 3, 4]
    assert [p[0, 1] for p in ppc_read_peaks_batch("d d", ["x", "y"]).peaklist] == [2, 1, 4, 3]


def test_ppc_17_a_header_adds_no_row():
    write("d/b/a.csv", "mz,intensity\n100,1\n200,2\n")
    assert ppc_read_raw_batch("d", "b").xtr.tolist() == [[1], [2]]


@pytest.mark.parametrize("separator", [" ", ","])
def test_ppc_18_peak_files_are_read_by_line(separator):
    write("d/a.txt", "".join(f"{100 * i}{separator}{i}\n" for i in range(1, 8)))
    heights = np.arange(1, 8)
    expected = np.column_stack([np.log(100 * heights), heights])
    assert_array_equal(ppc_read_peaks_nobatch("d").peaklist[0], expected)


def test_ppc_14_a_file_with_one_peak_or_none():
    write("d/a.txt", "100 5\n")
    write("d/b.txt", "0 5\n")
    assert [p.shape for p in ppc_read_peaks_nobatch("d").peaklist] == [(1, 2), (0, 2)]


def test_ppc_20_names_without_a_suffix_or_a_folder():
    assert ppc_remove_suffix(["abc", "d.1/abc"]) == ["abc", "d.1/abc"]
    assert ppc_remove_beforeslash_and_suffix("abc.csv") == "abc"
    assert ppc_remove_beforeslash_and_suffix([Path("d/a.csv"), "hello.csv"]) == ["a", "hello"]


def test_ppc_27_a_peak_without_a_height_is_left_out():
    write("d/a.txt", "100 NA\n200 2\n")
    with pytest.warns(UserWarning, match="d/a.txt"):
        assert ppc_read_peaks_nobatch("d").peaklist[0].tolist() == [[np.log(200), 2]]


def test_gaps_are_bridged_and_reported_once():
    for name in "ab":
        write(f"d/{name}.csv", "100,1\n200,NA\n300,5\n")
    with pytest.warns(UserWarning, match=r"2 line\(s\).* 2 file\(s\)") as caught:
        raw = ppc_read_raw_nobatch("d")
    assert (len(caught), raw.xtr[:, 0].tolist()) == (1, [1, 3, 5])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ppc_read_raw_nobatch("nowhere"), "nowhere does not exist"),
        (lambda: ppc_read_raw_nobatch([]), "directory is an empty list"),
        (lambda: ppc_read_raw_nobatch("d"), "d/a holds only folders"),
        (lambda: ppc_read_raw_batch("d", ["x", "z"]), "d/a/z does not exist"),
        (lambda: ppc_read_raw_batch("d", ["x", "x"]), "each batch folder once"),
        (lambda: ppc_read_raw_batch("d", "x", mz=[1, np.nan]), "mz has 1 missing"),
        (lambda: ppc_load("d/a/x"), "has no class folders"),
        (lambda: ppc_load("d", mz=[1, 2]), "No positive m/z of the grid"),
    ],
)
def test_bad_arguments(call, message):
    write_levels("d/a/x/1.csv")
    with pytest.raises(ValueError, match=message):
        call()


def test_load_labels_each_spectrum_and_ignores_what_systems_leave():
    write_levels("d/well/p2.csv", "d/ill/p1.a.csv", "d/ill/.DS_Store", "d/ill/Thumbs.db")
    write("d/README.txt", "Sera of 2024")
    with pytest.warns(UserWarning, match="README.txt"):
        data = ppc_load("d")
    assert (data["ytr"], data["sample_labels"]) == (["ill", "well"], ["p1.a", "p2"])
    assert data["xtr"].tolist() == [[2, 1]] * 3
    assert_array_equal(data["logmz"], np.log([100, 200, 300]))


def test_load_keeps_patients_apart_when_classes_share_file_names():
    write_levels("d/a/x/1.csv", "d/a/y/1.csv", "d/b/x/1.csv", "d/b/y/1.csv")
    data = ppc_load("d", subfolders="batches")
    assert data["patient_labels"] == ["a/1", "a/1", "b/1", "b/1"]
    assert (data["batch_labels"], data["batches"]) == (["x", "y", "x", "y"], ["x", "y"])


@pytest.mark.parametrize(
    "layout", ["{c}/sample{s}/rep{r}", "{c}/x{s}/rep{r}", "{c}/sample{s}/{r}", "{c}/{c}{s}/{r}"]
)
def test_load_tells_replicates_from_batches(layout):
    places = [(c, s, r) for c in "ab" for s in range(3) for r in range(2)]
    write_levels(*(f"d/{layout}.txt".format(c=c, s=s, r=r) for c, s, r in places))
    data = ppc_load("d")
    assert "batch_labels" not in data
    assert len(set(data["sample_labels"])) == 12
    assert_array_equal(np.unique(data["groups"], return_inverse=True)[1], np.arange(12) // 2)


@pytest.mark.filterwarnings("ignore:Took the")
@pytest.mark.parametrize("layout", ["{c}/{c}{s}_rep{r}", "{c}/{c}{s}/visit{r}/rep1"])
def test_both_loaders_find_the_same_replicates(layout):
    places = [(c, s, r) for c in "ab" for s in range(3) for r in range(2)]
    write_levels(*(f"d/{layout}.csv".format(c=c, s=s, r=r) for c, s, r in places))
    data, (X, y, groups, _) = ppc_load("d"), read_labelled_spectra("d")
    assert (data["sample_labels"], data["ytr"]) == (X.index.tolist(), y.tolist())
    assert_array_equal(data["xtr"], X.T)
    assert_array_equal(data["groups"], groups.factorize()[0])
    assert_array_equal(data["groups"], np.arange(12) // 2)


def test_replicates_by_name_do_not_cross_the_folds_of_ppc_train():
    for at, (label, marker) in enumerate([("a", 500), ("b", 700)] * 4):
        for rep in (1, 2):
            write(f"d/{label}/{label}{at}_rep{rep}.csv", f"100,1\n{marker},{at + rep}\n")
    data = ppc_load("d", peaks=True)
    samples = np.array([name[:2] for name in data["sample_labels"]])
    assert sum(len(set(samples[fold])) for fold in ppc_train(data).cv.folds) == 8


def test_load_without_class_folders():
    write_levels("d/x/p.csv", "d/y/p.csv")
    data = ppc_load("d", classes=False)
    assert (data["batch_labels"], "ytr" in data) == (["x", "y"], False)
    assert ppc_load("d/y", classes=False)["sample_labels"] == ["p"]


def test_load_keeps_the_positive_range_that_every_file_covers():
    write("d/a/1.csv", "".join(f"{x},{x % 7}\n" for x in range(100, -2, -1)))
    write_levels("d/b/2.csv", mz=np.arange(-1.5, 100))
    data = ppc_load("d")
    assert_array_equal(data["mz"], np.arange(1, 100))
    assert_array_equal(data["xtr"], np.column_stack([data["mz"] % 7, np.ones(99)]))


@pytest.mark.parametrize("short", ["d/a/0.csv", "d/b/9.csv"])
def test_a_short_file_is_named_wherever_it_comes(short):
    write_levels("d/a/1.csv", "d/b/2.csv", "d/b/3.csv", mz=range(1, 101))
    write_levels(short, mz=range(1, 81))
    with pytest.warns(UserWarning, match=f"{short} covers m/z 1 to 80"):
        assert ppc_load("d")["mz"][-1] == 80
    write_levels(short, mz=range(1, 31))
    with pytest.raises(ValueError, match=f"{short} covers m/z 1 to 30"):
        ppc_load("d")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a/1.csv", "a/1.txt"], "name the same sample"),
        (["a/x/1.csv", "a/x/2.csv", "a/y/2.csv"], "x/1.csv has no file of the same name in .* 'y'"),
        (["a/x/1.csv", "a/y/1.csv", "b/x/1.csv", "b/y/1.csv"], "do not show what the folders"),
    ],
)
def test_load_refuses_a_doubtful_layout(names, message):
    write_levels(*(f"d/{name}" for name in names))
    with pytest.raises(ValueError, match=message):
        ppc_load("d")


@pytest.mark.parametrize("size", [8, 60, 3000])
def test_load_tells_peak_lists_from_raw_spectra(size):
    rng = np.random.default_rng(size)
    for name in ("a/1", "a/2", "b/3"):
        write_levels(f"peaks/{name}", mz=np.sort(rng.uniform(1000, 9000, size)))
        write_levels(f"raw/{name}", mz=(np.linspace(30, 95, size) ** 2 + rng.random()).round(1))
    assert "xtr" in ppc_load("raw")
    assert "peaklist" in ppc_load("raw", peaks=True)
    peaks = ppc_load("peaks")
    assert [len(p) for p in peaks["peaklist"]] == [size] * 3
    assert len(ppc_load_new("peaks/a", peaks)["peaklist"]) == 2


@pytest.mark.parametrize("span", [5, 51])
@pytest.mark.parametrize("aligned", [False, True])
def test_a_peak_finder_s_lists_are_not_taken_for_raw_spectra(span, aligned):
    noise = {"mz": np.arange(1000, 13_000), "xtr": np.random.default_rng(0).random((12_000, 3))}
    lists = ppc_make_peaklist(noise, {"span": span})  # The window keeps peaks fairly evenly apart.
    for i, peaks in enumerate(lists[:1] * 3 if aligned else lists):
        write_levels(f"d/{i}.csv", mz=np.exp(peaks[:, 0]))
    assert "peaklist" in ppc_load("d", classes=False)


@pytest.mark.parametrize("step", [0.04, 0.11, 0.15, 0.26])
def test_coarsely_printed_mz_is_still_raw(step):
    write_levels("d/1.csv", mz=(1000 + step * np.arange(500)).round(1))
    assert "xtr" in ppc_load("d", classes=False)


@pytest.mark.parametrize(("usual", "odd"), [("raw", "peaks"), ("peaks", "raw")])
def test_raw_spectra_and_peak_lists_are_never_mixed(usual, odd):
    grids = {"raw": np.arange(1000, 2000)}
    grids["peaks"] = [1000, *np.sort(np.random.default_rng(0).uniform(1000, 1999, 30)), 1999]
    write_levels(*(f"d/{i}.csv" for i in range(4)), mz=grids[usual])
    training = ppc_load("d", classes=False)
    write_levels("d/odd.csv", mz=grids[odd])
    with pytest.raises(ValueError, match=r"d/odd\.csv has \d+ m/z values, as"):
        ppc_load_new("d/odd.csv", training)
    with pytest.raises(ValueError, match=r"d/odd\.csv has \d+ m/z values, as"):
        ppc_load("d", classes=False)


def test_a_training_grid_may_start_at_zero():
    write_levels("new.csv", mz=[0, 1, 2])
    assert_array_equal(ppc_load_new("new.csv", {"mz": [0, 1]})["logmz"], [np.nan, 0])


def test_new_spectra_land_on_the_training_grid():
    write_levels("d/a/x/1.csv", "d/a/y/1.csv")
    training = ppc_load("d")
    write("new/x/q.csv", "150,0\n350,8\n")
    with pytest.raises(ValueError, match=r"batch folders \['x'\].*\['x', 'y'\]"):
        ppc_load_new("new", training)
    write_levels("new/y/q.csv")
    new = ppc_load_new("new", training)
    assert_allclose(new["xtr"], [[np.nan, 1], [2, 1], [6, 1]])
    assert (new["patient_labels"], "ytr" in new) == (["q", "q"], False)
