from argparse import Namespace
from pathlib import Path

import pandas as pd
import pytest

from omiclass.cli.arguments import parse
from omiclass.cli.output import check_destinations, deliver
from rbase_py.semantics.graphics import new_figure


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(command):
    check_destinations(parse(command.split()))


@pytest.mark.parametrize(
    "command",
    [
        "train given s -o",
        "train m given -o a.json --plot",
        "train m s --features given -o a.json --peaks",
        "classify m s given -o",
        "classify m s new --weights given -o",
        "predict given new -o",
        "predict model new --gene-map given --plot",
        "evaluate m s --test given --predictions",
        "evaluate m s --test t --test-labels given -o",
        "cluster m --labels given --markers",
    ],
)
def test_no_result_goes_over_an_input(command):
    Path("given").touch()
    with pytest.raises(ValueError, match=f"{command.split()[-1]} is './given', among the inputs"):
        check(f"{command} ./given")


def test_each_result_needs_a_file_of_its_own():
    with pytest.raises(ValueError, match="-o and --predictions name the same file"):
        check("evaluate m s -o a.csv --predictions ./a.csv")


@pytest.mark.parametrize(
    ("command", "written", "refused"),
    [
        ("train m s -o", "v1.2.json a.JSON.gz model", "a.csv a.pkl a.gz"),
        ("predict m new -o", "a.csv a.TSV a.txt /dev/null", "a.h5ad a.xlsx a.csv.gz a.json"),
        ("predict m new --plot", "a.png a.PDF", "a.csv figure"),
    ],
)
def test_a_suffix_that_is_not_written_is_refused(command, written, refused):
    for name in written.split():
        check(f"{command} {name}")
    for name in refused.split():
        with pytest.raises(ValueError, match=f"is '{name}'; end it in one of"):
            check(f"{command} {name}")


def test_text_tables_and_writers_are_delivered():
    args = Namespace(output="model.json", plot="a.PDF", predictions="calls.tsv", peaks="note")
    table = pd.DataFrame({"sample": ["=a"], "p": [0.5]})
    deliver(args, lambda path: path.write_text("{}"), new_figure, predictions=table, peaks="é")
    files = {path.name: path.read_bytes() for path in Path().iterdir()}
    assert files.pop("a.PDF").startswith(b"%PDF")
    assert files == {
        "model.json": b"{}",
        "calls.tsv": b"sample\tp\n'=a\t0.5\n",
        "note": "é".encode(),
    }


def test_if_the_last_write_fails_no_file_changes():
    def fail(path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    Path("table.csv").write_text("old")
    args = Namespace(output="table.csv", plot="a.png", predictions="calls.csv")
    with pytest.raises(OSError, match=r"^calls\.csv could not be written: No space left"):
        deliver(args, "new", new_figure, predictions=fail)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"table.csv": "old"}
