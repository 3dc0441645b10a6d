"""The data sets of the R packages' manuals, downloaded from their authors on first use."""

from typing import Any

from omiclass.core.extras import require
from omiclass.readers.r.results import read_r
from rbase_py.plumbing.messages import a_few

_HOST = "https://raw.githubusercontent.com"
# Each original's folder of data at a fixed commit, and the SHA-256 of its files.
_FOLDERS = {
    "cran/CCM/dd3cd29e115bcf6138e2788d325a39675ffee184/data": {
        "data.expr": "34fcd176880895d9c4c81622880ec2e01e5c4591a593f9c18c4eb2b9f7fa3aae",
        "data.gender": "0912badbca190aec5728fc1527b41a99b7b0ec22ffc06b48039661c3fd18b5a4",
    },
    "ajiangsfu/PRPS/f211ea72810cf91a58e538d690600619cdc4ab5e/inst/extdata": {
        "rosenwald.expr": "2a3d01b0e5193fabd39637c0d08cb72f4dbc757dcea392896abb4f384845c95e",
        "rosenwald.cli": "f29f30560d370627392e8bf4e0f7d801b3ea33de4dd91ba63fc9ec94717b5f0f",
        "WrightCOO": "af014c76ac91e038f640594c39c347153b0d38d142fcdf6708ef7f3cf19a555d",
        "DHITsig": "d402b5ef53e75abf5c9c2278f841e5105f17d422059161ad4b4f1de1b54ee941",
        "DHITsigENSG": "ed8f7aebcba279b61e7a68ce2b044daed8cafc258d7ff9c3a826c48f2fb1e668",
    },
    "larssnip/mpda/6ffdc19c4bc3b1128f43dc1a41b641c6996321b7/data": {
        "microbiome": "85ef0c4fb59736128bf85a93a36c24728002b3e314245c979b570fcbe0fc5db4",
        "poems": "c2c05aa0a214d9f0ed3d81511cba1d641ee5054d4aa9a2b71c15ec4d7bdaf3c2",
    },
}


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
    sources = {each: (folder, files[each]) for folder, files in _FOLDERS.items() for each in files}
    if name not in sources:
        raise ValueError(f"name is {name!r}; give one of {a_few(sources, len(sources))}.")
    folder, sha256 = sources[name]
    file = f"{name}.rda"
    pooch = require("pooch", "r", file)
    url, registry = f"{_HOST}/{folder}/", {file: sha256}
    cache = pooch.create(pooch.os_cache("omiclass"), url, env="OMICLASS_CACHE", registry=registry)
    try:
        path = cache.fetch(file)
    except (OSError, ValueError) as error:  # The latter for a wrong hash.
        raise OSError(
            f"{name} could not be downloaded: {error}\n"
            f"Try again, or save {url}{file} in the folder {cache.abspath}."
        ) from error
    return read_r(path)
