"""Settings shared by the tests and by the examples in the docs and docstrings."""

import os
import sys
import warnings
from pathlib import Path

import pytest
from hypothesis import settings

# The tests run in several processes, whose threads would only compete.
os.environ.update(MPLBACKEND="agg", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _leave_nothing_behind(request):
    """Run examples in a scratch folder, and close the figures that any test opened."""
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture(scope="session")
def r_data_folder():
    """The folder that holds the originals' own data sets, which the project does not ship."""
    if not os.environ.get("OMICLASS_R_DATA"):
        pytest.skip("OMICLASS_R_DATA does not name a folder with the originals' data sets")
    return Path(os.environ["OMICLASS_R_DATA"])


@pytest.fixture(scope="session")
def r_data(r_data_folder):
    """Load one of the originals' data sets by name, such as "data.expr"."""
    import rdata

    def load(name):
        with warnings.catch_warnings(action="ignore"):
            return rdata.read_rda(r_data_folder / f"{name}.rda")[name]

    return load
