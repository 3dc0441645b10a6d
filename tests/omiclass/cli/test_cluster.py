"""`omiclass cluster`."""

import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import omiclass
from omiclass.cli import main

X, Y = omiclass.load_golub()
X = X.iloc[:, 700:850]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X.T.to_csv("all.csv")
    Y[::-1].to_csv("labels.csv")

    def run(command, status=0):
        assert main(["cluster", *shlex.split(command)]) == status
        out, err = capsys.readouterr()
        return pd.read_csv(io.StringIO(out), index_col="sample") if out else None, err

    return run


def test_the_command_gives_the_functions_results(run):
    table, err = run("all.csv -k 2 --labels labels.csv --seed 3 --markers genes.csv")
    expected = omiclass.gibbs_cluster(X, 2, seed=3)
    assert list(table) == ["cluster", "firmness", "outlier"]
    assert table.cluster.to_dict() == expected.labels.to_dict()
    np.testing.assert_allclose(table.firmness, expected.firmness, atol=1e-3)
    pd.testing.assert_frame_equal(pd.read_csv("genes.csv"), expected.markers, atol=0.01)
    assert f"{omiclass.adjusted_rand_index(expected.labels, Y):.3f}" in err


def test_without_k_the_evidence_is_shown_and_drawn(run):
    table, err = run("all.csv --plot map.svg")
    assert "stability" in err
    assert f"Found {table.cluster.nunique()} cluster(s)." in err
    assert "Number of clusters" in Path("map.svg").read_text(encoding="utf-8")


def test_samples_without_a_label_are_clustered_but_not_compared(run):
    Y[5:].to_csv("labels.csv")
    table, err = run("all.csv -k 2 --labels labels.csv --plot map.png")
    assert len(table) == len(X)
    assert f"{omiclass.adjusted_rand_index(table.cluster[5:], Y[5:]):.3f}" in err


def test_gaps_are_filled_and_counted(run):
    X.mask(X.iloc[0, 0] == X).T.to_csv("all.csv")
    table, err = run("all.csv -k 2")
    assert table.cluster.nunique() == 2
    assert "are missing" in err


def test_a_batch_is_named_and_can_be_taken_out(run):
    kit = pd.Series(np.tile(["polyA", "total"], 19), X.index, name="Kit")
    shift = np.random.default_rng(0).normal(size=X.shape[1])
    (X + np.outer(kit == "total", shift)).T.to_csv("all.csv")
    pd.concat([Y, kit], axis=1).to_csv("labels.csv")
    table, err = run("all.csv -k 2 --labels labels.csv --column class")
    assert omiclass.adjusted_rand_index(table.cluster, kit) == 1
    assert "The clusters follow 'Kit'" in err
    table, err = run("all.csv -k 2 --labels labels.csv --column class --batches kit")
    assert omiclass.adjusted_rand_index(table.cluster, kit) < 0.1
    assert "follow" not in err
    kit.to_csv("kits.csv")
    assert run("all.csv -k 2 --labels kits.csv --batches kit")[0].equals(table)
    assert "add --labels" in run("all.csv --batches kit", status=1)[1]


def test_a_matrix_that_looks_transposed_is_named(run):
    X.to_csv("wide.csv")
    assert "looks transposed" not in run("all.csv -k 2")[1]
    assert "looks transposed" not in run("wide.csv -k 2 --transpose")[1]
    assert "add --transpose" in run("wide.csv -k 2")[1]
    assert "leave out --transpose" in run("all.csv -k 2 --transpose")[1]


def test_many_samples_of_few_features_do_not_look_transposed(run):
    load_wine(as_frame=True).data.rename("wine{}".format).to_csv("wine.csv")
    assert "looks transposed" not in run("wine.csv -k 3 --transpose --scale")[1]


def test_more_clusters_than_samples_are_refused(run):
    assert "(-k) is 39, but there are only 38 samples" in run("all.csv -k 39", status=1)[1]
