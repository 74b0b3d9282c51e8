"""Aids to learning, each for a single env and for the native vector env, and plainer infos."""

from typing import Any, SupportsFloat, TypeVar

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from numpy.typing import NDArray

from rc_gym.envs.curriculum import Tutor
from rc_gym.envs.env import RCPlusEnv
from rc_gym.envs.games import Games
from rc_gym.envs.infos import numeric_info
from rc_gym.envs.vector import RCPlusVectorEnv, Steps
from rc_gym.errors import InputError
from rc_gym.kernels.world.progress import measure_progress, measure_ways

Base = TypeVar("Base")
WrappedStep = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]


class ProgressReward(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds `scale` for each move by which the way left gets shorter, and charges it if longer.

    The way leads through A, B and water, plus 5 for each part not yet carried, so this reward
    points to the raft. Where there is no raft to build, as on map 1, it leads to the resource.

    Args:
        env: An RC+ env, with or without other wrappers.
        scale: The reward for each move of progress.
    """

    def __init__(self, env: gym.Env[Any, Any], scale: float = 0.05) -> None:
        RecordConstructorArgs.__init__(self, scale=scale)
        super().__init__(env)
        self._games = _unwrapped(self, RCPlusEnv).games
        self.scale = scale

    def step(self, action: Any) -> WrappedStep:
        games, ways = self._games, np.empty(1, np.int64)
        with games.lock:
            measure_ways(games.record_bytes, games.objects, ways)
            observation, reward, terminated, truncated, info = self.env.step(action)
            measure_progress(games.record_bytes, games.objects, ways)
        return observation, float(reward) + self.scale * ways.item(), terminated, truncated, info


class VectorProgressReward(VectorWrapper[Any, Any, Any, Any, Any]):
    """`ProgressReward` for the native vector env.

    Args:
        env: A native vector env, with or without other wrappers.
        scale: The reward for each move of progress.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any], scale: float = 0.05) -> None:
        super().__init__(env)
        native = _unwrapped(self, RCPlusVectorEnv)
        self._games, self.scale = native.games, scale
        self._ways: NDArray[np.int64] | None = None
        if native.autoreset_mode is AutoresetMode.SAME_STEP:
            # A truncated step earns its progress, which the new episode would hide.
            self._games.before_start.append(self._measure)

    def step(self, actions: Any) -> Steps:
        games = self._games
        with games.lock:
            self._ways = ways = np.empty(self.num_envs, np.int64)
            measure_ways(games.record_bytes, games.objects, ways)
            observations, rewards, terminated, truncated, info = self.env.step(actions)
            self._measure(games)
        return observations, rewards + self.scale * ways, terminated, truncated, info

    def _measure(self, games: Games, _: object = None) -> None:
        """Turn the ways into the step's progress, once."""
        if self._ways is not None:
            measure_progress(games.record_bytes, games.objects, self._ways)
            self._ways = None


class MapCurriculum(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Makes each episode one of the env's maps, and unlocks the next as the newest is mastered.

    Args:
        env: An RC+ env, with or without other wrappers.
        **options: `threshold`, the share of wins that unlocks the next map; `window`, the
            episodes that count; and `review`, the share of episodes on earlier maps.
    """

    def __init__(self, env: gym.Env[Any, Any], **options: Any) -> None:
        RecordConstructorArgs.__init__(self, **options)
        super().__init__(env)
        self._games = _unwrapped(self, RCPlusEnv).games
        self._tutor = Tutor(self._games, **options)
        self.curriculum = self._tutor.curriculum

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        with self._games.lock:
            self._tutor.seed(seed, self.unwrapped)
            return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> WrappedStep:
        _, _, terminated, truncated, _ = step = self.env.step(action)
        if terminated or truncated:
            with self._games.lock:
                self._tutor.count(self._games, self._games.all)
        return step


class VectorMapCurriculum(VectorWrapper[Any, Any, Any, Any, Any]):
    """`MapCurriculum` for the native vector env, whose envs share one curriculum.

    Args:
        env: A native vector env, with or without other wrappers.
        **options: `threshold`, `window` and `review`, as for `MapCurriculum`.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any], **options: Any) -> None:
        super().__init__(env)
        self._games = _unwrapped(self, RCPlusVectorEnv).games
        self._tutor = Tutor(self._games, **options)
        self.curriculum = self._tutor.curriculum

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        with self._games.lock:
            self._tutor.seed(seed, self.unwrapped)
            return self.env.reset(seed=seed, options=options)

    def step(self, actions: Any) -> Steps:
        with self._games.lock:
            _, _, terminated, truncated, _ = step = self.env.step(actions)
            if len(ended := np.asarray(terminated | truncated).nonzero()[0]):
                self._tutor.count(self._games, ended)
        return step


class NumericInfo(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Gives every info the same keys and only numbers, as datasets and tensors need.

    `position` is an array, `outcome` an index into `OUTCOMES`, and `phase` 0 or 1.

    Args:
        env: An RC+ env, with or without other wrappers.
    """

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        _unwrapped(self, RCPlusEnv)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, numeric_info(info)

    def step(self, action: Any) -> WrappedStep:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated, truncated, numeric_info(info)


def _unwrapped(wrapper: Any, base: type[Base]) -> Base:
    env = wrapper.unwrapped
    if not isinstance(env, base):
        raise InputError(
            f"{type(wrapper).__name__} wraps an {base.__name__}, not {type(env).__name__}"
        )
    return env
