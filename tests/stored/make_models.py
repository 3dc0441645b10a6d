"""Save one small model of each kind, with new samples and its calls for them.

A stored folder is never written again; a release that changes the format adds one of its own.

    python -m tests.stored.make_models FOLDER
"""

import json
import sys
import warnings
from pathlib import Path

import omiclass
from tests.stored.make_pickles import cohort, spectra


def models():
    (X, y), new = cohort(3), cohort(3, 4)[0]
    new.iloc[1] = (2 ** new.iloc[1]).round()
    new = new.iloc[:, :1:-1]
    yield "auto", omiclass.AutoClassifier().fit(X, y), new
    yield "ccm", omiclass.CCMClassifier("spearman").fit(X, y), new
    yield "ccm-median", omiclass.CCMClassifier(func="median").fit(X, y), new
    yield "lps", omiclass.LPSClassifier(8, normalize="always").fit(X, y), new
    yield "lps-bare", omiclass.LPSClassifier(8, normalize="never", calibrate=False).fit(X, y), new
    yield "prps", omiclass.PRPSClassifier(8).fit(X, y), new
    yield "ps", omiclass.PSClassifier(weights={"g5": -1, "g6": 2}).fit(X[y != "c"], y), new
    yield "plsda", omiclass.PLSDAClassifier(3).fit(X, y), new
    yield "auto-adapted", omiclass.AutoClassifier().fit(X, y).adapt(X[:9] * 1.1 + 1, y), new
    yield "auto-undetected", omiclass.AutoClassifier().fit(X.mask(X < 7), y), new.mask(new < 7)
    yield "lps-counts", omiclass.LPSClassifier(8).fit((2**X).round(), y), new
    yield "panel", omiclass.AutoClassifier(top_n=8).fit(X, y), new
    yield "panel-tiny", omiclass.AutoClassifier(top_n=3).fit(X.iloc[:, 2:], y), new
    (X, y), new = spectra(), spectra(4)[0]
    yield "ppc", omiclass.PPCClassifier().fit(X, y), new
    yield "auto-spectra", omiclass.AutoClassifier().fit(X, y), new
    peaks = X.columns[[40, 60, 80, 119, 159]]
    yield "ppc-peaks", omiclass.PPCClassifier(peaks=True).fit(X[peaks], y), new[peaks]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    (folder := Path(sys.argv[1])).mkdir()
    expected = {}
    for name, model, new in models():
        omiclass.save_model(model, folder / f"{name}.json.gz", include_samples="median" in name)
        calls = model.calls(new).drop(columns=["note", "candidates"], errors="ignore")
        expected[name] = {"new": new.to_dict("split"), "calls": calls.to_dict("split")}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
