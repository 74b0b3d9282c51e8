"""A user's own rule for who teaches, and when, compiled to run inside the tournament."""

import functools
from dataclasses import dataclass
from typing import Any

from numba import types

from evolution.kernels.teachers import NO_TEACHER, Birth
from evolution.kernels.user_code import RAISED
from evolution.user_rules import UserRule, random_below, random_uniform
from rc_gym.errors import InputError

__all__ = ["NO_TEACHER", "Birth", "TeacherRule", "random_below", "random_uniform"]

_COUNTS = types.Array(types.int64, 1, "C", readonly=True)
_ROW, _ROWS = (types.Array(types.float32, axes, "C", readonly=True) for axes in (1, 2))
_BIRTH = types.NamedTuple(
    [*[_COUNTS] * 3, types.int64, types.int64, _ROWS, _ROWS, types.uint64[::1], _ROW, _ROW], Birth
)


@dataclass(frozen=True)
class TeacherRule(UserRule):
    """Python source with a function from a `Birth` to the teacher's index, or to `NO_TEACHER`.

    Wherever one is taken, the function itself or the path of its file will do too.

    Args:
        source: The text of a module. It runs when a population uses the rule.
        function: The name of the function in it.
    """

    KIND, ARGUMENT = "teacher rule", "birth"
    function: str = "choose_teacher"

    def address(self) -> int:
        """Where its compiled code is, for as long as this process lives."""
        return int(_compile(self).address)

    @staticmethod
    def fault(teacher: int, size: int) -> InputError:
        """The error for a rule that gave `teacher` in a population of `size`."""
        if teacher == RAISED:
            return InputError("the teacher rule raised an error, such as an index out of range")
        return InputError(
            f"the teacher rule returned {teacher}, not an index from 0 to {size - 1} or NO_TEACHER"
        )


@functools.cache
def _compile(rule: TeacherRule) -> Any:
    return rule.compiled(rule.plain(), _BIRTH, types.Integer, "always return a whole number")
