import numpy as np
import pytest

import lps_py
from omiclass import load_golub
from scripts.parity.compare import assert_matches


@pytest.mark.parametrize("family", ["LPS", "PRPS", "PS"])
@pytest.mark.parametrize("byrow", [True, False])
@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_narrow_numbers_are_scored_in_double_precision(family, byrow, dtype):
    X, y = load_golub()
    genes = 20 * X.T[:200]
    model = getattr(lps_py, f"{family}training")(genes, groupInfo=y, topN=20)
    new = (genes.mask(genes > 40) if dtype is np.float32 else genes).astype(dtype)
    results = [
        getattr(lps_py, f"{family}testing")(model, data, imputeNA=True, byrow=byrow)
        for data in (new, new.astype(float))
    ]
    assert_matches(*results, "exact")
