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
