"""What a released version pickled opens whole, and gives the answers that it gave then."""

import lzma
import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.stored.answers import answers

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
