"""Containers and workspaces, as scripts/parity/saved_*.R saved them, and files that R did not."""

import gzip

import numpy as np
import pandas as pd
import pytest

from omiclass import read_labels, read_matrix, read_r, read_sheet
from rbase_py.plumbing import limits


@pytest.fixture
def small(saved):
    return read_matrix(saved / "matrix_gzip.rds")


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("expression_set.rds", None),
        ("expression_set.rds", "exprs"),
        ("sparse.rds", None),
        ("containers.rda", "plain$counts"),
        ("containers.rda", "ranged"),
        ("containers.rda", "by_exon"),
        ("lists.rda", "study$values"),
        ("lists.rda", "values"),
        ("lists.rda", "voomed"),
        ("lists.rda", "counted$counts"),
        ("lists.rda", "triplets"),
        ("list.rds", None),
        ("dgelist.rds", None),
    ],
)
def test_a_container_gives_its_matrix(saved, small, name, sheet):
    pd.testing.assert_frame_equal(read_matrix(saved / name, sheet=sheet), small)


def test_choice_of_assay(saved, small):
    path = saved / "containers.rda"
    pd.testing.assert_frame_equal(read_matrix(path, sheet="plain$doubled"), small * 2)
    with pytest.warns(UserWarning, match="assays 'counts', 'doubled'; 'counts' was read"):
        pd.testing.assert_frame_equal(read_matrix(path, sheet="plain"), small)
    with pytest.raises(ValueError, match=r"'counts', 'doubled'\. None is called 'tpm'"):
        read_matrix(path, sheet="plain$tpm")
    with pytest.raises(ValueError, match=r"None is called 'dated\$seen'"):
        read_matrix(path, sheet="dated$seen")


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("expression_set.rds", None),
        ("containers.rda", "ranged"),
        ("lists.rda", "study$samples"),
        ("lists.rda", "voomed"),
        ("dgelist.rds", None),
    ],
)
def test_an_experiment_gives_its_samples(saved, name, sheet):
    labels = read_labels(saved / name, column="group", sheet=sheet)
    assert labels.to_dict() == {"01005": "B cell", "TCGA-AB-1": "NA"}


def test_the_members_of_a_list_are_named_with_the_way_to_choose(saved, small):
    path = saved / "lists.rda"
    with pytest.raises(ValueError, match=r"'study\$values', 'study\$samples', .*--labels-sheet"):
        read_matrix(path)
    pd.testing.assert_frame_equal(read_matrix(path, sheet="voomed$weights"), small * 2)
    assert list(read_r(path, "counted")) == ["counts", "samples"]


def test_repeated_cells_of_a_sparse_matrix_add_up(saved):
    assert read_r(saved / "lists.rda", "repeated").to_numpy().tolist() == [[0, 3]]


def test_an_odd_column_does_not_stop_a_sheet(saved):
    with pytest.warns(UserWarning, match="Left out the column 'survival'.*class 'Surv'"):
        sheet = read_sheet(saved / "lists.rda", sheet="odd")
    assert list(sheet) == ["group", "age", "followed", "price"]
    assert sheet["price"].tolist() == ["5 €", "Tromsø"]
    with pytest.warns(UserWarning, match="Left out the column 'visits'"):
        assert len(read_labels(saved / "containers.rda", "group", sheet="plain")) == 2
    with pytest.raises(ValueError, match="class 'Surv'"):
        read_matrix(saved / "lists.rda", sheet="odd")


def test_read_r_points_to_the_readers_of_an_experiment(saved):
    with pytest.raises(ValueError, match=r"class 'ExpressionSet'\. Use read_matrix"):
        read_r(saved / "expression_set.rds")


def test_a_raw_vector_does_not_hide_its_neighbours(saved):
    assert read_r(saved / "containers.rda", "sorted").tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="checksum is a raw vector"):
        read_r(saved / "containers.rda", "checksum")
    with pytest.raises(ValueError, match=r"with_raw\$checksum is a raw vector"):
        read_r(saved / "lists.rda", "with_raw")


def test_dates_of_a_data_table(saved):
    seen = read_r(saved / "containers.rda", "dated")["seen"]
    assert seen.tolist() == [pd.Timestamp("2020-03-01"), pd.Timestamp("2020-03-02")]


def numbers(*values):
    return np.array(values, ">i4").tobytes()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (numbers(13, 6, 0, 1, 2), numbers(13, 6, 0, 10**9, 2), "damaged"),
        (numbers(13, 2, 3, 2), numbers(13, 2, 10**9, 10**9), "limit of .* numbers"),
    ],
)
def test_a_sparse_matrix_that_lies(saved, file, old, new, message):
    content = gzip.decompress((saved / "sparse.rds").read_bytes())
    assert content.count(old) == 1
    with pytest.raises(ValueError, match=message):
        read_r(file(content.replace(old, new)))


NULL = numbers(254)


def text(content):
    return numbers(262153, len(content)) + content


def pairlist(*items, **named):
    cells = [numbers(2) + item for item in items]
    cells += [numbers(1026, 1) + text(name.encode()) + item for name, item in named.items()]
    return b"".join(cells) + NULL


def sequence(count):
    symbols = (numbers(1) + text(name) for name in (b"compact_intseq", b"base"))
    ends = numbers(14, 3) + np.array([count, 1, 1], ">f8").tobytes()
    return numbers(238) + pairlist(*symbols, numbers(13, 1, 13)) + ends + NULL


def factor(count, level):
    attributes = {"levels": numbers(16, 1) + text(level), "class": numbers(16, 1) + text(b"factor")}
    return numbers(781, count) + numbers(1) * count + pairlist(**attributes)


def test_a_workspace_of_many_objects(file):
    objects = pairlist(**{f"x{n}": numbers(13, 1, n) for n in range(2000)})
    workspace = b"RDX2\nX\n" + numbers(2, 0x40202, 0x20300) + objects
    assert read_r(file(workspace), "x1999").tolist() == [1999]


def data_frame(rows, *columns):
    names = numbers(16, len(columns)) + text(b"x") * len(columns)
    attributes = {"class": numbers(16, 1) + text(b"data.frame"), "names": names}
    attributes["row.names"] = numbers(13, 2, -(2**31), -rows)
    return numbers(787, len(columns)) + b"".join(columns) + pairlist(**attributes)


CRAFTED = {
    "rows without columns": (data_frame(2 * 10**9), "limit of .* items"),
    "rows without values": (data_frame(2 * 10**9, numbers(13, 1, 7)), "too few values"),
    "empty matrix": (numbers(526, 0) + pairlist(dim=numbers(13, 2, 10**9, 0)), "limit of .* items"),
    "long list": (numbers(19, 10**4) + NULL * 10**4, "limit of .* items"),
    "many strings": (numbers(16, 10**8), "limit of .* items"),
    "long string": (numbers(16, 1, 262153, 2**31 - 1), "limit of .* text"),
    "long vector": (numbers(14, 2**31 - 1, 0, 0), "limit of .* numbers"),
    "many sequences": (numbers(19, 99) + sequence(10**4) * 99, "limit of .* items"),
    "repeated level": (factor(10**5, b"a" * 10**5), "limit of .* text"),
    "compiled function": (numbers(21, 2**31 - 1), "limit of .* items"),
    "deep": (numbers(19, 1) * 5000 + NULL, "too deeply nested"),
    "short vector": (numbers(14, 5, 0, 0), "cut off"),
    "short string": (numbers(16, 1, 262153, 9) + b"short", "cut off"),
    "negative length": (numbers(14, -1, 0, 0), "damaged"),
    "unknown type": (numbers(247), "cannot be read outside R"),
    "reference to nothing": (numbers(255 + 256 * 7), "damaged"),
    "environment in itself": (numbers(4, 0, 242, 2, 511, 254, 254, 254), "is an environment"),
}


@pytest.mark.parametrize("kind", CRAFTED)
def test_a_file_that_r_did_not_write(saved, file, monkeypatch, kind):
    monkeypatch.setattr(limits, "R_ITEMS", 100_000)
    header = gzip.decompress((saved / "matrix_version2.rds").read_bytes())[:14]
    body, message = CRAFTED[kind]
    with pytest.raises(ValueError, match=message):
        read_r(file(header + body))
