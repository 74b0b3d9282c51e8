"""A user's own rule for who teaches, compiled to run inside the tournament."""

import functools
import hashlib
import inspect
import re
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numba
from numba import types
from numba.extending import is_jitted

from evolution.kernels.teachers import Birth
from rc_gym.errors import InputError
from rc_gym.kernels.jit import streams
from rc_gym.storage.files import read_text

__all__ = ["Birth", "TeacherRule", "random_below", "random_uniform"]

_RAISED = -(2**63)
_FILE = "<teacher rule>"
_COUNTS = types.Array(types.int64, 1, "C", readonly=True)
_WEIGHTS = types.Array(types.float32, 2, "C", readonly=True)
_BIRTH = types.NamedTuple(
    [_COUNTS, _COUNTS, _COUNTS, types.int64, types.int64, _WEIGHTS, _WEIGHTS, types.uint64[::1]],
    Birth,
)


@numba.njit  # type: ignore[untyped-decorator]
def random_below(birth: Birth, bound: int) -> int:
    """A whole number from 0 to `bound - 1`, from the run's random stream."""
    return streams.below(birth.stream, bound)


@numba.njit  # type: ignore[untyped-decorator]
def random_uniform(birth: Birth) -> float:
    """A number between 0 and 1, from the run's random stream."""
    return streams.uniform(birth.stream)


@dataclass(frozen=True)
class TeacherRule:
    """Python source that defines `function(birth) -> index`. It runs when a population uses it."""

    source: str
    function: str = "choose_teacher"

    @classmethod
    def from_file(cls, spec: str | Path) -> Self:
        """Read `rule.py` or `rule.py:function`, without running it."""
        named = re.fullmatch(r"(.+):(\w+)", str(spec))
        return cls(read_text(named[1]), named[2]) if named else cls(read_text(spec))

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.function}\n{self.source}".encode()).hexdigest()

    def address(self) -> int:
        """Where its compiled code is, for as long as this process lives."""
        return int(_compile(self).address)

    @staticmethod
    def fault(teacher: int, size: int) -> InputError:
        """The error for a rule that gave `teacher` in a population of `size`."""
        if teacher == _RAISED:
            return InputError("the teacher rule raised an error, such as an index out of range")
        return InputError(f"the teacher rule returned {teacher}, not an index from 0 to {size - 1}")


@functools.cache
def _compile(rule: TeacherRule) -> Any:
    choose = _define(rule)
    try:
        choose.compile((_BIRTH,))
    except Exception as error:  # not all of Numba's refusals are a `NumbaError`
        lines = [line.strip() for line in re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()]
        causes = (line for line in lines if line and not line.startswith(("Failed in", "- ")))
        cause = next(causes, type(error).__name__)
        raise InputError(f"Numba cannot compile the teacher rule: {cause}") from None
    result = choose.nopython_signatures[0].return_type
    if not isinstance(result, types.Integer):
        raise InputError(f"the teacher rule must always return a whole number, not {result}")
    # Numba's own generators are seeded anew in each process, and no checkpoint holds them.
    if re.search(r"numba_get_(np|py)_random_state", choose.inspect_llvm((_BIRTH,))):
        raise InputError(
            "the teacher rule uses random or np.random, so no seed could repeat the run; "
            "use random_below or random_uniform from evolution.teacher_rules"
        )

    def guarded(birth: Birth) -> int:
        # A `cfunc` would print an exception and return 0, which is a valid teacher.
        try:
            return int(numba.int64(choose(birth)))
        except Exception:
            return _RAISED

    return numba.cfunc(types.int64(_BIRTH))(guarded)


def _define(rule: TeacherRule) -> Any:
    """Run the source, and hand its functions to Numba, so that they can call each other."""
    names: dict[str, Any] = {"__name__": "teacher_rule"}
    try:
        exec(compile(rule.source, _FILE, "exec"), names)
    except Exception as error:
        cause = traceback.format_exception_only(error)[-1].strip()
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == _FILE
        ]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise InputError(f"the teacher rule fails at line {line}: {cause}") from None
    for name, value in names.items():
        function = value.py_func if is_jitted(value) else value
        if inspect.isfunction(function) and (
            function.__globals__ is names or name == rule.function
        ):
            names[name] = numba.njit(boundscheck=True)(function)
    choose: Any = names.get(rule.function)
    if not is_jitted(choose) or choose.py_func.__code__.co_argcount != 1:
        raise InputError(f"the teacher rule's file defines no function {rule.function}(birth)")
    return choose
