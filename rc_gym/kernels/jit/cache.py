"""Keeps compiled kernels between runs. Whatever goes wrong here costs only the time to compile.

A file holds one kernel for one signature and CPU. It starts with a checksum over its content and
all that it was compiled from, so one comparison rejects both the damaged and the stale. Files are
replaced whole, which needs no lock.
"""

import functools
import hashlib
import pickle
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_PLAIN = (int, float, str, bytes, np.generic, np.dtype)


class KernelCache(NullCache):  # type: ignore[misc]
    """What a Numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, function: Any) -> None:
        self._function = function
        self._folder = _kernels_folder(function.__code__.co_filename)
        # Any kernel may call into rc_gym's.
        self._sources = _kernels_folder(__file__), self._folder
        self._edition = _edition_at_import(self._sources)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        name = self._file_name(signature, context)
        for place in _places(self._folder):
            with suppress(OSError):
                stored = (place / name).read_bytes()
                checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if checksum == self._checksum(name, content):
                    return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Code that holds addresses dies with its process. After an edit, this process may hold
        # modules of both editions.
        if compiled.library.has_dynamic_globals or _edition(self._sources) != self._edition:
            return
        name = self._file_name(signature, compiled.target_context)
        content = dumps(compiled._reduce())
        for place in _places(self._folder):
            with suppress(OSError):
                self._write(place / name, self._checksum(name, content) + content)
                return

    def _write(self, path: Path, content: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        for other in path.parent.glob("*.kernel*"):
            if not other.name.startswith(self._edition):
                with suppress(OSError):
                    other.unlink()
        partial = path.with_suffix(f".kernel-{uuid.uuid4().hex[:8]}")
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def _file_name(self, signature: Any, context: Any) -> str:
        function, config = self._function, numba.config
        variant = (
            (function.__module__, function.__qualname__, str(signature)),
            (sys.version, np.__version__, numba.__version__, llvmlite.__version__),
            (context.codegen().magic_tuple(), config.OPT, config.BOUNDSCHECK),
        )
        return f"{self._edition}-{function.__name__}-{_short_hash(ascii(variant).encode())}.kernel"

    def _checksum(self, name: str, content: bytes) -> bytes:
        ingredients = ascii([name, *_ingredients(self._function, set())])
        return hashlib.sha256(ingredients.encode() + content).digest()


def _places(kernels: Path) -> list[Path]:
    """Where the compiled code of a `kernels` folder may lie, best first."""
    name = _short_hash(ascii(kernels).encode())
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "rc-gym", name)]
    places = [kernels / "__pycache__"]
    with suppress(RuntimeError, OSError):  # a user may have no home
        places.append(platformdirs.user_cache_path("rc-gym", appauthor=False) / name)
    return places


def _ingredients(value: Any, seen: set[Any]) -> Iterator[object]:
    """The code and constants that Numba builds into a function, as they are in memory.

    The files alone would miss a constant that comes from outside `kernels`, or a module reloaded.
    """
    value = getattr(value, "py_func", value)
    if isinstance(value, _PLAIN):
        yield value
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, tuple):
        for item in value:
            yield from _ingredients(item, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _ingredients(value.co_consts, seen)
    elif isinstance(value, type):
        yield getattr(value, "_fields", None)
    elif hasattr(value, "__globals__") and value not in seen:
        seen.add(value)
        named = (value.__globals__.get(name) for name in _names(value.__code__))
        enclosed = (cell.cell_contents for cell in value.__closure__ or ())
        yield from _ingredients((value.__code__, value.__defaults__, *named, *enclosed), seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            yield from _names(nested)


def _kernels_folder(file: str) -> Path:
    return next(up for up in Path(file).resolve().parents if up.name == "kernels")


def _edition(folders: tuple[Path, ...]) -> str:
    """A hash of the source files in some folders."""
    sources = []
    for path in (path for folder in set(folders) for path in folder.rglob("*.py")):
        with suppress(OSError):  # such as the dangling link by which an editor locks a file
            sources.append(path.read_bytes())
    return _short_hash(b"".join(sorted(sources)))


_edition_at_import = functools.cache(_edition)


def _short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
