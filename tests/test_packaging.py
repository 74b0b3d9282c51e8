import importlib
import inspect
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from rcplus.__main__ import COMMANDS

ROOT = Path(__file__).parent.parent
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def test_a_wheel_would_hold_every_file_of_the_packages():
    shipped, present = set(), set()
    for package in SETUP["packages"]:
        top, *rest = package.split(".")
        folder, data = ROOT.joinpath(SETUP["package-dir"][top], *rest), SETUP["package-data"]
        for pattern in ("*.py", *data["*"], *data.get(package, ())):
            shipped.update(folder.glob(pattern))
        present.update(path for path in folder.rglob("*.*") if "__pycache__" not in path.parts)
    assert present == shipped


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_also_a_script(command, tmp_path):
    script = ROOT / "scripts" / f"{command}.py"
    usage = subprocess.check_output([sys.executable, script, "--help"], cwd=tmp_path, text=True)
    assert usage.startswith(f"usage: rcplus {command}")


@pytest.mark.parametrize("package", ["rc_gym", "evolution"])
def test_every_public_name_imports_and_its_docstring_names_its_arguments(package):
    unnamed = {}
    for name in (module := importlib.import_module(package)).__all__:
        value = getattr(module, name)
        value = getattr(value, "py_func", value)
        if inspect.isfunction(value) or (inspect.isclass(value) and "__init__" in vars(value)):
            text = inspect.getdoc(value) or ""
            arguments = (it for it in inspect.signature(value).parameters if it[0] != "_")
            unnamed[name] = [it for it in arguments if not re.search(rf"\b{it}\b", text)]
    assert not {name: missing for name, missing in unnamed.items() if missing}


def test_the_packages_import_lightly():
    program = "import sys, rc_gym, evolution; print(*sys.modules); from evolution import tables"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numba", "pandas", "pygame", "pydantic", "torch"} & set(loaded)
