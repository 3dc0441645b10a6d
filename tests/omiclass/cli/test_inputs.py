"""The commands find the names, and leave the classes out, wherever a file keeps them."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from omiclass import LPSClassifier, load_model, read_matrix, save_model
from omiclass.cli import main

GENES, SAMPLES = [f"G{i}" for i in range(60)], [f"S{i}" for i in range(12)]
CLASSES = pd.Series(["A", "B"] * 6, pd.Index(SAMPLES, name="sample"), name="class")
MATRIX = pd.DataFrame(np.random.default_rng(0).normal(8, 0.5, (60, 12)), GENES, SAMPLES)
MATRIX.iloc[:15, ::2] += 3
MATRIX.iloc[15:30, 1::2] += 3


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    MATRIX.to_csv("matrix.csv")
    CLASSES.to_csv("labels.csv")

    def run(command, status=0):
        assert main(command.split()) == status
        return capsys.readouterr()

    return run


def calls(output):
    return pd.read_csv(io.StringIO(output.out), index_col=0)["class"].to_dict()


def test_two_sorted_frames_are_joined_by_symbol_and_not_by_row_number(run):
    MATRIX.reset_index(names="hgnc")[::-1].to_csv("train.csv")
    MATRIX[::-1].reset_index(names="hgnc")[::-1].to_csv("new.csv")
    assert calls(run("classify train.csv labels.csv new.csv --method lps")) == CLASSES.to_dict()


@pytest.mark.filterwarnings("ignore:Left out of")
def test_entrez_ids_with_no_heading_stay_the_names(run):
    ids = [str(7157 + 900 * i) for i in range(60)]
    MATRIX.reset_index(names="symbol").set_axis(ids).to_csv("entrez.csv")
    assert read_matrix("entrez.csv").index.tolist() == ids


def test_numbers_name_the_samples_of_a_frame_without_row_names(run):
    MATRIX.T.set_axis(range(101, 113)).reset_index(names="sample_id").to_parquet("new.parquet")
    matrix = read_matrix("new.parquet", transpose=True)
    assert matrix.index.tolist() == GENES
    assert matrix.columns.tolist() == list(map(str, range(101, 113)))


def test_samples_may_name_a_column_that_counts_the_rows(run):
    MATRIX.set_axis(range(1, 13), axis=1).to_csv("numbered.csv")
    CLASSES.reset_index().set_axis(pd.RangeIndex(1, 13, name="No")).to_csv("sheet.csv")
    command = "classify numbered.csv sheet.csv matrix.csv --method lps --column class --samples No"
    assert calls(run(command)) == CLASSES.to_dict()


@pytest.mark.parametrize("gap", [0, 5])
def test_a_row_of_class_codes_with_a_gap_is_no_gene(run, gap):
    coded = MATRIX.T.assign(y=np.where(np.arange(12) == gap, np.nan, CLASSES == "A")).T
    coded.to_csv("coded.csv")
    assert "Left 'y' out of the genes" in run("train coded.csv labels.csv -o m.json").err


def test_predict_finds_symbols_and_columns_in_an_h5ad_file(run):
    var = pd.DataFrame({"symbol": GENES}, [f"E{i}" for i in range(60)])
    data = pytest.importorskip("anndata").AnnData(MATRIX.T.set_axis(var.index, axis=1), var=var)
    data.write_h5ad("new.h5ad")
    run("train matrix.csv labels.csv -o m.json --method lps")
    assert calls(run("predict m.json new.h5ad")) == CLASSES.to_dict()
    assert calls(run("predict m.json new.h5ad --columns S1*")) == {
        "S1": "B",
        "S10": "A",
        "S11": "B",
    }


def test_advice_fits_the_cause(run):
    MATRIX.rename(index="E{}".format).to_csv("other.csv")
    run("train matrix.csv labels.csv -o m.json --method lps")
    assert "one kind of name" in run("predict m.json other.csv", 1).err
    assert "Only a folder of spectra" in run("train matrix.csv -o n.json", 1).err
    assert "spectra for both cohorts" in run("evaluate matrix.csv labels.csv --test .", 1).err


def features(run, command):
    run(f"train {command} -o m.json --method lps")
    return load_model("m.json").feature_names_in_.tolist()


def test_what_the_sheet_labels_is_a_sample_and_what_a_signature_names_is_a_gene(run):
    MATRIX.rename(index={"G0": "OS"}, columns={"S0": "Total"}).to_csv("odd.csv")
    CLASSES.rename({"S0": "Total"}).to_csv("sheet.csv")
    pd.Series({"OS": 2.0, "G20": -2.0}, name="logFC").rename_axis("gene").to_csv("weights.csv")
    assert "Left out" not in run("train odd.csv sheet.csv --weights weights.csv -o m.json").err
    assert load_model("m.json").fitted_.sizes.tolist() == [6, 6]
    assert "lacks" not in run("predict m.json odd.csv").err


def test_a_marker_that_follows_the_classes_can_be_kept(run):
    MATRIX.T.assign(BRAF=(CLASSES == "A").astype(int)).T.to_csv("marker.csv")
    assert "--keep" in run("train marker.csv labels.csv -o m.json --method lps").err
    assert "BRAF" in features(run, "marker.csv labels.csv --keep BRAF")


def test_a_perfect_marker_among_others_of_0_and_1_is_no_label(run):
    (MATRIX > 9).astype(int).to_csv("mutations.csv")
    assert "Left" not in run("train mutations.csv labels.csv -o m.json").err


def test_a_class_called_null_can_be_kept(run):
    CLASSES.replace("B", "NULL").to_csv("sheet.csv")
    assert "'NULL'" in run("classify matrix.csv sheet.csv matrix.csv", 1).err
    output = run("classify matrix.csv sheet.csv matrix.csv --method lps --missing= --missing -9999")
    assert "S1,NULL" in output.out


def test_a_transposed_matrix_says_so_though_its_genes_match_a_column_of_numbers(run):
    MATRIX[:12].set_axis(range(1, 13)).T.to_csv("wide.csv")
    CLASSES.to_frame().assign(order=range(1, 13)).to_csv("sheet.csv")
    assert "looks transposed" in run("train wide.csv sheet.csv --column class -o m.json", 1).err


@pytest.mark.parametrize("heading", ["animal", "id"])
def test_the_sheet_finds_numbered_samples_beside_row_numbers(run, heading):
    animals = [2, 1, *range(3, 13)]
    MATRIX.T.set_axis(animals).reset_index(names="animal").to_csv("wide.csv")
    CLASSES.set_axis(pd.Index(animals, name=heading)).to_csv("sheet.csv")
    assert features(run, "wide.csv sheet.csv --transpose") == GENES
    assert calls(run("predict m.json matrix.csv")) == CLASSES.to_dict()


def test_a_model_without_names_takes_no_named_genes(run):
    save_model(LPSClassifier().fit(MATRIX.T.to_numpy(), CLASSES.to_numpy()), "m.json")
    assert "without gene names" in run("predict m.json matrix.csv", 1).err
    MATRIX.reset_index(drop=True).to_csv("numbered.csv")
    assert calls(run("predict m.json numbered.csv")) == CLASSES.to_dict()


def test_classify_matches_peaks_as_predict_does(run):
    masses = 2000.37 + 137.1 * np.arange(60)
    MATRIX.set_axis(pd.Index(masses.round(2), name="mz")).to_csv("peaks.csv")
    MATRIX.set_axis(pd.Index((masses + 0.13).round(2), name="mz")).to_csv("new.csv")
    run("train peaks.csv labels.csv -o m.json")
    assert run("classify peaks.csv labels.csv new.csv").out == run("predict m.json new.csv").out


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (MATRIX > 9, "text among the numbers: 'True' in line 2 under 'S0'"),
        (MATRIX.assign(S3=np.nan), "no value for any feature: 'S3'"),
        (pd.DataFrame({s: np.arange(5) + 9 * (CLASSES[s] == "A") for s in SAMPLES}), "only repeat"),
        (MATRIX[:1].rename({"G0": "Total"}), "only 1 row(s) of sums"),
    ],
)
def test_a_matrix_that_cannot_be_trained_on(run, matrix, message):
    matrix.to_csv("bad.csv")
    assert message in run("train bad.csv labels.csv -o m.json", 1).err.splitlines()[-1]


def test_errors_speak_of_the_files_and_not_of_x_and_y(run):
    MATRIX.replace(MATRIX.iat[1, 2], np.inf).to_csv("new.csv")
    assert "The matrix has 1 infinite" in run("classify matrix.csv labels.csv new.csv", 1).err
    CLASSES.mask(CLASSES.index == "S0", "C").to_csv("sheet.csv")
    for command in ("train -o m.json", "evaluate"):
        assert "The sample sheet has" in run(f"{command} matrix.csv sheet.csv --method lps", 1).err


def test_a_marker_of_missing_values_that_is_a_class_too_is_named(run):
    CLASSES.to_frame().assign(**{"class": [0, 1, 2] * 4}).to_csv("sheet.csv")
    assert (
        "The label '0' in sheet.csv" in run("train matrix.csv sheet.csv -o m.json --missing 0").err
    )


def test_a_column_of_a_table_of_statistics_serves_as_weights(run):
    pd.DataFrame({"logFC": [2, -2], "P.Value": 0.01}, ["G0", "G20"]).to_csv("top.csv")
    command = "train matrix.csv labels.csv -o m.json --weights top.csv"
    assert re.search("'logFC', 'P.Value'.*--keep", run(command, 1).err)
    assert "names no row" not in run(f"{command} --keep logFC").err
    assert "'logfc', which names no row" in run(f"{command} --keep logFC --keep logfc").err


def test_predict_names_the_option_for_a_transposed_table(run):
    MATRIX.T.to_csv("wide.csv")
    run("train matrix.csv labels.csv -o m.json --method lps")
    assert "--transpose" in run("predict m.json wide.csv", 1).err
