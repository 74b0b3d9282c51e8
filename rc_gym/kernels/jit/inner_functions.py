"""Functions that only kernels call, compiled as far as LLVM's optimised IR and no further.

Numba would also make machine code of each, and again within every caller, all the way up.
This leans on Numba's internals, which is why its version has an upper bound.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _LinkedLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _finalize_final_module(self) -> None:
        self._finalized = True


class _LinkingCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.flags.no_compile = self.state.flags.no_cpython_wrapper = True
        self.state.library = _LinkedLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


class InnerFunction(CPUDispatcher):  # type: ignore[misc]
    """It has no machine code of its own, so a call from Python runs its source."""

    def __init__(self, function: Any, **options: Any) -> None:
        super().__init__(function, {}, {"nopython": True, **options}, _LinkingCompiler)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.py_func(*arguments, **keywords)

    def add_overload(self, compiled: Any) -> None:
        key = object()  # Numba knows an overload by its entry point
        self.targetctx.insert_user_function(key, compiled.fndesc, [compiled.library])
        self.overloads[tuple(compiled.signature.args)] = compiled._replace(entry_point=key)
