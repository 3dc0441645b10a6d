import os
import re
import signal
import sys
import time

import joblib
import pytest
import tqdm
from joblib.externals.loky import get_reusable_executor

from omiclass.core.jobs import run_jobs
from rbase_py.plumbing.messages import progress, warn


@pytest.fixture
def eager_bars(monkeypatch):
    """Bars as in a notebook, which tqdm draws at once and at every step."""
    bar = tqdm.tqdm
    eager = {"delay": 0, "mininterval": 0}
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setattr(tqdm, "tqdm", lambda *given, **options: bar(*given, **options | eager))


def nap(seconds):
    time.sleep(seconds)
    return seconds


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_the_bar_moves_with_each_job(eager_bars, capsys, n_jobs):
    with joblib.parallel_config("threading"):
        assert run_jobs(nap, [(0.1,), (0.05,), (0.0,)], n_jobs, "Naps") == [0.1, 0.05, 0]
    assert re.findall(r"(\d)/3", capsys.readouterr().err) == ["0", "1", "2", "3"]


def test_only_long_work_gets_a_bar_and_before_its_first_job_ends(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    run_jobs(nap, [(0.0,)], 1, "Short")
    run_jobs(nap, [(2.6,)], 1, "Long")
    shown = capsys.readouterr().err
    assert "0/1" in shown
    assert "Short" not in shown


def test_a_job_shows_no_bar_of_its_own(eager_bars, capsys):
    run_jobs(lambda: [nap(x) for x in progress([0.05, 0.05], "Inner")], [()], 1, "Outer")
    assert set(re.findall("Inner|Outer", capsys.readouterr().err)) == {"Outer"}


@pytest.mark.parametrize("terminal", [True, False])
def test_outside_a_notebook_only_a_terminal_gets_a_bar(eager_bars, monkeypatch, capsys, terminal):
    monkeypatch.delitem(sys.modules, "ipykernel")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    run_jobs(nap, [(0.05,)], 1, "Naps")
    assert ("Naps" in capsys.readouterr().err) == terminal


def test_there_need_be_no_stderr(eager_bars, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert run_jobs(nap, [(0.05,)], 1, "Naps") == [0.05]


@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_the_workers_warnings_reach_the_caller_once(backend):
    with joblib.parallel_config(backend), pytest.warns(UserWarning, match="^[ab]$") as caught:
        run_jobs(warn, [("a",), ("b",), ("a",)], 2, "Jobs")
    get_reusable_executor().shutdown()
    assert [str(one.message) for one in caught if one.category is UserWarning] == ["a", "b"]


def test_a_killed_worker_gives_a_plain_error():
    with pytest.raises(ChildProcessError, match="worker process was killed"):
        run_jobs(lambda: os.kill(os.getpid(), signal.SIGTERM), [(), ()], 2, "Jobs")
