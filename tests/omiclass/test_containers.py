"""Every container gives the calls that a DataFrame gives."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import omiclass
from tests.omiclass.cohorts import cohort, each_estimator

(X, Y), (NEW, _) = cohort(), cohort((10, 10), seed=1)


def assert_same(ours, expected):
    np.testing.assert_allclose(ours, expected, rtol=1e-9)


def annotated(frame, convert=sparse.csr_matrix, **obs):
    anndata = pytest.importorskip("anndata")
    layers = {"logs": convert(frame.to_numpy())}
    obs, var = pd.DataFrame(obs, frame.index), pd.DataFrame(index=frame.columns)
    return anndata.AnnData(np.zeros(frame.shape), obs, var, layers=layers)


def as_polars(frame):
    return pytest.importorskip("polars").DataFrame(frame.to_dict("list"))


def as_arrow(frame):
    return pytest.importorskip("pyarrow").table(frame.to_dict("list"))


def as_xarray(frame):
    return pytest.importorskip("xarray").DataArray(frame)


@pytest.mark.parametrize("convert", [as_polars, as_arrow, as_xarray])
def test_other_frames_keep_their_column_names(convert):
    expected = omiclass.LPSClassifier().fit(X, Y).predict_proba(NEW)
    model = omiclass.LPSClassifier().fit(convert(X), Y.to_numpy())
    assert_same(model.predict_proba(convert(NEW.iloc[:, ::-1])), expected)


@each_estimator
@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.csc_array, np.asfortranarray])
def test_sparse_matrices_and_either_memory_order(name, convert, monkeypatch):
    model = getattr(omiclass, name)()
    expected = model.fit(np.ascontiguousarray(X), Y).predict_proba(NEW)
    monkeypatch.setattr("omiclass.core.samples.BULK", 1500)
    model.fit(convert(X.to_numpy()), Y)
    np.testing.assert_allclose(model.predict_proba(convert(NEW.to_numpy())), expected, rtol=1e-5)


def test_anndata_gives_a_layer_and_labels():
    pairs = (np.arange(40) // 2).astype(str)
    expected = omiclass.LPSClassifier().fit(X, Y, pairs).calls(NEW)
    data = annotated(X, kind=Y, donor=pairs)
    model = omiclass.LPSClassifier(layer="logs").fit(data, "kind", groups="donor")
    pd.testing.assert_frame_equal(model.calls(annotated(NEW.iloc[:, ::-1])), expected)
    pd.testing.assert_frame_equal(model.calls(NEW), expected)
    with pytest.raises(ValueError, match="obs has 'kind', 'donor'"):
        model.fit(data, "type")
    with pytest.raises(ValueError, match="the AnnData has 'logs'"):
        omiclass.LPSClassifier(layer="raw").fit(data, "kind")


@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.csc_matrix, np.array])
def test_an_h5ad_file_is_read_from_disk(tmp_path, convert, monkeypatch):
    monkeypatch.setattr("omiclass.core.samples.BULK", 1500)
    annotated(X, convert, kind=Y).write_h5ad(tmp_path / "train.h5ad")
    annotated(NEW.iloc[:, ::-1], convert).write_h5ad(tmp_path / "new.h5ad")
    model = omiclass.LPSClassifier(layer="logs").fit(tmp_path / "train.h5ad", "kind")
    expected = omiclass.LPSClassifier().fit(X, Y).calls(NEW)
    pd.testing.assert_frame_equal(model.calls(tmp_path / "new.h5ad"), expected)
    (tmp_path / "cut.h5ad").write_bytes((tmp_path / "new.h5ad").read_bytes()[:3000])
    with pytest.raises(ValueError, match=r"cut\.h5ad is cut off"):
        model.calls(tmp_path / "cut.h5ad")


def test_a_dask_array_is_called_on_a_cluster():
    array, distributed = map(pytest.importorskip, ("dask.array", "distributed"))
    model, new = omiclass.AutoClassifier().fit(X, Y), pd.concat([NEW, 2 ** NEW[:2]]).to_numpy()
    with pytest.warns(UserWarning, match="2 sample.*20, 21.*mapped"):
        expected = model.predict_proba(new)
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster), pytest.warns(UserWarning, match="20, 21.*mapped"):
        assert_same(model.predict_proba(array.from_array(new, chunks=(7, 64))), expected)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["CCMClassifier", "LPSClassifier"])
def test_a_sparse_matrix_is_never_made_dense(name, monkeypatch):
    monkeypatch.setattr("omiclass.core.samples.BULK", 20_000)
    values = sparse.random(12000, 200, 0.02, "csr", random_state=0)
    model = getattr(omiclass, name)(normalize="always")
    model.fit(values[:50], np.arange(50) % 2)  # Loads the libraries.
    tracemalloc.start()
    model.fit(values, np.arange(12000) % 2).predict(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12000 * 200 * 8 / 2


@pytest.mark.parametrize(
    "model",
    [
        omiclass.AutoClassifier(),
        omiclass.CCMClassifier(),
        omiclass.PRPSClassifier(),
        omiclass.LPSClassifier(standardization=True, weight_method="SpearmanR"),
    ],
    ids=repr,
)
def test_folds_that_are_read_again_give_the_same_model(model, monkeypatch):
    X, y = cohort((12, 9, 7))
    expected = model.fit(X, y).predict_proba(NEW)
    monkeypatch.setattr("omiclass.core.samples.Samples.can_hold", lambda self, count: False)
    assert_same(model.fit(X, y).predict_proba(NEW), expected)


def test_a_large_cohort_is_validated_on_every_fold():
    # Every fifth sample of each class is checked, and there are five folds.
    y = np.arange(5000) % 2
    X = np.random.default_rng(0).normal(size=(5000, 5)) + 2 * y[:, None]
    assert omiclass.LPSClassifier(top_n=5).fit(X, y, groups=False).cv_accuracy_ > 0.95
