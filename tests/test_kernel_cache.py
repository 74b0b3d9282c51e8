"""The cache, on a tiny `kernels` folder. Importing it anew stands for starting a new process."""

import contextlib
import errno
import importlib
import os
import pkgutil
import subprocess
import sys

import numba
import numpy as np
import pytest

from rc_gym.kernels.jit import cache
from rc_gym.kernels.jit.inner_functions import InnerFunction
from rc_gym.kernels.world.rules import OUTCOMES, is_won

MAIN = """
from rc_gym.kernels.jit.compiling import kernel
from tiny.kernels.deep.helper import scaled
from tiny.settings import OFFSET

@kernel
def compute(x):
    return scaled(x) + OFFSET

@kernel
def item(array, index):
    return array[index]
"""
# An overload is compiled into a kernel that does not name it, so only its file shows an edit.
HELPER = """
from numba.extending import overload
from rc_gym.kernels.jit.compiling import inlined

def factor(): ...

overload(factor)(lambda: lambda: {factor})

@inlined
def scaled(x):
    return x * factor()
"""


class Tiny:
    def __init__(self, root):
        self.root, self.kernels = root, root / "tiny/kernels"
        (self.kernels / "deep").mkdir(parents=True)
        (self.kernels / "main.py").write_text(MAIN)
        self.edit(factor=2)

    def edit(self, factor, offset=0):
        (self.kernels / "deep/helper.py").write_text(HELPER.format(factor=factor))
        (self.root / "tiny/settings.py").write_text(f"OFFSET = {offset}")

    def forget(self):
        for name in [name for name in sys.modules if name.split(".")[0] == "tiny"]:
            del sys.modules[name]
        cache._edition_at_import.cache_clear()
        importlib.invalidate_caches()

    def load(self):
        self.forget()
        return importlib.import_module("tiny.kernels.main")

    def run(self):
        """The result for 10, and how it was come by."""
        compute = self.load().compute
        return compute(10), "loaded" if compute.stats.cache_hits else "compiled"

    def files(self):
        return list(self.root.rglob("*.kernel*"))


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "home")
    made = Tiny(tmp_path)
    yield made
    made.forget()


def test_each_edit_is_compiled_once_and_leaves_no_old_file(tiny):
    for factor, offset in (2, 0), (3, 0), (3, 1), (2, 0):
        tiny.edit(factor, offset)
        result = 10 * factor + offset
        assert [tiny.run(), tiny.run()] == [(result, "compiled"), (result, "loaded")]
        assert len(tiny.files()) == 1


def test_a_process_that_outlives_an_edit_spoils_nothing(tiny):
    tiny.load()
    tiny.edit(factor=3)
    del sys.modules["tiny.kernels.main"], sys.modules["tiny.kernels.deep.helper"]
    assert importlib.import_module("tiny.kernels.main").compute(10) == 30
    tiny.edit(factor=2)
    assert tiny.run()[0] == 20


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-100],
        lambda content: b"garbage" * 100,
        lambda content: content[:999] + bytes([content[999] ^ 1]) + content[1000:],
    ],
)
def test_a_damaged_file_is_made_again(tiny, damage):
    tiny.run()
    (file,) = tiny.files()
    file.write_bytes(damage(file.read_bytes()))
    assert [tiny.run(), tiny.run()] == [(20, "compiled"), (20, "loaded")]


def test_a_write_that_fails_after_an_edit_brings_no_old_code_back(tiny):
    resource = pytest.importorskip("resource")
    tiny.run()
    tiny.edit(factor=3)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        limited = tiny.run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not tiny.files()
    assert limited == tiny.run() == (30, "compiled")


def test_an_install_that_cannot_be_written_uses_the_home_folder_or_none(tiny):
    # Files in the place of the folders stop root too, which permissions would not.
    (tiny.kernels / "__pycache__").touch()
    (tiny.root / "home").touch()
    assert tiny.run() == tiny.run() == (20, "compiled")
    (tiny.root / "home").unlink()
    assert [tiny.run(), tiny.run()] == [(20, "compiled"), (20, "loaded")]


def test_a_file_system_without_locks_has_a_cache(tiny, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    assert [tiny.run(), tiny.run()] == [(20, "compiled"), (20, "loaded")]


def test_processes_that_compile_at_once_keep_each_signature_in_numbas_cache_folder(
    tiny, monkeypatch
):
    chosen = tiny.root / "chosen"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(chosen)}
    code = "from tiny.kernels.main import compute; [compute(x) for x in {}]"
    processes = [
        subprocess.Popen([sys.executable, "-c", code.format(xs)], cwd=tiny.root, env=environment)
        for xs in ((1, 0.5j), (0.5j, 1))
    ]
    assert [process.wait() for process in processes] == [0, 0]
    assert [file.is_relative_to(chosen) for file in tiny.files()] == [True, True]
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(chosen))
    compute = tiny.load().compute
    assert (compute(0.5j), compute(10), len(compute.stats.cache_hits)) == (1j, 20, 2)


def test_asking_numba_to_check_bounds_does_not_load_unchecked_code(tiny, monkeypatch):
    numbers = np.arange(9)[:3]
    assert tiny.load().item(numbers, 2) == 2
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    with pytest.raises(IndexError):
        tiny.load().item(numbers, 3)


def test_python_can_call_every_inner_function():
    assert [name for index, name in enumerate(OUTCOMES) if is_won(index)] == ["resource", "raft"]
    inner = {
        function
        for package in map(importlib.import_module, ("rc_gym.kernels", "evolution.kernels"))
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for function in vars(importlib.import_module(module.name)).values()
        if isinstance(function, InnerFunction)
    }
    assert len(inner) > 50
    for function in inner:
        with np.errstate(all="ignore"), contextlib.suppress(Exception):
            function(*[1] * function.py_func.__code__.co_argcount)


def test_without_the_compiler_one_line_says_how_to_debug():
    ran = subprocess.run(
        [sys.executable, "-m", "rcplus", "evaluate", "expert", "--courses", "1"],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    (line,) = ran.stderr.splitlines()
    assert ran.returncode
    assert "NUMBA_DISABLE_JIT" in line
    assert "tests/reference.py" in line
