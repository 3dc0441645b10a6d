import argparse
from argparse import Namespace
from pathlib import Path

import pandas as pd
import pytest

from omiclass.cli.arguments import parse
from omiclass.cli.arguments.common import source
from omiclass.cli.output import INPUTS, OUTPUTS, check_destinations, deliver
from rbase_py.semantics.graphics import new_figure


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arguments(command="evaluate", **given):
    return Namespace(command=command, **dict.fromkeys(OUTPUTS) | given)


def test_every_argument_that_names_a_file_is_checked(monkeypatch):
    actions, add = [], argparse._ActionsContainer.add_argument
    monkeypatch.setattr(
        argparse._ActionsContainer, "add_argument", lambda *a, **k: actions.append(add(*a, **k))
    )
    parse(["demo"])
    files = {one.dest for one in actions if one.type is source or one.metavar == "FILE"}
    assert {"matrix", "plot"} <= files <= {*INPUTS, *OUTPUTS}


@pytest.mark.parametrize("name", INPUTS)
@pytest.mark.parametrize("output", OUTPUTS)
def test_no_result_goes_over_an_input(name, output):
    Path("given").touch()
    with pytest.raises(ValueError, match=f"{OUTPUTS[output]} is './given', among the inputs"):
        check_destinations(arguments(**{name: "given", output: "./given"}))


def test_each_result_needs_a_file_of_its_own():
    with pytest.raises(ValueError, match="-o and --predictions name the same file"):
        check_destinations(arguments(output="a.csv", predictions="./a.csv"))


def test_only_a_model_may_be_gzipped():
    check_destinations(arguments("train", output="model.json.gz"))
    with pytest.raises(ValueError, match="a model is JSON"):
        check_destinations(arguments("train", output="model.csv"))
    with pytest.raises(ValueError, match="plain text"):
        check_destinations(arguments(output="table.csv.gz"))


def test_text_tables_and_writers_are_delivered():
    args = arguments(output="model.json", plot="a.PDF", predictions="calls.tsv", peaks="note")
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
    args = arguments(output="table.csv", plot="a.png", predictions="calls.csv")
    with pytest.raises(OSError, match=r"^calls\.csv could not be written: No space left"):
        deliver(args, "new", new_figure, predictions=fail)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"table.csv": "old"}
