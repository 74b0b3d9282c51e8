"""A reward for meeting something new, which knows nothing of what the task asks."""

import math
from typing import Any, Literal, cast

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from numpy.typing import NDArray

from rc_gym.envs.games import Games
from rc_gym.envs.vector import RCPlusVectorEnv, Steps
from rc_gym.errors import InputError
from rc_gym.kernels.world.placing import MAPS
from rc_gym.kernels.world.rules import PLAYING
from rc_gym.kernels.world.senses import SITUATIONS


class VectorNoveltyBonus(VectorWrapper[Any, Any, Any, Any, Any]):
    """Adds `scale / sqrt(n)` when a play of a map first meets something that `n` plays have met.

    That is either a value of the animat's 10 `inputs`, counted apart for each map number, or a
    `position`. All envs share the `counts`.

    Args:
        env: A native vector env, with or without other wrappers.
        scale: The bonus for the first find of something.
        of: What is counted: "inputs" or "position".
    """

    def __init__(
        self, env: VectorEnv[Any, Any, Any], scale: float, of: Literal["inputs", "position"]
    ) -> None:
        super().__init__(env)
        if of not in ("inputs", "position"):
            raise InputError(f"of cannot be {of!r:.60}: it must be 'inputs' or 'position'")
        if env.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            raise InputError("a novelty bonus needs the autoreset mode NextStep or Disabled")
        self.scale, self.of = scale, of
        self._games = cast(RCPlusVectorEnv, env.unwrapped).games
        kinds = (MAPS + 1) * SITUATIONS if of == "inputs" else math.prod(self._games.shape)
        self.counts = np.zeros(kinds, np.int64)
        self.met = np.zeros((self.num_envs, kinds), bool)
        self._games.before_start.append(self._forget)

    def step(self, actions: Any) -> Steps:
        records = self._games.records
        with self._games.lock:
            observations, rewards, terminated, truncated, info = self.env.step(actions)
            last = records["last"]
            if self.of == "inputs":
                found = records["map"] * SITUATIONS + records["situation"]
            else:
                found = last["y"] * self._games.shape[1] + last["x"]
            playing = last["steps"] > 0  # for the others, this step was only a reset
            finders = (playing & ~self.met[self._games.all, found]).nonzero()[0]
            new = found[finders]
            self.met[finders, new] = True
            self.met[records["outcome"] != PLAYING] = False
            np.add.at(self.counts, new, 1)
            rewards[finders] += self.scale / np.sqrt(self.counts[new])
        return observations, rewards, terminated, truncated, info

    def _forget(self, _: Games, which: NDArray[np.intp]) -> None:
        self.met[which] = False
