"""The spaces of the observations that `kernels.observing` fills."""

import numpy as np
from gymnasium.spaces import Box

from rc_gym.errors import InputError
from rc_gym.kernels.world.observing import (
    CARRIED,
    FEATURES,
    MAX_STEPS_SHOWN,
    NEAREST,
    PER_NEAREST,
    PLANES,
    STEPS_PLANE,
    VIEW_PLANES,
    VIEW_SIDE,
)
from rc_gym.kernels.world.senses import INPUTS
from rc_gym.task import Task


def observation_space(name: str, shape: tuple[int, ...], task: Task) -> Box:
    """The space of an observation, for maps of a given height and width."""
    if name == "features":
        low = np.zeros(FEATURES, np.float32)
        low[NEAREST:CARRIED].reshape(-1, PER_NEAREST)[:, 1:] = -1
        return Box(low, 1, dtype=np.float32)
    if name == "grid":
        high = np.ones((PLANES, *shape), np.uint8)
        high[STEPS_PLANE] = min(task.steps, MAX_STEPS_SHOWN)
        return Box(0, high, dtype=np.uint8)
    if name == "view":
        return Box(0, 1, (VIEW_PLANES, VIEW_SIDE, VIEW_SIDE), np.uint8)
    if name == "inputs":
        return Box(0, 1, (INPUTS,), np.float32)
    raise InputError(
        f"observation cannot be {name!r}: it must be 'features', 'grid', 'view' or 'inputs'"
    )
