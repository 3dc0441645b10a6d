"""The short way for large files gives what the usual way gives, or stands aside."""

import warnings

import pandas as pd
import pytest

from omiclass import read_matrix
from omiclass.readers import bulk, matrix
from omiclass.readers.values import MISSING
from tests.omiclass.readers.test_matrix_forms import FORMS
from tests.omiclass.readers.test_matrix_messages import CASES

ROWS = "gene,a,b\n" + "".join(f"0{i},{i},0.{i}000000000000001\n" for i in range(200))
REGULAR = {
    "plain": ROWS,
    "gaps": ROWS + "NA,NA,\n" + "".join(f"x{gap},1,{gap}\n" for gap in sorted(MISSING)),
    "R's quotes and short header": '"a","b"\n' + ROWS.partition("\n")[2] + '" x ",1,2\n',
    "decimal commas": ROWS.replace(",", ";").replace(".", ","),
    "Windows line ends": ROWS.replace("\n", "\r\n"),
    "totals": ROWS + "Total,1,2\n",
}
ENDINGS = [
    "x,1,2,3\ny,1\n",
    ",1,2\n",
    "x,1\n",
    "x,1\ny,1,2,3\n",
    "x,1,",
    "x",
    "x,1\0005,2\n",
    "x,TRUE,2\n",
    "x,1, NA\n",
    '"x,1,2\ny",1,2\n',
    '"x,y",1\n',
    ' "x",1,2\n',
    "é,1,2\n",
    "\n,,\n",
    "x,1\ry,2\n",
]
FILES = {**FORMS, **REGULAR, **{case: content for case, (content, _) in CASES.items()}}
FILES |= {repr(ending): ROWS + ending for ending in ENDINGS}
FILES["a long first row and a short one"] = ROWS.replace("\n", "\nx,1,2,3\ny,1\n", 1)


def outcome(path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = read_matrix(path)
        except ValueError as error:
            result = pd.DataFrame([str(error)])
    return result, [str(warning.message) for warning in caught]


@pytest.mark.parametrize("name", FILES)
def test_both_ways_agree(file, monkeypatch, name):
    path = file(FILES[name])
    usual, usual_warnings = outcome(path)
    monkeypatch.setattr(bulk, "LEAST_BYTES", 0)
    if name in REGULAR:
        monkeypatch.delattr(matrix, "load")  # So the usual way cannot be taken.
    short, short_warnings = outcome(path)
    pd.testing.assert_frame_equal(short, usual, check_exact=True)
    assert short_warnings == usual_warnings
