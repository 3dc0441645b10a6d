"""`load_r_data` against a server on loopback. No test reaches the real host."""

import hashlib
import http.server
import re
import shutil
import threading
from functools import partial

import pytest
import rdata

from omiclass import load_r_data
from omiclass.readers.r import data_sets

REAL_REGISTRY = data_sets._REGISTRY.read_text()


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Serve one made-up data set, and yield its file."""
    file = tmp_path / "site" / "lab" / "ages.rda"
    file.parent.mkdir(parents=True)
    rdata.write_rda(file, {"ages": {"first": 61}})
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
        host = f"http://127.0.0.1:{server.server_port}"
        real = re.sub(r"https://\S+/", f"{host}/lab/", REAL_REGISTRY)
        (tmp_path / "registry").write_text(f"ages.rda {sha256} {host}/lab/ages.rda\n{real}")
        monkeypatch.setattr(data_sets, "_REGISTRY", tmp_path / "registry")
        monkeypatch.setenv("OMICLASS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield file
        server.shutdown()


def test_a_data_set_is_downloaded_once(site):
    assert load_r_data("ages") == {"first": 61}
    site.unlink()
    assert load_r_data("ages") == {"first": 61}


def test_a_damaged_copy_is_replaced(site, tmp_path):
    load_r_data("ages")
    (tmp_path / "cache" / "ages.rda").write_bytes(b"cut")
    assert load_r_data("ages") == {"first": 61}


def test_a_changed_file_is_refused_and_not_kept(site, tmp_path):
    rdata.write_rda(site, {"ages": {"first": 16}})
    with pytest.raises(OSError, match="SHA256"):
        load_r_data("ages")
    assert list((tmp_path / "cache").iterdir()) == []


def test_a_failed_download_says_where_to_put_the_file(site):
    site.unlink()
    with pytest.raises(
        OSError, match=r"(?s)404.*save http://.*/lab/ages.rda in the folder .*cache"
    ):
        load_r_data("ages")


def test_an_unknown_name_lists_the_known_ones(site):
    with pytest.raises(ValueError, match="'data_expr'; give one of 'ages'"):
        load_r_data("data_expr")


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("DHITsig", (104,)),
        ("DHITsigENSG", (104,)),
        ("WrightCOO", (158, 1)),
        ("data.expr", (100, 40)),
        ("data.gender", (40,)),
        ("microbiome", (100, 1006)),
        ("poems", (28, 31)),
        ("rosenwald.cli", (60, 4)),
        ("rosenwald.expr", (7399, 60)),
    ],
)
def test_the_hashes_are_those_of_the_originals(site, r_data_folder, name, shape):
    shutil.copy(r_data_folder / f"{name}.rda", site.parent)
    assert load_r_data(name).shape == shape
