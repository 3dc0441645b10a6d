"""Parquet and h5ad, and the formats that are not read."""

import gzip
import io
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from omiclass import read_labels, read_matrix
from omiclass.core.samples import as_samples
from rbase_py.plumbing import limits
from tests.omiclass.readers.test_matrix_forms import CLEAN, assert_clean


@pytest.mark.parametrize("table", [CLEAN, CLEAN.reset_index(names="gene"), CLEAN.astype("Float64")])
def test_parquet_matrix(file, table):
    assert_clean(read_matrix(file(table.to_parquet())))


def test_parquet_with_samples_in_rows_serves_as_sheet_too(file):
    path = file(gzip.compress(CLEAN.T.assign(kind=pd.Categorical(["a", None])).to_parquet()))
    with pytest.warns(UserWarning, match="'kind'"):
        assert_clean(read_matrix(path, transpose=True))
    assert read_labels(path, "kind").fillna("gap").to_dict() == {"01005": "a", "TCGA-AB-1": "gap"}


@pytest.fixture(params=[np.asarray, sparse.csr_matrix])
def h5ad(tmp_path, request):
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"kind": ["a", "a"], "grade": [1.0, np.nan]}, CLEAN.columns)
    var = pd.DataFrame({"symbol": ["x", "y", "z"]}, CLEAN.index)
    values = request.param(CLEAN.T.to_numpy())
    anndata.AnnData(values, obs, var, layers={"twice": 2 * values}).write_h5ad(tmp_path / "a")
    return tmp_path / "a"


def test_h5ad(h5ad):
    assert_clean(read_matrix(h5ad))
    assert_clean(read_matrix(h5ad, sheet="twice", transpose=True) / 2)
    assert read_matrix(h5ad, like=["x", "y"]).index.tolist() == ["x", "y", "z"]
    assert read_labels(h5ad, "grade").fillna("gap").to_dict() == {"01005": "1", "TCGA-AB-1": "gap"}


def test_h5ad_faults(h5ad, file, monkeypatch):
    with pytest.raises(ValueError, match=r"no layer 'x'.*'X', 'twice'"):
        read_matrix(h5ad, sheet="x")
    with pytest.raises(ValueError, match="cut off or damaged"):
        read_matrix(file(h5ad.read_bytes()[:2000]))
    monkeypatch.setattr(limits, "CELLS", 5)
    with pytest.raises(ValueError, match="limit of 5 cells"):
        read_matrix(h5ad)


def test_raw_is_chosen_like_a_layer(tmp_path):
    data = pytest.importorskip("anndata").AnnData(CLEAN.T)
    data.raw = data
    data = data[:, :1].copy()
    data.write_h5ad(tmp_path / "a.h5ad")
    assert_clean(read_matrix(tmp_path / "a.h5ad", sheet="raw"))
    for X in (data, tmp_path / "a.h5ad"):
        samples = as_samples(X, "raw")
        assert_clean(pd.DataFrame(samples.read(), samples.rows, samples.columns).T)


@pytest.mark.parametrize(("part", "shape"), [("X", (30_000, 30_000)), ("obs/_index", (10**9,))])
def test_h5ad_that_states_more_than_it_holds(h5ad, part, shape):
    with pytest.importorskip("h5py").File(h5ad, "r+") as stored:
        del stored[part]
        stored.create_dataset(part, shape, "f4", chunks=True)
    with pytest.raises(ValueError, match="the limit"):
        read_matrix(h5ad)


def test_parquet_has_the_limit_of_rows_that_text_has(file, monkeypatch):
    monkeypatch.setattr(limits, "LINES", 2)
    with pytest.raises(ValueError, match="limit of 2 rows"):
        read_matrix(file(CLEAN.to_parquet(row_group_size=1)))


def test_other_hdf5(tmp_path):
    pytest.importorskip("anndata")
    with pytest.importorskip("h5py").File(tmp_path / "a.h5", "w") as stored:
        stored["matrix"] = [1.0]
    with pytest.raises(ValueError, match="HDF5 file, such as loom"):
        read_matrix(tmp_path / "a.h5")


def written(write):
    write(content := io.BytesIO())
    return content.getvalue()


def zipped(content):
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("counts.csv", "gene,a\ng,1\n")


UNREAD = {
    "Feather": written(CLEAN.to_feather),
    "NumPy": written(lambda content: np.save(content, CLEAN)),
    "pickle": pickle.dumps(CLEAN),
    "zip archive.*counts.csv": written(zipped),
    "Matrix Market": gzip.compress(
        b"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n"
    ),
    "web page": b"<!DOCTYPE html>\n<html><body>404, not found</body></html>",
    "JSON": CLEAN.to_json().encode(),
    "SOFT": b"^DATABASE = Geo\n!Database_name = Gene Expression Omnibus\n",
}


@pytest.mark.parametrize("reader", [read_matrix, read_labels])
@pytest.mark.parametrize("kind", UNREAD)
def test_a_format_that_is_not_read_is_named(file, reader, kind):
    with pytest.raises(ValueError, match=f"{kind}.*not read"):
        reader(file(UNREAD[kind]))
