"""Two scripted experts as ceilings, and a random player as a floor."""

import threading
from typing import ClassVar

import numpy as np

from rc_gym.agent import Agent
from rc_gym.envs.games import ACTIONS
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.experts import choose_actions
from rc_gym.kernels.world.observing import PLANES, POSITION_PLANE
from rc_gym.kernels.world.rules import TRAP
from rc_gym.rollouts import Policy
from rc_gym.task import Task


class _Expert(Agent):
    observation = "grid"
    memoryless = True
    _by_raft: ClassVar[bool]

    def policy(self, task: Task, seed: int) -> Policy:  # noqa: ARG002
        return _Planner(self._by_raft)


class RaftExpert(_Expert):
    """Takes A and B to the nearest water. Where it cannot, it walks or bridges to the resource."""

    name = "expert"
    _by_raft = True


class BridgeExpert(_Expert):
    """Takes the nearest stone to the narrowest crossing until it can walk to the resource."""

    name = "bridge-expert"
    _by_raft = False


class RandomAgent(Agent):
    """Takes each action with the same chance."""

    name = "random"
    memoryless = True

    def policy(self, task: Task, seed: int) -> Policy:  # noqa: ARG002
        random = np.random.default_rng(seed)
        return lambda observations: random.integers(ACTIONS, size=len(observations))


class _Planner(threading.local):
    """An expert's policy. It keeps each row's distances, which most steps leave as they are.

    Each thread has its own, since the kernel writes to them without the GIL.
    """

    def __init__(self, by_raft: bool) -> None:
        self._by_raft = by_raft
        self._shape: tuple[int, ...] | None = None

    def __reduce__(self) -> tuple[type, tuple[bool]]:
        return _Planner, (self._by_raft,)

    def __call__(self, observations: Array) -> Array:
        grids = np.ascontiguousarray(observations, np.uint8)
        if grids.shape != self._shape:
            self._prepare(grids.shape)
        # The kernel finds the player by this plane, and checks no bounds.
        if (grids[:, POSITION_PLANE].sum(axis=(1, 2), dtype=np.uint32) != 1).any():
            raise InputError("an expert needs unscaled grid observations, each with one position")
        actions = np.empty(len(grids), np.int64)
        choose_actions(
            grids, self._by_raft, self._cells, self._carried, self._distances, self._queue, actions
        )
        return actions

    def _prepare(self, shape: tuple[int, ...]) -> None:
        if len(shape) != 4 or shape[1] != PLANES:
            raise InputError(f"an expert needs a batch of grid observations, not shape {shape}")
        count, _, height, width = shape
        self._shape = None  # until all the arrays fit it
        size = (height + 2) * (width + 2)
        self._cells = np.full((count, size), TRAP, np.uint8)
        self._carried = np.full(count, -1)
        self._distances = np.empty((count, size), np.int32)
        self._queue = np.empty(size, np.int32)
        self._shape = shape
