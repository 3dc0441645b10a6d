import re

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from omiclass import load_golub, load_spectra
from omiclass.core.groups import find_groups
from rbase_py.plumbing.messages import quietly

X, Y = load_golub()


def sets(codes):
    """The groups of more than one sample."""
    members = pd.RangeIndex(len(codes)).groupby(codes).values()
    return sorted(one.tolist() for one in members if len(one) > 1)


def test_ordinary_samples_stand_alone():
    assert find_groups(X, Y) is find_groups(X, np.arange(38) % 2) is None
    rng, y = np.random.default_rng(0), np.arange(80) % 8
    profile, markers = rng.normal(8, 3, 2000), rng.normal(size=(8, 2000))
    tight = profile + markers[y] + 0.1 * rng.normal(size=(80, 2000))
    assert np.corrcoef(tight[y == 0]).min() > 0.99
    assert find_groups(tight, y) is None
    assert find_groups(tight[:24], y[:24]) is None


def test_a_gradient_is_no_chain_of_copies():
    rng = np.random.default_rng(0)
    start, end = rng.normal(size=(2, 500))
    share = np.linspace(0, 1, 100)[:, None]
    values = share * start + (1 - share) * end + 0.01 * rng.normal(size=(100, 500))
    with quietly():
        codes = find_groups(values, np.arange(100) % 2)
    assert codes is None or codes.max() > 75


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x,
        lambda x: x.round(1),
        lambda x: 1.7 * x + 3,
        lambda x: x + np.random.default_rng(0).normal(0, 0.2, len(x)),
        lambda x: x.mask(np.arange(len(x)) % 20 == 0),
    ],
    ids=["exact", "rounded", "rescaled", "noisy", "with gaps"],
)
def test_a_copy_is_found_and_named(change):
    more = pd.concat([X, change(X.loc["S05"]).rename("again").to_frame().T])
    with pytest.warns(
        UserWarning, match=r"^2 samples .* copies of others, such as 'S05' and 'again'"
    ):
        assert sets(find_groups(more, [*Y, "ALL"])) == [[4, 38]]


@pytest.mark.parametrize(
    ("width", "times", "noise"), [(300, 3, 0.4), (300, 24, 0.3), (300, 40, 0), (10, 2, 0)]
)
@pytest.mark.parametrize("container", [np.asarray, np.asfortranarray, csr_array])
def test_every_patient_has_replicates(width, times, noise, container):
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(20), times)
    values = rng.normal(size=(20, width))[patients] + rng.normal(0, noise, (len(patients), width))
    with pytest.warns(UserWarning, match=f"^{len(patients)} samples are copies"):
        assert sets(find_groups(container(values), patients % 2)) == sets(patients)


def test_real_replicate_spectra_are_joined_only_with_each_other():
    spectra, status = load_spectra()
    with pytest.warns(UserWarning, match="near copies"):
        found = sets(find_groups(spectra, status))
    assert len(found) >= 5
    assert all(one in sets(spectra.index.str[:-1]) for one in found)


@pytest.mark.parametrize(("width", "rate"), [(8, 0.1), (12, 0.5), (300, 0.005)])
def test_patients_with_the_same_mutations_are_no_copies(width, rate):
    mutated = np.random.default_rng(0).random((200, width)) < rate
    assert len(np.unique(mutated, axis=0)) < 200
    assert find_groups(mutated.astype(int), np.arange(200) % 2) is None


def test_a_copy_among_many_features_of_0_and_1_is_found():
    values = (np.random.default_rng(0).random((60, 400)) < 0.3).astype(int)
    values[9] = values[4]
    with pytest.warns(UserWarning, match="^2 samples"):
        assert sets(find_groups(values, np.arange(60) % 2)) == [[4, 9]]


def test_copies_are_found_among_very_many_samples():
    values = np.random.default_rng(0).normal(size=(16_400, 60))
    values[[300, 16_399]] = 2 * values[[7, 8]]
    with pytest.warns(UserWarning, match="^4 samples"):
        assert sets(find_groups(values, np.arange(16_400) % 2)) == [[7, 300], [8, 16_399]]


@pytest.mark.parametrize(
    "heading",
    [
        "patient",
        "Patient ID",
        "donor_id",
        "Subject",
        "case.id",
        "Characteristics[individual]",
        "USUBJID",
        "cases.submitter_id",
    ],
)
def test_a_column_that_names_the_patient(heading):
    patients = ["a", "a", None, None, "NA", "NA", "", "", *map(str, range(29)), "a"]
    sheet = pd.DataFrame({"batch": np.arange(38) % 4, heading: patients})
    with pytest.warns(
        UserWarning, match=f"By column '{re.escape(heading)}', 32 samples come from 30 pat"
    ):
        assert sets(find_groups(X, Y, sheet=sheet)) == [[0, 1, 37]]
    assert find_groups(X, Y, False, sheet) is None
    with pytest.warns(UserWarning, match="30 patients"):  # Patient a is in batches 0 and 1.
        joined = find_groups(X, Y, "batch", sheet)
    assert sets(joined) == sets(sheet["batch"].replace(1, 0))


@pytest.mark.parametrize(
    "sheet",
    [
        {"patient": np.where(Y == "AML", "yes", "no")},
        {"patient age": np.arange(38) % 9},
        {"case": np.arange(38) % 3},
    ],
)
def test_columns_that_name_no_patient(sheet):
    assert find_groups(X, Y, sheet=pd.DataFrame(sheet)) is None


def test_patients_in_the_samples_names():
    barcodes = [f"TCGA-AB-{k // 2:04}-{k % 2}1A" for k in range(38)]
    levels = pd.MultiIndex.from_arrays([X.index, np.arange(38) // 2], names=["sample", "patient"])
    for names in (barcodes, levels, [f"P{k // 2}" for k in range(38)]):
        with pytest.warns(UserWarning, match="38 samples come from 19 patients"):
            assert sets(find_groups(X.set_axis(names), Y.to_numpy())) == sets(np.arange(38) // 2)


def test_given_groups_go_by_name_and_copies_join_them():
    groups = pd.Series(np.arange(38) // 2, X.index)[::-1]
    assert sets(find_groups(X, Y, groups)) == sets(np.arange(38) // 2)
    copied = X.copy()
    copied.iloc[2] = copied.iloc[0]
    with pytest.warns(UserWarning, match="'S01' and 'S03'"):
        assert sets(find_groups(copied, Y, groups))[:2] == [[0, 1, 2, 3], [4, 5]]
