"""Files as they are published, through the functions that give each command its data."""

import io
import shlex
import sys
import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omiclass.cli import inputs
from omiclass.cli.arguments.common import source
from omiclass.cli.arguments.files import add_file_options

GENES = [f"GENE{i}" for i in range(60)]
IDS = [f"ENSG{i:011}" for i in range(60)]
Y = pd.Series(["A", "B"] * 6, [f"S{i:02}" for i in range(12)], name="class")
VALUES = np.random.default_rng(0).normal(8, 2, (60, 14)).round(2)
TRAIN = pd.DataFrame(VALUES[:, :12], GENES, Y.index)
NEW = pd.DataFrame(VALUES[:, 12:], GENES, ["new1", "new2"])


@pytest.fixture(autouse=True)
def _clean_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, table in {"train": TRAIN, "labels": Y, "new": NEW}.items():
        table.to_csv(name)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        yield


def arguments(options="", **changes):
    parser = ArgumentParser()
    add_file_options(parser)
    files = {"matrix": "train", "labels": "labels", "test": "new", "command": "classify"}
    return parser.parse_args(shlex.split(options), Namespace(**files | changes))


def assert_same(found, expected):
    assert [axis.tolist() for axis in found.axes] == [axis.tolist() for axis in expected.axes]
    np.testing.assert_array_equal(found, expected)


def assert_clean(options="", **changes):
    (X, y, _), new = inputs.load_cohort_and_new(arguments(options, **changes), 2)
    assert_same(X, TRAIN.T)
    assert_same(y, Y)
    assert_same(new, NEW.T)


def save(name, table, **first):
    """Write a table with the given columns before its own, in place of its row names."""
    pd.concat([pd.DataFrame(first, table.index), table], axis=1).to_csv(name, index=False)


def test_a_column_of_categories_gives_way_to_the_names():
    kinds = ["Endogenous"] * 56 + ["Housekeeping", "Positive", "Negative", "Negative"]
    save("train", TRAIN, CodeClass=kinds, Name=GENES, Accession=IDS)
    save("new", NEW, CodeClass=kinds, Name=GENES, Accession=IDS)
    assert_clean()
    with pytest.warns(UserWarning, match="'CodeClass', 'Accession'"):
        assert_same(inputs.load_unlabelled(arguments(labels=None))[0], TRAIN.T)


@pytest.mark.parametrize(("name", "table"), [("train", TRAIN), ("new", NEW)])
def test_either_matrix_may_have_the_shared_names_in_another_column(name, table):
    save(name, table, gene_id=IDS, gene_name=GENES)
    assert_clean()


def test_new_samples_take_the_names_that_a_model_has():
    save("new", NEW, gene_id=IDS, gene_name=GENES)
    assert_same(inputs.load_new(arguments(), GENES[:9]), NEW.T)
    assert inputs.load_new(arguments("--names gene_id"), GENES).columns.tolist() == IDS


def test_the_sheets_names_are_those_that_match_the_matrix():
    patients = [f"PT{i}" for i in (0, 0, 1, 1, *range(2, 10))]
    save("labels", Y[::-1], ModelID=Y.index[::-1], PatientID=patients[::-1])
    assert_clean("--column class")
    cohort = inputs.load_cohort(arguments("--column class"), 2)
    assert cohort.column("patient id", "groups").tolist() == patients


@pytest.mark.parametrize("first", ["study", [f"PT{i}" for i in range(12)]])
def test_the_matrixs_sample_names_are_those_that_match_the_sheet(first):
    save("train", TRAIN.T, STUDY_ID=first, SAMPLE_ID=Y.index)
    assert_clean(transpose_train=True)


@pytest.mark.parametrize("form", ["{}.7", "{}", "x ({})"])
def test_gene_map(form):
    NEW.set_axis([form.format(name).replace("x", f"y{name}") for name in IDS]).to_csv("new")
    pd.DataFrame({"Gene name": GENES, "Gene stable ID": IDS}).to_csv("map", index=False)
    assert_clean("--gene-map map")
    assert_same(inputs.load_new(arguments("--gene-map map"), GENES), NEW.T)


@pytest.mark.parametrize("form", [str.title, "{} (17)".format])
def test_genes_in_another_form(form):
    NEW.rename(form).T.to_csv("new")
    assert_clean(transpose_test=True)


def test_longer_barcodes_in_the_matrix():
    Y.rename(lambda name: f"TCGA-ZZ-1{name}").to_csv("labels")
    TRAIN.rename(columns="TCGA-ZZ-1{}-01A".format).to_csv("train")
    assert inputs.load_cohort(arguments(), 2).y.tolist() == Y.tolist()


@pytest.mark.parametrize("gap", ["", "[Not Available]", "#N/A", "'--"])
def test_unlabelled_samples_are_left_out_of_training_with_a_count(gap):
    Y.mask(Y.index < "S02", gap).to_csv("labels")
    with pytest.warns(UserWarning, match="2 of the 12 samples have no label"):
        X, y, _ = inputs.load_cohort(arguments(), 2)
    assert_same(X, TRAIN.T[2:])
    assert_same(y, Y[2:])
    with warnings.catch_warnings(action="error"):
        X, known = inputs.load_unlabelled(arguments(command="cluster"))
    assert (len(X), known.isna().sum()) == (12, 2)


@pytest.mark.parametrize("heading", ["Label", "is_B"])
@pytest.mark.parametrize("labels", [Y, (Y == "B").astype(int)])
@pytest.mark.parametrize("transpose", ["", "--transpose"])
def test_classes_within_the_matrix_are_labels_and_no_gene(heading, labels, transpose):
    table = pd.concat([labels.rename(heading).astype(object), TRAIN.T], axis=1)
    (table if transpose else table.T).to_csv("train")
    with pytest.warns(UserWarning, match=heading):
        X, y, sheet = inputs.load_cohort(
            arguments(f"--column {heading} {transpose}", labels="train"), 2
        )
    assert_same(X, TRAIN.T)
    assert_same(y, labels.astype(str))
    assert sheet.columns.empty


def test_a_code_for_the_classes_is_no_gene_whatever_its_name():
    pd.concat([TRAIN.T, (Y == "B").rename("x1") * 5], axis=1).T.to_csv("train")
    with pytest.warns(UserWarning, match="'x1' out of the genes"):
        assert_clean()


def test_numbered_groups_within_the_matrix_are_no_gene():
    TRAIN.T.assign(mouse=np.arange(12) // 3, kind=Y).to_csv("train")
    cohort = inputs.load_cohort(
        arguments("--transpose --column kind", labels="train", groups="Mouse"), 2
    )
    assert_same(cohort.X, TRAIN.T)
    assert cohort.column("Mouse", "groups").nunique() == 4


@pytest.mark.parametrize("header", ["gene_id\tunstranded\tstranded_first\tstranded_second\n", ""])
def test_one_samples_measures_are_refused_with_the_option_that_reads_one(header):
    rows = "".join(f"{gene}\t{2 * i}\t{i}\t{i}\n" for i, gene in enumerate(GENES))
    Path("new").write_text(f"{header}N_unmapped\t9\t9\t9\nN_noFeature\t9\t19\t9\n{rows}")
    with pytest.raises(ValueError, match=r"measures of one sample \('unstranded'.*--columns"):
        assert_clean()
    cohort, new = inputs.load_cohort_and_new(arguments("--columns unstranded"), 2)
    assert_same(cohort.X, TRAIN.T)
    assert new.to_numpy().tolist() == [list(range(0, 120, 2))]


def test_the_pattern_that_a_message_offers_works_and_finds_the_sheets_names():
    table = TRAIN.add_prefix("LFQ intensity ")
    save("train", table, **{"Protein IDs": GENES, "Peptide counts": ["3;2"] + ["5"] * 59, "kDa": 9})
    with pytest.raises(ValueError, match=r'--columns "LFQ intensity \*"'):
        assert_clean()
    assert_clean("--columns 'LFQ intensity *'")


@pytest.mark.parametrize("option", ["--columns x*", "--names x"])
def test_an_option_that_fits_no_file_is_refused(option):
    with pytest.raises(ValueError, match=f"{option.split()[0]}.* train or new"):
        assert_clean(option)


def test_cls_labels_follow_the_columns():
    Path("labels").write_text("12 2 1\n# A B\n" + "0 1 " * 6)
    assert_clean()
    TRAIN.iloc[:, 1:].to_csv("train")
    with pytest.raises(ValueError, match=r"12 labels .* 11 samples"):
        assert_clean()


def test_standard_input_needs_no_device(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("new").read_bytes())))
    assert_clean(test=source("-"))


def test_a_column_of_groups_or_of_patients_is_not_taken_for_the_labels():
    Y.to_frame().assign(cage=np.arange(12) // 4, patient_id=np.arange(12) // 2).to_csv("labels")
    assert_clean(groups="Cage")
    Y.to_frame().assign(patient=["yes"] * 6 + ["no"] * 6).to_csv("labels")
    with pytest.raises(ValueError, match="'class', 'patient'"):
        assert_clean()
