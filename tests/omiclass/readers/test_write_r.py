"""`write_r`, read back without R. scripts/parity/back_to_r.py hands the same results to R."""

import numpy as np
import pandas as pd
import pytest
import rdata

import lps_py
import mpda_py
from omiclass import LPSClassifier, like_r, read_r, write_r
from omiclass.testing import assert_matches_r
from scripts.parity import back_to_r


@pytest.fixture(scope="module")
def case():
    with like_r():
        return back_to_r.make_case(1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.rds"


def test_every_result_comes_back_and_gives_the_same_calls(case, path):
    write_r(case, path)
    assert_matches_r(case, path)
    with like_r():
        before, after = back_to_r.use(case), back_to_r.use(read_r(path))
    write_r(after, path)
    assert_matches_r(before, path)


def layout(node):
    """Which lists, data frames, matrices and tables there are, with their names and classes."""
    attributes, entry = {}, node.attributes
    while entry and entry.value:
        attributes[(entry.tag.referenced_object or entry.tag).value.value] = entry.value[0].value
        entry = entry.value[1]
    texts = [[each.value for each in attributes.get(name, [])] for name in (b"class", b"names")]
    items = [layout(item) for item in node.value] if node.info.type.name == "VEC" else None
    return texts, len(attributes.get(b"dim", [])), items


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("LPS", "lps"), ("PRPS", "prps"), ("PS_given", "ps_weights"), ("PS_self", "ps_self")],
)
def test_a_model_is_laid_out_as_that_of_r(case, path, saved, ours, theirs):
    write_r(case["models"][ours], path)
    files = (path, saved / f"{theirs}.rds")
    written, wanted = (layout(rdata.parser.parse_file(file).object) for file in files)
    assert written == wanted
    write_r(read_r(files[1]), path)
    assert layout(rdata.parser.parse_file(path).object) == wanted


def test_ppc_has_dots_and_counts_from_1(case, path):
    splits = case["ppc"]["splits"]
    write_r({"my_splits": splits, "parms": {"peak_gap": 0.02}, "order": [0, 1]}, path)
    with pytest.warns(UserWarning, match="table"):
        raw = rdata.read_rds(path)
    assert raw["my_splits"]["cuthat"].tolist() == (splits.cuthat + 1).tolist()
    assert "n.class" in raw["my_splits"]
    assert list(raw["parms"]) == ["peak.gap"]
    assert raw["order"].tolist() == [0, 1]
    assert read_r(path)["parms"] == {"peak_gap": 0.02}


def test_a_ccm_keeps_its_class(case, path):
    write_r(case["K"], path)
    assert layout(rdata.parser.parse_file(path).object)[:2] == ([[b"CCM"], []], 2)


def test_a_plain_table(path):
    table = pd.DataFrame(
        {
            "call": pd.Categorical(["b", None, "a"], ["b", "a", "unused"], ordered=True),
            "note": ["NA", None, "5 €"],
            "p": [0.1, np.nan, -np.inf],
            "reads": [1, 2**40, 3],
            "age": pd.array([61, None, 47], "Int64"),
            "sure": [True, False, True],
            "seen": pd.to_datetime(["2020-03-01 11:00Z", None, "1960-01-01 00:00Z"]),
        },
        index=["01005", "s2", "Tromsø"],
    )
    write_r(table, path)
    pd.testing.assert_frame_equal(read_r(path), table.astype({"reads": float, "age": float}))
    for part in (table.reset_index(drop=True), table.iloc[:0], table.iloc[:, :0]):
        write_r(part, path)
        assert [list(axis) for axis in read_r(path).axes] == [list(axis) for axis in part.axes]


def test_a_missing_time_is_read_whatever_the_memory_held(path, monkeypatch):
    table = pd.DataFrame({"seen": pd.to_datetime(["2020-03-01 11:00Z", None])}, ["a", "b"])
    write_r(table, path)
    empty = np.empty

    def used(*arguments, **options):
        array = empty(*arguments, **options)
        if array.dtype == float:
            array.fill(1e308)
        return array

    monkeypatch.setattr(np, "empty", used)
    pd.testing.assert_frame_equal(read_r(path), table)


def test_a_feature_that_training_lacked_is_not_scored_in_r(case, path):
    new, weights = case["new"], case["models"]["LPS"].LPS_pars.weights.iloc[:, 0]
    with pytest.warns(UserWarning, match=weights.index[0]):
        model = lps_py.LPStrainingWithWeights(
            new.drop(weights.index[0]), weights, case["groups"][:20], "GCB"
        )
    write_r(model, path)
    assert list(read_r(path)["LPS_pars"]["weights"].index) == list(weights.index[1:])


def test_r_must_be_told_to_standardise(case, path):
    labels = {"groupInfo": case["groups"][:20], "refGroup": "GCB", "topN": 5}
    with pytest.warns(UserWarning, match="standardization = TRUE"):
        write_r(lps_py.LPStraining(case["new"], standardization=True, **labels), path)
    with pytest.raises(ValueError, match="features without names"):
        write_r(lps_py.LPStraining(case["new"].to_numpy(), **labels), path)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (mpda_py.pda(list("aabb"), [[1, 2], [2, 1], [7, 5], [8, 3]], max_dim=1), "a PDAModel"),
        (LPSClassifier(), "a LPSClassifier"),
        (pd.DataFrame({"x": [1, 2]}, ["a", "a"]), "a table whose row names"),
        (pd.Series([1, "a"]), "of the type 'mixed-integer'"),
        (len, "of the type"),
    ],
)
def test_a_refusal_names_the_part_and_keeps_the_old_file(path, value, message):
    path.write_text("old")
    with pytest.raises(ValueError, match=rf"result\['fit'\] is {message}"):
        write_r({"cut": 0.9, "fit": value}, path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"does not end in \.rds"):
        write_r(1, tmp_path / "fit.rda")
