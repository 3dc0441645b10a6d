"""The data sets of the R packages' manuals, downloaded from their authors on first use."""

from pathlib import Path
from typing import Any

from omiclass.core.extras import require
from omiclass.readers.r.results import read_r
from rbase_py.plumbing.messages import a_few

_REGISTRY = Path(__file__).with_suffix(".txt")


def load_r_data(name: str) -> Any:
    """Load a data set of CCM, PRPS or mpda, as R's `data(name)` does.

    The first call downloads it from the package's repository on GitHub and checks its hash. It is
    kept in your cache folder, or in the one that the environment variable OMICLASS_CACHE names.

    Parameters
    ----------
    name : str
        "data.expr" or "data.gender" (CCM); "rosenwald.expr", "rosenwald.cli", "WrightCOO",
        "DHITsig" or "DHITsigENSG" (PRPS); "microbiome" or "poems" (mpda). ppc has no data.

    Returns
    -------
    DataFrame or Series
        As `read_r` returns it, in R's orientation.
    """
    file = f"{name}.rda"
    pooch = require("pooch", "r", file)
    cache = pooch.create(pooch.os_cache("omiclass"), base_url="", env="OMICLASS_CACHE")
    cache.load_registry(_REGISTRY)
    if file not in cache.registry:
        known = [Path(each).stem for each in cache.registry]
        raise ValueError(f"name is {name!r}; give one of {a_few(known, len(known))}.")
    try:
        path = cache.fetch(file)
    except (OSError, ValueError) as error:  # The latter for a wrong hash.
        raise OSError(
            f"{name} could not be downloaded: {error}\n"
            f"Try again, or save {cache.get_url(file)} in the folder {cache.abspath}."
        ) from error
    return read_r(path)
