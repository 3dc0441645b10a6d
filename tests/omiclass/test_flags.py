"""No public flag takes text, by which "FALSE" would count as true."""

import inspect
from functools import partial

import numpy as np
import pandas as pd
import pytest

import omiclass
from omiclass import testing
from tests.omiclass.cohorts import cohort

X, Y = cohort((8, 8))


def flags():
    """(owner, method, argument) for each flag of a public function, class or method."""
    for module in (omiclass, testing):
        for owner in map(partial(getattr, module), module.__all__):
            methods = inspect.getmembers(owner, inspect.isfunction)
            for method, function in [("", owner), *methods]:
                ours = getattr(function, "__module__", "").startswith("omiclass")
                if ours and not method.startswith("_"):
                    for name, one in inspect.signature(function).parameters.items():
                        if "bool" in str(one.annotation) or isinstance(one.default, bool):
                            yield pytest.param(owner, method, name)


def test_the_search_finds_flags_of_every_kind():
    found = {one.values[2] for one in flags()}
    assert found >= {"include_samples", "ct", "scores", "scale", "calibrate", "peaks"}


@pytest.mark.parametrize(("owner", "method", "name"), list(flags()))
def test_a_flag_refuses_text(owner, method, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X.T.to_csv("genes.csv")
    spectrum = pd.Series(np.ones(50), np.arange(1000.0, 1050))
    for folder in "ab":
        (tmp_path / "spectra" / folder).mkdir(parents=True)
        spectrum.to_csv(f"spectra/{folder}/{folder}1.csv", header=False)
    arguments = {
        "gibbs_cluster": [X],
        "read_matrix": ["genes.csv"],
        "read_spectra": ["spectra/a"],
        "read_labelled_spectra": ["spectra"],
        "save_model": [omiclass.CCMClassifier().fit(X, Y), "model.json"],
    }

    def call(**flag):
        if method:
            return getattr(owner().fit(X, Y), method)(X, **flag)
        if inspect.isclass(owner):
            return owner(**flag).fit(X, Y)
        return owner(*arguments[owner.__name__], **flag)

    with pytest.raises(TypeError, match=rf"{name}\S* is 'FALSE'; give True or False"):
        call(**{name: "FALSE"})
