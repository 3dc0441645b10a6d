import gzip
import sys

import numpy as np
import pandas as pd
import pytest

import lps_py
from omiclass import read_r
from tests.omiclass.readers.test_matrix_forms import assert_clean

TESTERS = {
    "lps": "LPStesting",
    "prps": "PRPStesting",
    "ps": "PStesting",
    "lps_weights": "LPStesting",
    "prps_weights": "PRPStesting",
    "ps_weights": "PStesting",
    "prps_self": "PRPSSLextension",
    "ps_self": "PSSLextension",
}


@pytest.fixture
def read(saved):
    return lambda name: read_r(saved / "objects.rda", name)


@pytest.mark.filterwarnings("ignore:.* from both groups")
@pytest.mark.parametrize("model", TESTERS)
def test_model_saved_by_r_gives_the_calls_of_r(saved, model):
    tester = getattr(lps_py, TESTERS[model])
    calls = tester(read_r(saved / f"{model}.rds"), read_r(saved / "new.rds"))
    expected = pd.read_csv(saved / f"{model}_calls.csv", index_col=0)
    pd.testing.assert_frame_equal(calls, expected, check_dtype=False, rtol=1e-10, atol=1e-12)


def test_model_keeps_every_field(saved):
    model = read_r(saved / "prps.rds")
    assert list(model) == ["PRPS_pars", "PRPS_train", "classCompare", "classTable"]
    assert model["PRPS_pars"]["dfs"].tolist() == [19, 19]
    assert (model["classCompare"]["positive"], model["classCompare"]["dots"]) == ("GCB", [])


@pytest.mark.parametrize("way", ["gzip", "plain", "bzip2", "xz", "ascii", "version2"])
def test_each_way_of_saving(saved, way):
    assert_clean(read_r(saved / f"matrix_{way}.rds"))


def test_gaps_do_not_upset_numpy(saved):
    assert np.isnan(read_r(saved / "matrix_gzip.rds").to_numpy() * 2).sum() == 1


def test_choice_of_object(saved, read):
    assert_clean(read_r(saved / "matrix.rda"))
    with pytest.raises(ValueError, match=r"objects: 'sheet', .*Give one as name"):
        read(None)
    with pytest.raises(ValueError, match="None is called 'x'"):
        read("x")
    with pytest.raises(ValueError, match="one unnamed object"):
        read_r(saved / "new.rds", "x")


def test_data_frame(read):
    expected = pd.DataFrame(
        {
            "group": pd.Categorical(["b", None, "a"], ["b", "a", "unused"]),
            "age": [61, np.nan, 47],
            "note": ["NA", None, "Tromsø"],
            "treated": [True, False, True],
            "seen": pd.to_datetime([18322, 18323, 18324], unit="D"),
        },
        index=["01005", "s2", "s3"],
    )
    pd.testing.assert_frame_equal(read("sheet"), expected, check_dtype=False)
    assert isinstance(read("unnamed_rows").index, pd.RangeIndex)
    assert read("numbered_rows").index.tolist() == ["1", "2", "3"]
    assert read("chosen_rows")["x"].to_dict() == {"3": 4.5, "1": 2.5}


def test_factor(read):
    grades = read("grades")
    assert grades.to_dict() == {"s1": "low", "s2": "high"}
    assert grades.max() == "high"


def test_matrix_and_table(read):
    assert read("counts").to_numpy().tolist() == [[1, 3, 5], [2, 4, 6]]
    assert read("cube")[1, 0].tolist() == [2, 6]
    crossed = read("crossed")
    assert (crossed.index.name, crossed.columns.name) == ("truth", "call")
    assert crossed.to_dict("index") == {"a": {"x": 1, "y": 1}, "b": {"x": 0, "y": 1}}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("falling", [5, 4, 3, 2, 1]),
        ("as_text", ["0.3", "1e+05", "123456", "gap"]),
        ("whole_as_text", ["100000", "gap"]),
        ("latin_1", ["Tromsø"]),
        ("moment", [pd.Timestamp("2020-03-01 11:00Z")]),
    ],
)
def test_vector(read, name, values):
    assert ["gap" if pd.isna(value) else value for value in read(name)] == values


def test_unnamed_items_are_kept(read):
    *singles, pair = read("unnamed_list")
    assert (singles, pair.tolist()) == ([1, "a", None], [2, 3])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("half_named", "half_named is a list in which some names are missing"),
        ("with_function", r"with_function\$fit\$link is a function"),
        ("with_formula", r"with_formula\$model is an object of class 'formula'"),
        ("with_matrix_column", r"with_matrix_column\$X is a column that holds a matrix"),
    ],
)
def test_what_cannot_be_read_whole_is_refused_by_name(read, name, message):
    with pytest.raises(ValueError, match=message):
        read(name)


def test_a_function_of_base_r(saved):
    with pytest.raises(ValueError, match=r"object\$link is a function"):
        read_r(saved / "base_function.rds")


@pytest.mark.parametrize("way", ["plain", "ascii", "gzip"])
def test_a_file_cut_anywhere_is_refused(saved, file, way):
    content = (saved / f"matrix_{way}.rds").read_bytes()
    for length in range(len(content) - 1):
        with pytest.raises(ValueError, match=r"cut off|not a file that R"):
            read_r(file(content[:length]))


def test_a_vector_cut_between_two_numbers_is_refused(saved, file):
    header = gzip.decompress((saved / "matrix_version2.rds").read_bytes())[:14]
    vector = header + np.array([14, 3], ">i4").tobytes() + np.array([1, 2, 3], ">f8").tobytes()
    assert read_r(file(vector)).tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="cut off"):
        read_r(file(vector[:-8]))


def test_without_rdata(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata", None)
    with pytest.raises(ImportError, match=r"needs rdata.*omiclass\[r\]"):
        read_r(saved / "new.rds")
