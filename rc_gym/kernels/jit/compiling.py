"""The decorators that compile kernels, and the records that kernels work on."""

import functools
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from rc_gym.errors import InputError
from rc_gym.kernels.jit.cache import KernelCache
from rc_gym.kernels.jit.inner_functions import InnerFunction

Function = TypeVar("Function", bound=Callable[..., Any])
Array: TypeAlias = NDArray[Any]
# One element of a structured array. A kernel gets it as a bare pointer and uses its fields as
# attributes, which no static type can express.
Record: TypeAlias = Any

# Without the runtime (`_nrt`) a kernel cannot allocate, and so pays for no reference counts.
# There is no `fastmath`, which would make results depend on the CPU.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It must live in a `kernels` folder.

    It checks no bounds, so its callers answer for the sizes of its arrays.
    """
    if numba.config.DISABLE_JIT:
        return _uncompiled(function, _refuse)
    dispatcher = _Kernel(function, {}, {"nopython": True, "nogil": True, **_OPTIONS})
    dispatcher._cache, dispatcher.inner = KernelCache(function), _inner(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return _inner(function, forceinline=True)


def subroutine(function: Function) -> Function:
    """Compile a large function that only kernels call."""
    return _inner(function)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Within another kernel, it stands for an inner function of the same source."""

    @property
    def _numba_type_(self) -> Any:
        return self.inner._numba_type_


def _inner(function: Function, **options: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return _uncompiled(function, function)
    return cast(Function, InnerFunction(function, **options, **_OPTIONS))


def _uncompiled(function: Function, call: Callable[..., Any]) -> Function:
    stand_in: Any = functools.wraps(function)(functools.partial(call))
    stand_in.py_func = function
    return cast(Function, stand_in)


def _refuse(*_arguments: Any, **_keywords: Any) -> NoReturn:
    raise InputError(
        "rc-gym's kernels only run compiled, so unset NUMBA_DISABLE_JIT; to step through the "
        "rules in a debugger, use their plain Python version, tests/reference.py in the source"
    )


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
