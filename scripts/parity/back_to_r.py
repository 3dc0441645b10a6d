"""Check that the R originals take what `write_r` wrote, and give the ports' numbers with it."""

import argparse
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import ccm_py
import lps_py
import ppc_py
from omiclass import like_r, write_r
from omiclass.testing import assert_matches_r

_TESTERS: list[Any] = [lps_py.LPStesting, lps_py.PRPStesting, lps_py.PStesting] * 2
_TESTERS += [lps_py.PRPSSLextension, lps_py.PSSLextension]


def make_case(seed: int) -> dict[str, Any]:
    """Each kind of result that `write_r` takes, trained on simulated data."""
    rng = np.random.default_rng(seed)
    groups = np.tile(["GCB", "ABC"], 30)
    values = rng.normal(8, 1, (30, 60))
    values[:10] += np.outer(np.tile([2, -2], 5), groups == "ABC")
    cohort = pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0)
    train, new, groups = cohort.iloc[:, :40], cohort.iloc[::-1, 40:], groups[:40]
    chosen: dict[str, Any] = {"groupInfo": groups, "refGroup": "GCB", "topN": 8}
    lps = lps_py.LPStraining(train, **chosen)
    weights = lps.LPS_pars.weights.iloc[:, 0]
    given: dict[str, Any] = {"weights": weights, "groupInfo": groups, "refGroup": "GCB"}
    models = {
        "LPS": lps,
        "PRPS": lps_py.PRPStraining(train, **chosen),
        "PS": lps_py.PStraining(train, **chosen),
        "LPS_given": lps_py.LPStrainingWithWeights(train, **given),
        "PRPS_given": lps_py.PRPStrainingWithWeights(train, **given),
        "PS_given": lps_py.PStrainingWithWeights(train, **given),
        "PRPS_self": lps_py.PRPSstableSLwithWeights(train, weights, ratioRange=(0.4, 0.6)),
        "PS_self": lps_py.PSstableSLwithWeights(train, weights, ratioRange=(0.4, 0.6)),
    }
    case = {"seed": seed, "models": models, "new": new, "groups": groups}
    return case | {"K": ccm_py.create_ccm(new, train), "ppc": _ppc_steps(rng)}


def _ppc_steps(rng: np.random.Generator) -> dict[str, Any]:
    ytr, peaklist = ["ill", "well"] * 10, []
    for label in ytr:
        places = np.array([7.0, 7.2 if label == "ill" else 7.4, 7.6, 7.8])
        peaks = np.column_stack([places + rng.normal(0, 0.002, 4), rng.uniform(1, 9, 4)])
        peaklist.append(peaks[[True, True, *(rng.random(2) < 0.7)]])
    data = {"peaklist": peaklist, "logmz": np.linspace(6.9, 7.9, 500), "ytr": ytr}
    data["sample_labels"] = [f"s{at}" for at in range(len(ytr))]
    parms = {"peak_gap": 0.02, "recluster": False, "nsplits": 3, "fix_at_one": False, "nperms": 3}
    sites = ppc_py.ppc_make_centroid_list(data, parms)
    found = ppc_py.ppc_predict_peaks(sites, data)
    splits = ppc_py.ppc_find_splits(sites, found, data, parms)
    fit = ppc_py.ppc_predict(sites, splits, data["logmz"], peaklist)
    steps = {"data": data, "parms": parms, "sites": sites, "found": found, "splits": splits}
    fdr = ppc_py.ppc_fdr(data, sites, found, splits, fit, parms)
    return steps | {"fit": fit, "cv": ppc_py.ppc_cv(fit, data, parms), "fdr": fdr}


def use(case: dict[str, Any]) -> dict[str, Any]:
    """The calls of use_written.R."""
    models, ppc, stream = case["models"], case["ppc"], ppc_py.RandomStream(case["seed"])
    sites, data, parms = ppc["sites"], ppc["data"], ppc["parms"]
    tests = zip(models, _TESTERS, strict=True)
    return {
        "calls": {name: test(models[name], case["new"]) for name, test in tests},
        "from_table": lps_py.LPStesting(models["LPS"], case["new"]),
        "ccm": ccm_py.predict_ccm(case["K"], case["groups"]),
        "fit": ppc_py.ppc_predict(
            sites, ppc["splits"], data["logmz"], data["peaklist"], seed=stream
        ),
        "splits": ppc_py.ppc_find_splits(sites, ppc["found"], data, parms, seed=stream),
        "cv": ppc_py.ppc_cv(ppc["fit"], data, parms, seed=stream),
        "sites": ppc_py.ppc_make_centroid_list(data, parms),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m scripts.parity.back_to_r", description=__doc__)
    parser.add_argument("--cases", type=int, default=20, help="number of cases (default 20)")
    parser.add_argument("--seed", type=int, default=1, help="seed of the first case (default 1)")
    parser.add_argument("--rscript", default="Rscript", help="the R to run (default Rscript)")
    given = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # Of the small simulated data.
    with like_r(), tempfile.TemporaryDirectory() as folder:
        cases = [make_case(seed) for seed in range(given.seed, given.seed + given.cases)]
        written, answers = Path(folder, "written.rds"), Path(folder, "answers.rds")
        write_r(cases, written)
        script = Path(__file__).with_name("use_written.R")
        subprocess.run([given.rscript, script, written, answers], check=True)
        assert_matches_r([use(case) for case in cases], answers)
    print(f"R took all results of {given.cases} cases, and gave the ports' numbers.")
