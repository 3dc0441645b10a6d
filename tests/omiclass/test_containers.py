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
def test_sparse_matrices_and_either_memory_order(name, convert):
    model = getattr(omiclass, name)()
    expected = model.fit(np.ascontiguousarray(X), Y).predict_proba(NEW.to_numpy())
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
def test_an_h5ad_file_is_read_from_disk(tmp_path, convert):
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
@pytest.mark.parametrize("name", ["AutoClassifier", "CCMClassifier", "LPSClassifier"])
def test_a_large_sparse_matrix_is_never_made_dense(name):
    values = sparse.random(600, 50_000, 0.01, "csr", random_state=np.random.default_rng(0))
    y = np.arange(600) % 2
    model = getattr(omiclass, name)().fit(values[:50], y[:50])  # Loads the libraries.
    tracemalloc.start()
    model.fit(values, y, groups=False).predict(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 600 * 50_000 * 8 / 2


@pytest.mark.parametrize("name", ["AutoClassifier", "CCMClassifier", "PRPSClassifier"])
def test_data_too_large_for_one_block_give_one_model_in_either_memory_order(name):
    X, y = cohort((40, 30, 20), genes=25_000)
    by_sample, by_feature = (
        getattr(omiclass, name)().fit(np.asarray(X, order=order), y, groups=False) for order in "CF"
    )
    assert_same(*(model.predict_proba(X.to_numpy()[::9]) for model in (by_sample, by_feature)))
