"""Digests of behaviour, by which stored work notices that the model under it was edited.

They come from short, fixed trials, so faster or tidier code keeps them, and so does another CPU.
To change a trial is to refuse all stored work.
"""

import functools
import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike, NDArray

from rc_gym.envs.games import ACTIONS
from rc_gym.task import Task

# So crowded that aimless play bridges, rafts, drowns, is trapped, wins and runs out of time.
_CROWDED = ("RBAWS", "SA@BW", "TBAWW")
_PLAYERS, _STEPS, _STEP_LIMIT = 512, 16, 8


def digest(parts: Iterable[ArrayLike]) -> str:
    """A digest of some numbers, whatever their types."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update((np.asarray(part, "<f8") + 0.0).tobytes())  # the sum makes -0 into 0
    return hashed.hexdigest()[:16]


def aimless(bound: ArrayLike, *shape: int) -> NDArray[np.int64]:
    """Fixed numbers below `bound`. NumPy's generators may change from one release to the next."""
    data = hashlib.shake_128().digest(int(np.prod(shape)))
    return np.frombuffer(data, np.uint8).astype(np.int64).reshape(shape) % np.asarray(
        bound, np.int64
    )


@functools.cache
def world_fingerprint(task: Task) -> tuple[int, ...]:
    """A digest of the task's layouts and rules, as numbers that can go into another."""
    return tuple(digest(_world_trial(task)).encode())


def _world_trial(task: Task) -> Iterator[ArrayLike]:
    settings: dict[str, Any] = task.task_settings() | {"observation": "grid"}
    for number in range(1, task.map_count + 1):
        envs = gym.make_vec("RCPlus-v0", 4, maps=[number], **settings)
        yield envs.reset(options={"course": [0, 1, 2, 3]})[0]
    settings |= {"layout": _CROWDED, "steps": min(task.steps, _STEP_LIMIT)}
    envs = gym.make_vec("RCPlus-v0", _PLAYERS, **settings)
    envs.reset(seed=0)
    for actions in aimless(ACTIONS, _STEPS, _PLAYERS):
        observations, rewards, ended, *_ = envs.step(actions)
        yield from (observations.reshape(_PLAYERS, -1).sum(axis=0), rewards, ended)
