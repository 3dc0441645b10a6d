"""Pickle each estimator and kind of result, with its answers.

Each file was written by its release (0.1.0 is commit fb0c3d7) on the libraries of `.ci/oldest.txt`.
It is never written again; a release that changes what is pickled adds one of its own.

    python -m tests.stored.make_pickles FILE
"""

import lzma
import pickle
import sys
import warnings
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import ccm_py
import lps_py
import mpda_py
import omiclass
import ppc_py
from tests.stored.answers import answers

rng = np.random.default_rng(0)


def cohort(n_classes, n=24, p=30):
    codes = np.arange(n) % n_classes
    values = rng.normal(8, 1, (n, p)) + 1.5 * (np.arange(p) % 5 == codes[:, None])
    X = pd.DataFrame(values.round(2)).add_prefix("g").rename("s{}".format)
    return X, pd.Series(np.array(["a", "b", "c"])[codes], X.index)


def spectra(n=16):
    mz, codes = np.linspace(2000, 4000, 200), np.arange(n) % 2
    heights = rng.uniform(5, 10, (n, 4)) + 12 * (np.arange(4) == codes[:, None])
    shapes = np.exp(-(((mz - np.c_[[2400, 2800, 3200, 3600]]) / 15) ** 2))
    X = pd.DataFrame((heights @ shapes + rng.uniform(1, 2, (n, 200))).round(2), columns=mz)
    X = X.rename("s{}".format)
    return X, pd.Series(np.array(["a", "b"])[codes], X.index)


def estimators():
    for k in (2, 3):
        (X, y), new = cohort(k), cohort(k, 6)[0]
        new.iloc[0, 1] = np.nan
        new.iloc[1] *= 3
        for model in (
            omiclass.AutoClassifier(),
            omiclass.CCMClassifier(),
            omiclass.CCMClassifier("spearman", "median"),
            omiclass.CCMClassifier("kendall"),
            omiclass.LPSClassifier(8),
            omiclass.LPSClassifier(8, standardization=True),
            omiclass.PRPSClassifier(8),
            omiclass.PSClassifier(8),
            omiclass.PLSDAClassifier(3),
        ):
            yield f"{model} {k}", model.fit(X, y), new.iloc[:, ::-1]
    yield "A panel", omiclass.AutoClassifier(top_n=8).fit(X, y), new
    yield "Adapted", omiclass.LPSClassifier(8).fit(X, y).adapt(X[:9] + 1, y), new
    yield "CCM without a gene", omiclass.CCMClassifier("spearman").fit(X, y), new.iloc[:, 2:]
    yield "LPS on an array", omiclass.LPSClassifier().fit(X.values, y.factorize()[0]), new.values
    (X, y), new = spectra(), spectra(4)[0]
    yield "PPC", omiclass.PPCClassifier(span=11).fit(X, y), new
    columns = X.columns[[40, 60, 80, 119, 159]]
    yield "PPC on peaks", omiclass.PPCClassifier(peaks=True).fit(X[columns], y), new[columns]


def expression_results():
    (X, y), new = cohort(2), cohort(2, 6)[0]
    yield "CCM", ccm_py.create_ccm(new.T, X.T), None
    for name in ("LPS", "PRPS", "PS"):
        yield name, getattr(lps_py, f"{name}training")(X.T, groupInfo=y, topN=8), new.T
    weights = {f"g{i}": 1.0 - 2 * (i % 5) for i in range(30) if i % 5 < 2}
    yield "PRPS self-trained", lps_py.PRPSstableSLwithWeights(X.T, weights, None, (0.3, 0.7)), new.T
    yield "PS self-trained", lps_py.PSstableSLwithWeights(X.T, weights, None, (0.3, 0.7)), new.T
    yield "pda", (pda := mpda_py.pda(y, X, max_dim=2)), new
    yield "predict_pda", mpda_py.predict_pda(pda, new), None
    yield "pdaDim", mpda_py.pdaDim(y, X, max_dim=3), None
    yield "eliminator", mpda_py.eliminator(y, X, max_dim=2), None
    yield "SpectrumPreprocessor", omiclass.SpectrumPreprocessor().fit(spectra()[0]), spectra(2)[0]
    yield "gibbs_cluster", omiclass.gibbs_cluster(X, 2), None
    yield "repeated_holdout", omiclass.repeated_holdout(X, y, n_iter=3, top_n=5), None
    yield "evaluate", omiclass.evaluate(X, y, omiclass.LPSClassifier(8), n_splits=5), None
    X, y = cohort(3)
    yield "mpda", (pairs := mpda_py.mpda(y, X, max_dim=2)), new
    yield "predict_mpda", mpda_py.predict_mpda(pairs, new), None


def spectra_results():
    (X, y), new = spectra(), spectra(4)[0]
    model = ppc_py.ppc_train({"xtr": X.T, "mz": X.columns, "ytr": y}, {"span": 11})
    yield "ppc_train", model, {"xtr": new.T}
    sites, found, splits, data = model.centroid_fit, model.peak_fit, model.split_fit, model.data
    yield "ppc_fdr", ppc_py.ppc_fdr(data, sites, found, splits, model.ppc_fit, {}), None
    calls = ppc_py.ppc_predict1(sites, splits, data["logmz"], data["peaklist"][:2], 0.1)
    yield "ppc_predict1", calls, None
    yield "RandomStream", ppc_py.RandomStream(1), (sites, found, data, {})
    with TemporaryDirectory() as top, chdir(top):
        (folder := Path("spectra")).mkdir()
        for name, spectrum in new[:2].iterrows():
            spectrum.to_csv(Path(folder, f"{name}.csv"), header=False)
        yield "ppc_read_raw_nobatch", ppc_py.ppc_read_raw_nobatch(folder), None
        yield "ppc_read_peaks_nobatch", ppc_py.ppc_read_peaks_nobatch(folder), None


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    cases = {}
    for name, stored, new in [*estimators(), *expression_results(), *spectra_results()]:
        content = pickle.dumps((stored, new))
        cases[name] = content, answers(stored, new)
    Path(sys.argv[1]).write_bytes(lzma.compress(pickle.dumps(cases)))
