"""An evaluation gives the same result, to the bit, wherever its fits run."""

import joblib
import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky import get_reusable_executor
from sklearn.tree import ExtraTreeClassifier

from omiclass import AutoClassifier, LPSClassifier, evaluate


def tables(n_jobs):
    """Of weak classes, where any other draw would show. The matrix is large enough to be shared."""
    stream, y = np.random.default_rng(0), np.arange(90) % 3
    X = stream.normal(size=(90, 1500)) + 0.3 * y[:, None] * (np.arange(1500) < 40)
    models = [AutoClassifier(), LPSClassifier(), ExtraTreeClassifier()]
    result = evaluate(X, y, models, np.arange(90) // 2, n_splits=5, seed=7, n_jobs=n_jobs)
    return [field for field in result.values() if isinstance(field, pd.DataFrame)]


def assert_identical(found, expected):
    assert [a.equals(b) for a, b in zip(found, expected, strict=True)] == [True] * 6


@pytest.fixture(scope="module")
def serial():
    return tables(n_jobs=1)


def test_two_processes(serial):
    try:
        assert_identical(tables(n_jobs=2), serial)
    finally:
        get_reusable_executor().shutdown()


def test_threads(serial):
    with joblib.parallel_config("threading"):
        assert_identical(tables(n_jobs=4), serial)


def test_a_dask_cluster(serial):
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
        found = tables(n_jobs=-1)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(tasks.values()) >= 4
    assert_identical(found, serial)
