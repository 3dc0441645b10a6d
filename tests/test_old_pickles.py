"""What a released version pickled opens whole, and gives the answers that it gave then."""

import copy
import lzma
import pickle
from pathlib import Path

import numpy as np
import pytest

import omiclass
from tests.stored.answers import answers
from tests.stored.make_pickles import cohort

CASES = {
    f"{file.name.partition('.pickle')[0]} {name}": case
    for file in (Path(__file__).parent / "stored").glob("*.pickle.xz")
    for name, case in pickle.loads(lzma.decompress(file.read_bytes())).items()
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", CASES)
def test_a_pickle_gives_its_old_answers(name):
    content, expected = CASES[name]
    found = answers(*pickle.loads(content), wanted=expected)
    assert expected
    for path, value in expected.items():
        if np.asarray(value).dtype.kind == "f":
            np.testing.assert_allclose(found[path], value, rtol=1e-10, atol=1e-12, err_msg=path)
        else:
            assert repr(found[path]) == repr(value), path


class Plain(omiclass.LPSClassifier):
    """A user's subclass, without the argument `layer`."""

    def __init__(self, top_n=5):
        super().__init__(top_n)
        del self.layer


@pytest.mark.parametrize("again", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_subclass_keeps_its_fit(again):
    X, y = cohort(2)
    model = Plain().fit(X, y)
    assert type(again(model)) is Plain
    assert again(model).calls(X).equals(model.calls(X))


def test_a_new_pickle_names_no_module_of_the_estimators():
    content = pickle.dumps(omiclass.AutoClassifier().fit(*cohort(2)))
    assert b"AutoClassifier" in content
    assert b"omiclass." not in content
