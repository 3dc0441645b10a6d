"""Small data sets, and R's chain of calls, for the tests of the computing steps."""

from types import SimpleNamespace

import numpy as np

from ppc_py import ppc_find_splits, ppc_make_centroid_list, ppc_predict_peaks

TOY = {
    "logmz": [7, 8, 9],
    "peaklist": [[[7, 5], [8, 1]], [[7, 6], [8, 1]], [[8, 1], [9, 4]], [[8, 1], [9, 3]]],
    "ytr": list("aabb"),
}
TOY_PARMS = {"peak_gap": 0.1, "nsplits": 1}


def train(data=TOY, parms=TOY_PARMS):
    """`model` holds the first three arguments of `ppc_predict`."""
    sites = ppc_make_centroid_list(data, parms)
    found = ppc_predict_peaks(sites, data)
    splits = ppc_find_splits(sites, found, data, parms)
    model = (sites, splits, data["logmz"])
    return SimpleNamespace(sites=sites, found=found, splits=splits, model=model)


def study(seed=0, sizes=(5, 6, 4), n_sites=12):
    """Peak lists on a coarse grid with whole heights, so that ties abound. Some may be empty."""
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    chances = rng.uniform(0.1, 0.9, (len(sizes), n_sites))
    peaklist = []
    for code in codes:
        steps = 20 * np.flatnonzero(rng.random(n_sites) < chances[code])
        steps += rng.integers(0, 3, len(steps))
        peaklist.append(np.c_[7 + steps / 512, rng.integers(1, 6, len(steps))])
    return {"logmz": 7 + np.arange(20 * n_sites) / 512, "peaklist": peaklist, "ytr": codes}


def one_spectrum(*positions):
    return {"peaklist": [[[position, 1] for position in positions]]}
