from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def saved():
    """The files that scripts/parity/saved_objects.R wrote."""
    return Path(__file__).parents[3] / "reference_outputs" / "saved"


@pytest.fixture
def file(tmp_path):
    """Write text or bytes as they are, and return the path."""

    def write(content, name="table.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    """Write a workbook from lists of rows by sheet name. `edit` may change the last sheet."""
    import openpyxl

    def write(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(sheet)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write
