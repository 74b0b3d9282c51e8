"""A user's own rule for how a child learns, compiled to run inside the tournament."""

import functools
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np
from numba import types

from evolution.anatomy import Anatomy
from evolution.kernels.own_lessons import DESK, LARGEST_WEIGHT, OVERFLOWED
from evolution.user_rules import UserRule
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.senses import INPUTS, OUTPUTS


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def add_outer(matrix: Array, column: Array, row: Array, scale: float = 1.0) -> None:
    """`matrix += scale * np.outer(column, row)`, in a lesson rule, with no array made for it.

    Args:
        matrix: The weights to change.
        column: A number for each of its rows.
        row: A number for each of its columns.
        scale: A factor, such as the learning rate.
    """
    if matrix.shape != (len(column), len(row)):
        raise ValueError("add_outer needs a number for each row, then one for each column")
    for down in range(matrix.shape[0]):
        step = np.float32(scale) * column[down]
        for across in range(matrix.shape[1]):
            matrix[down, across] += step * row[across]


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def dot(vector: Array, matrix: Array) -> Array:
    """`vector @ matrix`, in a lesson rule: faster at these sizes, and the same on every CPU.

    Args:
        vector: A number for each row of the matrix.
        matrix: The weights.
    """
    if len(vector) != matrix.shape[0]:
        raise ValueError("dot needs a number for each row of the matrix")
    totals = np.empty(matrix.shape[1], np.float32)
    for across in range(matrix.shape[1]):
        total = np.float32(0)
        for down in range(matrix.shape[0]):
            total += np.float32(vector[down] * matrix[down, across])
        totals[across] = total
    return totals


@dataclass(frozen=True)
class LessonRule(UserRule):
    """Python source with a function that changes the weights of the `lesson` that it is given.

    Wherever one is taken, the function itself or the path of its file will do too.

    Args:
        source: The text of a module. It runs when a population uses the rule.
        function: The name of the function in it.
    """

    KIND, ARGUMENT = "lesson rule", "lesson"
    function: str = "learn"

    def address(self, anatomy: Anatomy) -> int:
        """Where its code for one shape of network is, for as long as this process lives."""
        return int(_compile(self, anatomy.hidden, anatomy.biases).address)

    @staticmethod
    def fault(answer: int) -> InputError:
        if answer == OVERFLOWED:
            return InputError(
                f"the lesson rule made a weight NaN, or larger than {LARGEST_WEIGHT:g}"
            )
        return InputError("the lesson rule raised an error, such as an index out of range")


class Lesson(SimpleNamespace):
    """What a rule is given for its trial in plain Python."""


def _lesson_dtype(anatomy: Anatomy) -> np.dtype[np.void]:
    """The kernel's desk, in the shapes of one network."""
    lengths = dict.fromkeys(("weights", "memory", "genotype"), anatomy.weight_count)
    lengths |= {"inputs": INPUTS, "hidden": anatomy.hidden, "outputs": OUTPUTS, "targets": OUTPUTS}
    fields: dict[str, Any] = {
        name: ((np.float32, (lengths[name],)) if name in lengths else kind, offset)
        for name, (kind, offset, *_) in (DESK.fields or {}).items()
    }
    for name, indices in anatomy.layer_indices().items():
        if indices.size:
            kind, start = (np.float32, indices.shape), 4 * int(indices.min())
            fields[name] = kind, fields["weights"][1] + start
            if name.endswith("weights"):
                fields[name.replace("weights", "memory")] = kind, fields["memory"][1] + start
    formats, offsets = zip(*fields.values(), strict=True)
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets}
    dtype: np.dtype[np.void] = np.dtype(layout | {"itemsize": DESK.itemsize}, align=True)
    return dtype


@functools.cache
def _compile(rule: LessonRule, hidden: int, biases: bool) -> Any:
    learn, dtype = rule.plain(), _lesson_dtype(Anatomy(hidden=hidden, biases=biases))
    # NumPy names a clash of shapes, where Numba may read past the end of an array.
    desk = np.zeros(1, dtype)[0]
    desk["weights"] = desk["genotype"] = desk["hidden"] = desk["outputs"] = 0.5
    desk["inputs"][0] = desk["targets"] = desk["rate"] = 1
    parts = {name: desk[name] for name in dtype.names or ()}
    lesson = Lesson(**parts)
    try:
        with np.errstate(all="ignore"):
            learn(lesson)
    except Exception as error:
        raise rule.failure(error, learn.__code__.co_filename) from None
    for name, part in parts.items():
        if np.ndim(part) and getattr(lesson, name) is not part:
            raise InputError(f"the lesson rule replaces {name}; write lesson.{name}[:] = ...")
    otherwise = "change the weights in place and return nothing"
    return rule.compiled(learn, numba.from_dtype(dtype), types.NoneType, otherwise)
