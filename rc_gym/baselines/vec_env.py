"""The native vector env in the form that Stable-Baselines3 takes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from rc_gym.baselines.novelty import VectorNoveltyBonus
from rc_gym.envs.vector import RCPlusVectorEnv
from rc_gym.errors import InputError
from rc_gym.wrappers import MapCurriculum, ProgressReward, VectorMapCurriculum, VectorProgressReward

AnyVectorEnv = VectorEnv[Any, Any, Any]

# These hear of each new episode from the games, and add nothing to observations or infos.
_OUR_WRAPPERS = VectorProgressReward, VectorMapCurriculum, VectorNoveltyBonus
_VECTOR_FORMS: dict[type, type] = {
    ProgressReward: VectorProgressReward,
    MapCurriculum: VectorMapCurriculum,
    gym.wrappers.RecordEpisodeStatistics: gym.wrappers.vector.RecordEpisodeStatistics,
}


class RCPlusVecEnv(VecEnv):
    """What `DummyVecEnv` makes of envs that each have a `Monitor` beneath their wrappers.

    So `info["episode"]` holds the plain return, whatever the wrappers add to the rewards.

    Args:
        env_id: A registered RC+ id.
        n_envs: Envs side by side, which one compiled loop steps.
        wrappers: Gymnasium vector wrappers, innermost first.
        full_infos: If false, which is faster, an info is empty but at the end of an episode, and
            then holds only what SB3 reads.
        **settings: Keywords of the env.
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
            self.env = _for_vectors(wrapper)(self.env)
        self.full_infos = full_infos
        self._only_ours = all(type(layer) in _OUR_WRAPPERS for layer in self._layers()[:-1])
        self.returns, self.lengths = np.zeros(n_envs), np.zeros(n_envs, np.int64)
        super().__init__(n_envs, self.env.single_observation_space, self.env.single_action_space)
        self.metadata["render_fps"] = self.env.metadata["render_fps"]

    def reset(self) -> NDArray[Any]:
        names = {name for options in self._options for name in options}
        if any(options.keys() != names for options in self._options):
            raise InputError("a reset option must be set for every env or for none")
        options = {name: [own[name] for own in self._options] for name in names}
        observations, info = self.env.reset(seed=cast(Any, self._seeds), options=options)
        self.reset_infos = _split(info, self.native.games.all)
        self.returns[:] = self.lengths[:] = 0
        self._reset_seeds()
        self._reset_options()
        return cast(NDArray[Any], observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        games = self.native.games
        with games.lock:
            observations, rewards, terminated, truncated, info = self.env.step(self._actions)
            dones = terminated | truncated
            self.returns[:] = games.records["maps_completed"]
            self.lengths += 1
            if self.full_infos:
                infos = _split(info, games.all)
                for own in infos:
                    own["TimeLimit.truncated"] = False
            else:
                infos = [{} for _ in self.reset_infos]
            if len(ended := dones.nonzero()[0]):
                for index, last in zip(ended.tolist(), observations[ended], strict=True):
                    own = infos[index]
                    own["terminal_observation"] = last
                    if "episode" not in own:
                        own["episode"] = {
                            "r": self.returns.item(index),
                            "l": self.lengths.item(index),
                        }
                    if not terminated[index]:
                        own["TimeLimit.truncated"] = True
                self.returns[ended] = self.lengths[ended] = 0
                observations[ended] = self._restart(dones, ended)
        return observations, rewards.astype(np.float32), dones, infos

    def _restart(self, dones: NDArray[np.bool_], ended: NDArray[np.intp]) -> NDArray[Any]:
        if self._only_ours and not self.full_infos:
            self.native.games.start(ended)
            return self.native.games.observe(ended)
        observations, info = self.env.reset(options={"reset_mask": dones.copy()})
        for index, own in zip(ended.tolist(), _split(info, ended), strict=True):
            self.reset_infos[index] = own
        return cast(NDArray[Any], observations[ended])

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        return self.native.render()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of the outermost wrapper that has it, or else of the env."""
        if attr_name in ("observation_space", "action_space"):
            attr_name = f"single_{attr_name}"
        value = getattr(self._owner(attr_name), attr_name)
        each = value if attr_name == "course" else [value] * self.num_envs
        return [each[index] for index in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self._owner(attr_name), attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `snapshot` or `render` for each env. Any other method is called once, for all."""
        if method_name == "snapshot":
            return [self.native.snapshot(index) for index in self._get_indices(indices)]
        if method_name == "render":
            frames = self.native.render()  # in a window there is only one
            return [frames[index % len(frames)] for index in self._get_indices(indices)]
        self._require_all(indices)
        return [getattr(self._owner(method_name), method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        kind = _VECTOR_FORMS.get(wrapper_class, wrapper_class)
        found = kind is Monitor or any(isinstance(layer, kind) for layer in self._layers()[:-1])
        return [found for _ in self._get_indices(indices)]

    def _layers(self) -> list[Any]:
        """The wrappers from the outermost in, and then the env."""
        layers: list[Any] = [self.env]
        while layers[-1] is not self.native:
            layers.append(layers[-1].env)
        return layers

    def _owner(self, name: str) -> Any:
        return next((layer for layer in self._layers() if hasattr(layer, name)), self.native)

    def _require_all(self, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("the envs are one object, so indices must name all of them")


def _for_vectors(wrapper: Any) -> Callable[[AnyVectorEnv], AnyVectorEnv]:
    if not (isinstance(wrapper, type) and issubclass(wrapper, gym.Wrapper)):
        return cast(Callable[[AnyVectorEnv], AnyVectorEnv], wrapper)
    if wrapper not in _VECTOR_FORMS:
        raise InputError(f"{wrapper.__name__} wraps a single env; wrappers must be vector wrappers")
    return _VECTOR_FORMS[wrapper]


def _split(info: dict[str, Any], which: NDArray[np.intp]) -> list[dict[str, Any]]:
    """Some envs' own parts of a vector env's info."""
    infos: list[dict[str, Any]] = [{} for _ in range(len(which))]
    for key, column in info.items():
        if key.startswith("_") and key[1:] in info:
            continue
        mask = info.get(f"_{key}")
        rows = np.arange(len(which)) if mask is None else mask[which].nonzero()[0]
        for row, value in zip(rows.tolist(), _values(key, column, which[rows]), strict=True):
            infos[row][key] = value
    return infos


def _values(key: str, column: Any, which: NDArray[np.intp]) -> Iterable[Any]:
    if isinstance(column, dict):
        return _split(column, which)
    values = np.asarray(column)[which]
    if key == "position":
        return zip(*values.T.tolist(), strict=True)
    return values.tolist() if values.ndim == 1 else list(values)
