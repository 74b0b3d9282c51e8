"""The decorators that compile kernels, and the cache that keeps them between runs."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Array: TypeAlias = NDArray[Any]
# One element of a structured array. A kernel gets it as a bare pointer and uses its fields as
# attributes, which no static type can express.
Record: TypeAlias = Any

# Without the runtime (`_nrt`) a kernel cannot allocate, and so pays for no reference counts.
# There is no `fastmath`, which would make results depend on the CPU.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It must live in a `kernels` folder."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = _FolderCache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it. Python cannot call it."""
    return cast(
        Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )


def subroutine(function: Function) -> Function:
    """Compile a large function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def new_record(dtype: np.dtype[np.void], **fields: Any) -> Record:
    """A record of zeros, but for the given fields. It starts on a cache line, for wide loads."""
    memory = np.zeros(dtype.itemsize + 64, np.uint8)
    record = np.frombuffer(memory, dtype, count=1, offset=-memory.ctypes.data % 64)[0]
    for name, value in fields.items():
        record[name] = value
    return record


def as_array(record: Record) -> Array:
    """An array of one element that shares the record's memory."""
    return np.asarray(record).reshape(1)


class _FolderCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, which watches one file, widened to every file that a kernel can call into."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        sources = Path(__file__), Path(inspect.getfile(function))
        folders = (next(up for up in file.parents if up.name == "kernels") for file in sources)
        self._cache_file._source_stamp = tuple(map(_digest, folders))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Two processes that compile at once would otherwise claim one numbered file.
        with FileLock(Path(self.cache_path, "kernels.lock")):
            super().save_overload(signature, compiled)


@functools.cache
def _digest(folder: Path) -> bytes:
    sources = (path.read_bytes() for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).digest()
