"""A learner's state as plain arrays, since SB3's own files are pickles."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm

from rc_gym.baselines.archives import Arrays, read_arrays
from rc_gym.baselines.learners import make_model
from rc_gym.baselines.novelty import VectorNoveltyBonus
from rc_gym.baselines.trained import WEIGHTS_FILE
from rc_gym.baselines.training_settings import read_settings
from rc_gym.baselines.vec_env import RCPlusVecEnv
from rc_gym.envs.games import State
from rc_gym.errors import InputError
from rc_gym.wrappers import VectorMapCurriculum

Wrapper = TypeVar("Wrapper")
_COUNTERS = ("num_timesteps", "_n_updates", "_n_calls", "exploration_rate")
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def weights_of(model: BaseAlgorithm) -> Arrays:
    """The policy's weights. They are views, so writing to them changes it."""
    return {name: tensor.numpy() for name, tensor in model.policy.state_dict().items()}


def load_model(folder: str | Path) -> BaseAlgorithm:
    """The SB3 model of a trained agent, in a new env like the one that it trained in."""
    folder = Path(folder)
    model = make_model(read_settings(folder))
    _fill(weights_of(model), read_arrays(folder / WEIGHTS_FILE), folder / WEIGHTS_FILE)
    return model


def state_of(model: BaseAlgorithm) -> Arrays:
    """All that decides a learner's future between two rollouts, but for DQN's replay buffer."""
    env = cast(RCPlusVecEnv, model.env)
    plain: dict[str, Any] = {
        "counters": {name: getattr(model, name) for name in _COUNTERS if hasattr(model, name)},
        "numpy": np.random.get_state(legacy=False),  # noqa: NPY002
    }
    for wrapper in _wrappers(env, VectorMapCurriculum):
        curriculum = wrapper.curriculum
        random = curriculum._random.bit_generator.state
        plain["curriculum"] = curriculum.unlocked, list(curriculum._wins), random
    text = json.dumps(plain, default=np.ndarray.tolist)
    return _views(model) | _copies(env) | {"plain": np.array(text.encode())}


def restore(model: BaseAlgorithm, state: Arrays, path: Path) -> None:
    """Put a new learner where `state_of` found one with the same settings."""
    env = cast(RCPlusVecEnv, model.env)
    copies = _copies(env)
    _fill(copies, state, path)
    torch.set_rng_state(torch.from_numpy(copies.pop("torch")))
    games = State(env.native.get_state().settings, tuple(copies.values()))
    model._last_obs = env.native.set_state(games)
    model._last_episode_starts = np.zeros(env.num_envs, bool)
    _fill(_views(model), state, path)
    plain = json.loads(state["plain"].item())
    for name in plain["counters"].keys() & _COUNTERS:
        setattr(model, name, plain["counters"][name])
    np.random.set_state(plain["numpy"])  # noqa: NPY002
    for wrapper in _wrappers(env, VectorMapCurriculum):
        curriculum = wrapper.curriculum
        curriculum.unlocked, wins, curriculum._random.bit_generator.state = plain["curriculum"]
        curriculum._wins.extend(wins)


def _views(model: BaseAlgorithm) -> Arrays:
    """The arrays that can be restored in place."""
    env = cast(RCPlusVecEnv, model.env)
    arrays = weights_of(model) | {"returns": env.returns, "lengths": env.lengths}
    optimizer = model.policy.optimizer
    for nth, parameter in enumerate(optimizer.param_groups[0]["params"]):
        moments = optimizer.state[parameter]
        for name in _MOMENTS:
            # Adam would make these zeros at its first step.
            zeros = torch.zeros(() if name == "step" else parameter.shape)
            arrays[f"adam.{nth}.{name}"] = moments.setdefault(name, zeros).numpy()
    for novelty in _wrappers(env, VectorNoveltyBonus):
        arrays |= {f"{novelty.of}.counts": novelty.counts, f"{novelty.of}.met": novelty.met}
    return arrays


def _copies(env: RCPlusVecEnv) -> Arrays:
    games = {f"games.{nth}": array for nth, array in enumerate(env.native.get_state().arrays)}
    return games | {"torch": torch.get_rng_state().numpy()}


def _fill(targets: Arrays, saved: Arrays, path: Path) -> None:
    for name, target in targets.items():
        found = saved.get(name)
        if found is None or (found.shape, found.dtype) != (target.shape, target.dtype):
            raise InputError(f"{path}: {name} does not fit the run's settings")
        target[...] = found


def _wrappers(env: RCPlusVecEnv, kind: type[Wrapper]) -> Iterator[Wrapper]:
    layer: Any = env.env
    while layer is not env.native:
        if isinstance(layer, kind):
            yield layer
        layer = layer.env
