"""Which weights matter, by what is lost when each alone is given another value."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evolution.animat import Animat
from evolution.behaviour import coding_weights
from evolution.scoring import score
from rc_gym.task import Task

SMALLEST_LOSS = 0.1
"""In maps won. A loss must also be this many of its standard errors:"""
_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class WeightTest:
    """An animat's play with one weight changed."""

    index: int
    name: str
    value: float
    tried: float
    success: tuple[float, ...]
    """The share of each map that it then wins."""
    loss: float
    """The maps that it then wins fewer, of one of each."""
    matters: bool


def wins(
    animat: Animat, weights: NDArray[np.float32], task: Task, courses: range
) -> NDArray[np.bool_]:
    """Whether each `[course, map]` is won by such an animat with these weights."""
    anatomy = animat.anatomy.anatomy_settings()
    played = score([weights], len(courses), task, courses.start, every_map=True, **anatomy)
    won: NDArray[np.bool_] = played.won[0]
    return won


def try_each(
    animat: Animat, others: NDArray[np.float32], task: Task, courses: range
) -> list[WeightTest]:
    """Give each weight that can change a path its value in `others`. The worst loss comes first."""
    weights, tests = animat.weights, []
    whole = wins(animat, weights, task, courses).sum(axis=1)
    for index in coding_weights(animat.anatomy).tolist():
        if weights[index] == others[index]:
            continue
        changed = weights.copy()
        changed[index] = others[index]
        won = wins(animat, changed, task, courses)
        losses = whole - won.sum(axis=1)
        loss, error = float(losses.mean()), float(losses.std() / len(losses) ** 0.5)
        tests.append(
            WeightTest(
                index,
                animat.anatomy.weight_name(index),
                float(weights[index]),
                float(others[index]),
                tuple(won.mean(axis=0).tolist()),
                loss,
                matters=loss >= max(SMALLEST_LOSS, _STANDARD_ERRORS * error),
            )
        )
    return sorted(tests, key=lambda test: -test.loss)
