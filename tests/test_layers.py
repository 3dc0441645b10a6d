"""Imports point down only, and importing a package loads nothing heavy."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

LEVELS = {"rbase_py": 0, "ccm_py": 1, "lps_py": 1, "mpda_py": 1, "ppc_py": 1, "omiclass": 2}
LEVELS |= {"scripts": 3, "tests": 3}
PACKAGES = [package for package, level in LEVELS.items() if level < 3]
PORTS = [package for package, level in LEVELS.items() if level == 1]


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_point_down(package):
    files = list((Path(__file__).parents[1] / package).rglob("*.py"))
    upward = [
        (file.name, other)
        for file in files
        for other in (name.partition(".")[0] for name in imported_modules(file))
        if other != package and LEVELS.get(other, -1) >= LEVELS[package]
    ]
    assert files
    assert upward == []


PARTS = {"core": 0, "readers": 1, "datasets": 2, "r_data": 2, "estimators": 2, "cli": 5}
PARTS |= {"evaluation": 3, "phenotypes": 3, "saving": 3, "testing": 3, "reports": 1, "__main__": 6}


def test_imports_point_down_inside_omiclass():
    top = Path(__file__).parents[1] / "omiclass"
    upward = []
    for file in set(top.rglob("*.py")) - {top / "__init__.py"}:
        part = file.relative_to(top).parts[0].removesuffix(".py")
        names = [name.split(".") for name in imported_modules(file)]
        others = {name[1] for name in names if name[0] == "omiclass" and len(name) > 1} - {part}
        upward += [(file.name, one) for one in others if PARTS.get(one, -1) >= PARTS[part]]
    assert upward == []


def test_no_two_classes_have_one_name():
    files = [file for name in PACKAGES for file in (Path(__file__).parents[1] / name).rglob("*.py")]
    nodes = [node for file in files for node in ast.parse(file.read_bytes()).body]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_omiclass_uses_one_declared_module_of_each_port():
    inner = {
        name.split(".")[1]
        for file in (Path(__file__).parents[1] / "omiclass").rglob("*.py")
        for name in imported_modules(file)
        if LEVELS.get(name.partition(".")[0]) == 1 and "._" in name
    }
    assert inner == {"_for_omiclass"}


def test_heavy_libraries_load_on_first_use():
    imports = "; ".join(f"from {port} import *" for port in PORTS)
    code = f"import sys, omiclass; {imports}; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "pandas" in loaded
    assert not loaded & {"matplotlib", "scipy", "sklearn", "statsmodels", "tqdm"}
