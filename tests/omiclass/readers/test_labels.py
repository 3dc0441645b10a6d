import gzip

import pandas as pd
import pytest
import rdata

from omiclass import read_labels

CSV = "sample,group\n01005,NA\ns2,B cell\ns3,NA\ns4,B cell\n"
CLEAN = {"01005": "NA", "s2": "B cell", "s3": "NA", "s4": "B cell"}
WIDE = "Age,Sample ID,Cell type\n61,01005,NA\n47,s2,B cell\n50,s3,NA\n33,s4,B cell\n"

FORMS = {
    "csv": CSV,
    "tsv": CSV.replace(",", "\t"),
    "gzip": gzip.compress(CSV.encode()),
    "semicolons": CSV.replace(",", ";"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "Excel's UTF-16": CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "title": "Samples of 2020\n" + CSV,
    "title above unusual headings": "Samples\n" + CSV.replace("sample,group", "Barcode,Outcome"),
    "padded title and empty rows": "Samples,\n,\n" + CSV.replace("\n", "\n\n"),
    "stray spaces": CSV.replace(",", " , ").replace("\n", " \n"),
    "no last line end": CSV.rstrip(),
    "no header": CSV.partition("\n")[2],
    "short header": CSV.removeprefix("sample,"),
    "a column that never varies": CSV.replace("\n", ",checked\n").replace("checked", "notes", 1),
    "separator at each end": CSV.replace("\n", ",\n"),
    "a row of totals": CSV + "Total,\n",
    "a row given twice": CSV + "s2,B cell\n",
    "names in the last column": "group,sample\nNA,01005\nB cell,s2\nNA,s3\nB cell,s4\n",
    "row numbers with gaps": ",sample,group\n0,01005,NA\n3,s2,B cell\n4,s3,NA\n9,s4,B cell\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_clean_labels(file, form):
    assert list(read_labels(file(FORMS[form])).items()) == list(CLEAN.items())


@pytest.mark.parametrize(
    "name", ["labels_vector.txt", "labels_numbered.csv", "labels_numbered.txt"]
)
def test_r_tells_the_class_na_from_a_gap_by_quotes(saved, name):
    labels = read_labels(saved / name)
    assert labels.fillna("gap").to_dict() == {
        "s1": "NA",
        "s2": "B cell",
        "s3": "gap",
        "s4": "B cell",
    }


def test_a_data_frame_that_r_saved(tmp_path):
    sheet = {"sample": ["01", "02", "03"], "group": pd.Categorical(["NA", None, "b"])}
    table = pd.DataFrame(sheet).astype({"sample": object}).assign(grade=[1.0, 2.0, 2.5])
    rdata.write_rds(tmp_path / "sheet.rds", table)
    labels = read_labels(tmp_path / "sheet.rds", "group").fillna("gap")
    assert labels.to_dict() == {"01": "NA", "02": "gap", "03": "b"}
    assert read_labels(tmp_path / "sheet.rds", "grade").tolist() == ["1", "2", "2.5"]


def test_numbers_stay_text_and_gaps_are_missing(file):
    labels = read_labels(file("id,grade\n1,01\n2,\n3,NA\n4,2\n"))
    assert labels.fillna("gap").to_dict() == {"1": "01", "2": "gap", "3": "gap", "4": "2"}


@pytest.mark.parametrize("column", ["Cell type", " cell_type", "CELL.TYPE"])
def test_choice_of_column(file, column):
    labels = read_labels(file(WIDE), column)
    assert (labels.name, labels.to_dict()) == ("Cell type", CLEAN)


def test_choice_of_the_names(file):
    labels = read_labels(file(WIDE), "cell type", samples="age")
    assert labels.index.tolist() == ["61", "47", "50", "33"]


def test_a_column_called_sample_may_hold_the_classes(file):
    path = file("array,sample\na1,tumour\na2,normal\na3,tumour\na4,normal\n")
    assert read_labels(path)["a2"] == "normal"


def test_line_breaks_in_a_note(file):
    path = file('sample,group,note\ns1,a,"one\n\ns9,b,two\n"\ns2,b,\n')
    assert read_labels(path, "group").to_dict() == {"s1": "a", "s2": "b"}


def test_series_matrix(file):
    path = file(
        '!Series_title\t"A study"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
        '!Sample_characteristics_ch1\t"tissue: liver"\t"age: 47"\n'
        '!Sample_characteristics_ch1\t""\t"tissue: lung"\n!series_matrix_table_begin\n'
    )
    assert read_labels(path, "tissue").to_dict() == {"GSM1": "liver", "GSM2": "lung"}


def test_labels_that_look_alike_are_kept_apart_with_a_warning(file):
    with pytest.warns(UserWarning, match=r"only in case or punctuation \('B cell', 'b cell.'\)"):
        assert read_labels(file(CSV + "s5,b cell.\n")).nunique() == 3


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (WIDE, None, "several columns.*'Age', 'Cell type'.*--column"),
        (WIDE, "sex", "'sex'.* no columns with that heading.*'Age'"),
        ("sample,a,a\ns1,x,y\n", "a", "2 columns with that heading"),
        (CSV + "s2,T cell\n", None, r"1 samples more than one label \('s2'\)"),
        (CSV + ",T cell\n", None, "'T cell' with no sample name"),
        (CSV + "s5", None, "1 cells in line 6.*cut off"),
        ("sample,group\ns1,\ns2,\n", None, "no labels in that column"),
        ("s1\ns2\n", None, "only one column"),
    ],
)
def test_message(file, text, column, message):
    with pytest.raises(ValueError, match=message):
        read_labels(file(text), column)
