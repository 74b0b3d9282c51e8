"""The native vector env in the form that Stable-Baselines3 takes."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from rc_gym.envs.vector import RCPlusVectorEnv
from rc_gym.errors import InputError

AnyVectorEnv = VectorEnv[Any, Any, Any]


class RCPlusVecEnv(VecEnv):
    """What `DummyVecEnv` makes of `n_envs` envs, stepped by one compiled loop.

    `wrappers` are Gymnasium vector wrappers, innermost first, and other keywords go to the env.
    Infos cost more than the steps do. Without `full_infos`, one holds only what SB3 reads: at the
    end of an episode, `terminal_observation`, and `episode` as a `Monitor` would give it.
    """

    def __init__(
        self,
        env_id: str = "RCPlus-v0",
        n_envs: int = 1,
        *,
        wrappers: Sequence[Callable[[AnyVectorEnv], AnyVectorEnv]] = (),
        full_infos: bool = True,
        **settings: Any,
    ) -> None:
        self.env = gym.make_vec(env_id, n_envs, autoreset_mode=AutoresetMode.DISABLED, **settings)
        self.native = cast(RCPlusVectorEnv, self.env.unwrapped)
        for wrapper in wrappers:
            self.env = wrapper(self.env)
        self.full_infos = full_infos
        self.returns, self.lengths = np.zeros(n_envs), np.zeros(n_envs, np.int64)
        super().__init__(n_envs, self.env.single_observation_space, self.env.single_action_space)
        self.metadata["render_fps"] = self.env.metadata["render_fps"]

    def reset(self) -> NDArray[Any]:
        names = {name for options in self._options for name in options}
        if any(options.keys() != names for options in self._options):
            raise InputError("a reset option must be set for every env or for none")
        options = {name: [own[name] for own in self._options] for name in names}
        observations, info = self.env.reset(seed=cast(Any, self._seeds), options=options)
        self.reset_infos = [_own(info, index) for index in range(self.num_envs)]
        self.returns[:] = self.lengths[:] = 0
        self._reset_seeds()
        self._reset_options()
        return cast(NDArray[Any], observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, _, info = self.env.step(self._actions)
        ended = dones.nonzero()[0]
        infos = self._all_infos(info) if self.full_infos else self._final_infos(rewards, ended)
        if len(ended):
            for index, last in zip(ended.tolist(), observations[ended], strict=True):
                infos[index]["terminal_observation"] = last
            observations[ended] = self._restart(dones, ended)
        return observations, rewards.astype(np.float32), dones, infos

    def _all_infos(self, info: dict[str, Any]) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in self.reset_infos]
        for key in filter(_is_value, info):
            values = info[key].tolist()
            for index in info[f"_{key}"].nonzero()[0].tolist():
                infos[index][key] = values[index]
        return infos

    def _final_infos(self, rewards: NDArray[Any], ended: NDArray[np.intp]) -> list[dict[str, Any]]:
        self.returns += rewards
        self.lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in self.reset_infos]
        for index in ended.tolist():
            infos[index]["episode"] = {"r": self.returns.item(index), "l": self.lengths.item(index)}
            self.returns[index] = self.lengths[index] = 0
        return infos

    def _restart(self, dones: NDArray[np.bool_], ended: NDArray[np.intp]) -> NDArray[Any]:
        """Start new episodes beneath the wrappers, as the env's own autoreset would."""
        if not self.full_infos:
            self.native.games.start(ended)
            return self.native.games.observe(ended)
        observations, info = self.native.reset(options={"reset_mask": dones})
        for index in ended:
            self.reset_infos[index] = _own(info, index)
        return observations[ended]

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        return self.native.render()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of the one vector env, once for each index."""
        return [getattr(self.native, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self.native, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method of the one vector env, once. Its result stands for each env's."""
        self._require_all(indices)
        return [getattr(self.native, method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:  # noqa: ARG002
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("the envs are one object, so indices must name all of them")


def _is_value(key: str) -> bool:
    return not key.startswith("_")


def _own(info: dict[str, Any], index: int) -> dict[str, Any]:
    """One env's part of a vector info."""
    return {key: info[key].item(index) for key in filter(_is_value, info) if info[f"_{key}"][index]}
