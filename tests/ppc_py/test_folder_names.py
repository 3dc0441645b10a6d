from pathlib import Path

from ppc_py import ppc_load, ppc_load_new, ppc_read_raw_batch


def test_a_folder_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for label in "ab":
        Path("~old copy", label).mkdir(parents=True)
        Path("~old copy", label, f"{label}1.csv").write_text("100,1\n101,3\n102,2\n")
    data = ppc_load("~old copy")
    assert data["ytr"] == ["a", "b"]
    assert ppc_load_new("~old copy/a", data)["xtr"].ravel().tolist() == [1, 3, 2]
    assert ppc_read_raw_batch("~old copy", ["a", "b"]).xtr.shape == (3, 2)
