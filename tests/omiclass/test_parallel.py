"""Chains and splits give the same result, to the bit, wherever they run."""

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
