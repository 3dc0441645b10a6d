import datetime
import re
import sys
import zipfile

import pytest

from omiclass import read_labels, read_matrix
from tests.omiclass.readers.test_matrix_forms import assert_clean

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["gene", "01005", "TCGA-AB-1"], [7157, 1.5, 4], ["NA", None, 0.1], ["HLA-A", -3, 1e-20]]


def rewrite(path, old, new):
    """Change the first sheet's XML, for what openpyxl does not write."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[SHEET], count = re.subn(old, new, members[SHEET])
    assert count
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_plain_sheet(workbook):
    assert_clean(read_matrix(workbook(data=ROWS)))


def test_notes_first_then_a_title_and_a_margin(workbook):
    rows = [[None, "Table S1"], [], *([None, *row] for row in ROWS)]
    assert_clean(read_matrix(workbook(notes=[["Read me"]], data=rows)))


def test_a_number_shown_with_leading_zeros_keeps_them(workbook):
    def edit(sheet):
        sheet["B1"] = 1005
        sheet["B1"].number_format = "00000"

    assert_clean(read_matrix(workbook(edit, data=ROWS)))


def test_gaps_at_the_end_of_a_row(workbook):
    matrix = read_matrix(workbook(data=[*ROWS, ['a "b"', 1]]))
    assert matrix.loc['a "b"'].isna().tolist() == [False, True]


def test_several_tables(workbook):
    path = workbook(data=ROWS, samples=[["sample", "grade"], [1005, 1], [1006, 2]])
    with pytest.warns(UserWarning, match="more tables, on 'samples'. Sheet 'data' was read"):
        assert_clean(read_matrix(path))
    assert read_labels(path, sheet="samples").to_dict() == {"1005": "1", "1006": "2"}
    with pytest.raises(ValueError, match="use one of 'data', 'samples'"):
        read_matrix(path, sheet="other")


def test_gene_stored_as_a_date(workbook):
    with pytest.raises(ValueError, match=r"turned into dates \('2021-03-01'\)"):
        read_matrix(workbook(data=[*ROWS, [datetime.date(2021, 3, 1), 1, 2]]))


def test_formula_gives_its_stored_result_or_a_message(workbook):
    path = workbook(data=[ROWS[0], ROWS[1], ["NA", None, "=1/10"], ROWS[3]])
    with pytest.raises(ValueError, match="formula with no stored result in cell C3"):
        read_matrix(path)
    assert_clean(read_matrix(rewrite(path, b"</f><v( ?/>|></v>)", b"</f><v>0.1</v>")))


def test_wrong_stated_size_cuts_nothing(workbook):
    assert_clean(read_matrix(rewrite(workbook(data=ROWS), b'ref="A1:C4"', b'ref="A1:B2"')))


def test_cut_off_or_damaged(workbook, file):
    path = workbook(data=ROWS)
    for broken in (file(path.read_bytes()[:-100]), rewrite(path, b"</sheetData>", b"")):
        with pytest.raises(ValueError, match="cut off or damaged"):
            read_matrix(broken)


def test_without_calamine(workbook, monkeypatch):
    path = workbook(data=ROWS)
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ImportError, match=r"needs python_calamine.*omiclass\[excel\]"):
        read_matrix(path)


def test_a_whole_number_stored_with_a_point_is_a_plain_name(workbook):
    assert_clean(read_matrix(rewrite(workbook(data=ROWS), b">7157<", b">7157.0<")))


def test_a_hidden_sheet_is_read_only_by_name(workbook):
    def edit(sheet):
        sheet.parent["old"].sheet_state = "hidden"
        sheet.parent.active = 1

    path = workbook(edit, old=[["gene", "a"], ["g", 99]], final=ROWS)
    assert_clean(read_matrix(path))
    assert read_matrix(path, sheet="old").iat[0, 0] == 99


def test_strict_ooxml(workbook, tmp_path):
    old, new = b"http://schemas.openxmlformats.org/", b"http://purl.oclc.org/ooxml/"
    with (
        zipfile.ZipFile(workbook(data=ROWS)) as usual,
        zipfile.ZipFile(tmp_path / "strict.xlsx", "w") as strict,
    ):
        for name in usual.namelist():
            pattern = re.escape(old) + rb"(spreadsheetml|officeDocument)/2006/"
            strict.writestr(name, re.sub(pattern, new + rb"\1/", usual.read(name)))
    assert_clean(read_matrix(tmp_path / "strict.xlsx"))


def test_an_error_cell_is_no_gap(workbook):
    with pytest.raises(ValueError, match="'#DIV/0!' in line 5"):
        read_matrix(workbook(data=[*ROWS, ["MYC", "#DIV/0!", 1]]))


def test_a_far_cell_is_refused_but_far_formatting_does_no_harm(workbook):
    def edit(sheet):
        sheet["XFD900000"].number_format = "0.0"

    assert_clean(read_matrix(workbook(edit, data=ROWS)))
    with pytest.raises(ValueError, match="limit of 25,000,000 cells"):
        read_matrix(workbook(lambda sheet: sheet.cell(900_000, 16_000, 1), data=ROWS))


def test_merged_labels_hold_for_every_row_but_a_merged_title_is_no_header(workbook):
    def edit(sheet):
        for cells in ("A1:B1", "B3:B4", "B5:B6"):
            sheet.merge_cells(cells)

    rows = [["Samples"], ["sample", "class"], ["a", "T"], ["b"], ["c", "N"], ["d"]]
    assert read_labels(workbook(edit, data=rows)).to_dict() == dict(
        zip("abcd", "TTNN", strict=True)
    )


def test_classes_merged_across_a_matrix(workbook):
    def edit(sheet):
        for cells in ("B2:C2", "D2:E2"):
            sheet.merge_cells(cells)

    rows = [["gene", *"abcd"], ["class", "T", None, "N"], ["MYC", 1, 2, 3, 4]]
    assert read_labels(workbook(edit, data=rows), "class").tolist() == list("TTNN")


@pytest.mark.parametrize("last_row", [b"<row>", b'<row r="900000">'])
def test_cells_that_state_no_place_are_counted(workbook, last_row):
    cell = b"<c><v>1</v></c>"
    narrow = (b"<row>" + cell + b"</row>") * (2000 if last_row == b"<row>" else 1)
    rows = narrow + last_row + cell * 16_000 + b"</row></sheetData>"
    with pytest.raises(ValueError, match="limit of 25,000,000 cells"):
        read_matrix(rewrite(workbook(data=ROWS), b"</sheetData>", rows))
