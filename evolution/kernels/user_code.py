"""Calling a user's compiled rule by its address, so that a new rule recompiles no kernel."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

RAISED = -(2**63)
"""What a rule gives in place of an exception."""


@intrinsic  # type: ignore[untyped-decorator]
def call(_typing: Any, _address: Any, argument: Any) -> Any:
    """Call a `cfunc` from one argument to an int64."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        function_type = ir.FunctionType(ir.IntType(64), [values[1].type])
        return builder.call(builder.inttoptr(values[0], function_type.as_pointer()), [values[1]])

    return types.int64(types.int64, argument), generate
