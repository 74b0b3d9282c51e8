"""Aids to learning, each for a single env and for the native vector env."""

from typing import Any, SupportsFloat, TypeVar

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper

from rc_gym.envs.curriculum import Curriculum
from rc_gym.envs.env import RCPlusEnv
from rc_gym.envs.vector import RCPlusVectorEnv, Steps
from rc_gym.errors import InputError
from rc_gym.kernels.world.progress import measure_progress, measure_ways

Base = TypeVar("Base")
WrappedStep = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]


class ProgressReward(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds `scale` for each move by which the way left gets shorter, and charges it if longer.

    The way leads through A, B and water, plus 5 for each part not yet carried, so this reward
    points to the raft. Where there is no raft to build, as on map 1, it leads to the resource.
    """

    def __init__(self, env: gym.Env[Any, Any], scale: float = 0.05) -> None:
        RecordConstructorArgs.__init__(self, scale=scale)
        super().__init__(env)
        self._games = _unwrapped(self, RCPlusEnv).games
        self.scale = scale

    def step(self, action: Any) -> WrappedStep:
        records, objects, ways = self._games.records, self._games.objects, np.empty(1, np.int64)
        measure_ways(records, objects, ways)
        observation, reward, terminated, truncated, info = self.env.step(action)
        measure_progress(records, objects, ways)
        return observation, float(reward) + self.scale * ways.item(), terminated, truncated, info


class VectorProgressReward(VectorWrapper[Any, Any, Any, Any, Any]):
    """`ProgressReward` for the native vector env."""

    def __init__(self, env: VectorEnv[Any, Any, Any], scale: float = 0.05) -> None:
        super().__init__(env)
        self._games = _unwrapped(self, RCPlusVectorEnv).games
        self.scale = scale

    def step(self, actions: Any) -> Steps:
        records, objects = self._games.records, self._games.objects
        ways = np.empty(len(records), np.int64)
        measure_ways(records, objects, ways)
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        measure_progress(records, objects, ways)
        return observations, rewards + self.scale * ways, terminated, truncated, info


class MapCurriculum(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Makes each episode one of the env's maps, and unlocks the next as the newest is mastered.

    The keywords are the fields of `CurriculumOptions`.
    """

    def __init__(self, env: gym.Env[Any, Any], **options: Any) -> None:
        RecordConstructorArgs.__init__(self, **options)
        super().__init__(env)
        self._games = _unwrapped(self, RCPlusEnv).games
        self.curriculum = Curriculum(self._games.maps, **options)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self.curriculum.seed(seed)
        self._games.records["plan"] = self.curriculum.draw(1)
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> WrappedStep:
        *_, terminated, truncated, info = step = self.env.step(action)
        if terminated or truncated:
            self.curriculum.record([info["map"]], [info["maps_completed"]])
        return step


class VectorMapCurriculum(VectorWrapper[Any, Any, Any, Any, Any]):
    """`MapCurriculum` for the native vector env, whose envs share one curriculum."""

    def __init__(self, env: VectorEnv[Any, Any, Any], **options: Any) -> None:
        super().__init__(env)
        self._games = _unwrapped(self, RCPlusVectorEnv).games
        self.curriculum = Curriculum(self._games.maps, **options)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self.curriculum.seed(seed)
        self._games.records["plan"] = self.curriculum.draw(self.num_envs)
        return self.env.reset(seed=seed, options=options)

    def step(self, actions: Any) -> Steps:
        *_, terminated, _, info = step = self.env.step(actions)
        if len(ended := terminated.nonzero()[0]):
            final = info.get("final_info", info)
            self.curriculum.record(final["map"][ended], final["maps_completed"][ended])
            self._games.records["plan"][ended] = self.curriculum.draw(len(ended))
        return step


def _unwrapped(wrapper: Any, base: type[Base]) -> Base:
    env = wrapper.unwrapped
    if not isinstance(env, base):
        raise InputError(
            f"{type(wrapper).__name__} wraps an {base.__name__}, not {type(env).__name__}"
        )
    return env
