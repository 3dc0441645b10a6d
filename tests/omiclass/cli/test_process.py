"""The command as a process: signals, dying workers, and streams that are full."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from omiclass import load_golub
from omiclass.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and signals")
EVALUATE = ["evaluate", "all.csv", "labels.csv", "--method", "ccm"]
COMMAND = [sys.executable, "-m", "omiclass", *EVALUATE]


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = load_golub()
    X.iloc[:, :100].T.to_csv("all.csv")
    y.to_csv("labels.csv")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture
def busy(tmp_path):
    """A long run whose two workers share the matrix through a file in the folder `shared`."""
    psutil = pytest.importorskip("psutil")
    X, _ = load_golub()
    X.join(X.add_suffix("b")).T.round(2).to_csv("all.csv")
    Path("shared").mkdir()
    process = psutil.Popen(
        [*COMMAND, "--jobs", "2", "--splits", "20000", "-o", "table.csv"],
        stderr=subprocess.PIPE,
        env=os.environ | {"JOBLIB_TEMP_FOLDER": str(tmp_path / "shared")},
    )

    def workers():
        return [one for one in process.children() if "LokyProcess" in " ".join(one.cmdline())]

    def alive(one):
        try:
            return one.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_for(lambda: len(workers()) == 2 and list(Path("shared").rglob("*.pkl")))
    children = process.children()
    try:
        yield process, workers()
        wait_for(lambda: not any(map(alive, children)))
        assert sorted(path.name for path in Path().rglob("*")) == [
            "all.csv",
            "labels.csv",
            "shared",
        ]
    finally:
        for one in filter(alive, [process, *children]):
            one.kill()


def test_sigterm_leaves_no_worker_and_no_shared_memory(busy):
    process, _ = busy
    process.terminate()
    assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 128 + signal.SIGTERM


def test_a_killed_worker_gives_a_message(busy):
    process, workers = busy
    workers[0].kill()
    err = process.communicate(timeout=120)[1].decode()
    assert "omiclass: error: A worker process was killed" in err
    assert "Traceback" not in err
    assert process.returncode == 1


@pytest.mark.parametrize("suffix", ["pdf", "png", "svg"])
def test_a_figure_that_cannot_be_written_leaves_no_table(capsys, suffix):
    Path(f"full.{suffix}").symlink_to("/dev/full")
    assert main([*EVALUATE, "--splits", "5", "-o", "table.csv", "--plot", f"full.{suffix}"]) == 1
    assert capsys.readouterr().err.endswith(
        f"omiclass: error: full.{suffix} could not be written: No space left on device.\n"
    )
    assert not Path("table.csv").exists()


def shell(ending):
    """Run the command with the shell's redirections."""
    command = ["sh", "-c", f'"$@" {ending}', "sh", *COMMAND, "--splits", "5"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_full_stdout_gives_a_message():
    done = shell(">/dev/full")
    assert done.returncode == 1
    assert done.stderr.endswith("stdout could not be written: No space left on device.\n")
    assert "Traceback" not in done.stderr


def test_a_reader_that_has_left_is_no_error():
    done = shell("--predictions calls.csv | true")
    assert "Tested on 38 samples" in done.stderr
    assert "rror" not in done.stderr
    assert Path("calls.csv").exists()
