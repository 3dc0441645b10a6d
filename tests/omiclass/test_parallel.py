"""Chains and splits give the same result, to the bit, wherever they run."""

import threading
from collections import defaultdict

import joblib
import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky import get_reusable_executor
from sklearn.tree import ExtraTreeClassifier

from omiclass import AutoClassifier, LPSClassifier, evaluate, gibbs_cluster, repeated_holdout


def everything(n_jobs):
    """The tables of runs on weak classes, where any other draw would show."""
    stream, y = np.random.default_rng(0), np.arange(90) % 3
    X = stream.normal(size=(90, 4)) @ stream.normal(size=(4, 1500)) + stream.normal(size=(90, 1500))
    X = pd.DataFrame(X + 0.5 * y[:, None]).add_prefix("g")
    options = {"seed": 7, "n_jobs": n_jobs}
    models = [AutoClassifier(), LPSClassifier(), ExtraTreeClassifier()]
    results = [
        gibbs_cluster(X, n_chains=5, n_sweeps=8, max_clusters=4, **options),
        gibbs_cluster(X, 3, n_chains=5, n_sweeps=8, **options),
        repeated_holdout(X, y, n_iter=40, **options),
        repeated_holdout(X, y, ExtraTreeClassifier(), n_iter=4, **options),
        evaluate(X, y, models, np.arange(90) // 2, n_splits=5, **options),
    ]
    return [field for result in results for field in result.values() if hasattr(field, "equals")]


def assert_identical(found, expected):
    assert [a.equals(b) for a, b in zip(found, expected, strict=True)] == [True] * 31


@pytest.fixture(scope="module")
def serial():
    return everything(n_jobs=1)


def test_phen_17_two_processes(serial):
    try:
        assert_identical(everything(n_jobs=2), serial)
    finally:
        get_reusable_executor().shutdown()


@pytest.mark.parametrize("n_jobs", [3, 8])
def test_phen_17_any_number_of_workers(serial, n_jobs):
    with joblib.parallel_config("threading"):
        assert_identical(everything(n_jobs), serial)


@pytest.mark.parametrize("second_cohort", [False, True])
def test_threads_share_no_index_that_they_search(monkeypatch, second_cohort):
    """pandas fills an index's lookup table on first use, so another thread may see half of it."""
    threads, indexes = defaultdict(set), []

    def watched(search):
        def method(index, *arguments, **options):
            indexes.append(index)  # Keeps its id from being used again.
            if threading.current_thread() is not threading.main_thread():
                threads[id(index)].add(threading.get_ident())
            return search(index, *arguments, **options)

        return method

    monkeypatch.setattr(pd.Index, "get_indexer", watched(pd.Index.get_indexer))
    monkeypatch.setattr(pd.Index, "is_unique", property(watched(pd.Index.is_unique.__get__)))
    stream, y = np.random.default_rng(0), np.arange(60) % 2
    ids = np.arange(7, 47)  # Also each gene's level.
    X, new = (pd.DataFrame(stream.normal(ids, size=(60, 40)), columns=ids) for _ in range(2))
    models = [LPSClassifier(), ExtraTreeClassifier()] * 2
    with joblib.parallel_config("threading"):
        evaluate(X, y, models, test=(new, y) if second_cohort else None, n_jobs=4)
    assert {len(some) for some in threads.values()} == {1}


def test_phen_17_a_dask_cluster(serial):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Even without a dashboard the scheduler serves HTTP, by default on a fixed port.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config("dask"),
    ):
        found = everything(n_jobs=-1)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(tasks.values()) >= 4
    assert_identical(found, serial)
