"""A learner's state as plain arrays, since SB3's own files are pickles."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm

from rc_gym.baselines.learners import WarmedUpDQN, make_model, own_randomness, warm_up
from rc_gym.baselines.novelty import VectorNoveltyBonus
from rc_gym.baselines.stored_games import arrays_of, fill, restore_games
from rc_gym.baselines.trained import WEIGHTS_FILE
from rc_gym.baselines.training_settings import ARRAYS, read_settings
from rc_gym.baselines.vec_env import RCPlusVecEnv
from rc_gym.storage.archives import Arrays
from rc_gym.storage.files import blaming
from rc_gym.wrappers import VectorMapCurriculum

Wrapper = TypeVar("Wrapper")
_COUNTERS = ("num_timesteps", "_n_updates", "_n_calls", "exploration_rate")
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def weights_of(model: BaseAlgorithm) -> Arrays:
    """The policy's weights. They are views, so writing to them changes it."""
    return {name: tensor.numpy() for name, tensor in model.policy.state_dict().items()}


def load_model(folder: str | Path) -> BaseAlgorithm:
    """The SB3 model of a trained agent, in a new env like the one that it trained in.

    Args:
        folder: The folder that `train` wrote.
    """
    folder = Path(folder)
    with own_randomness():
        model = make_model(read_settings(folder))
    weights = ARRAYS.read(folder / WEIGHTS_FILE)
    with blaming(folder / WEIGHTS_FILE):
        _fill(weights_of(model), weights)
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
    others = {"torch": torch.get_rng_state().numpy(), "plain": np.array(text.encode())}
    return _views(model) | arrays_of(env.native.games) | others


def restore(model: BaseAlgorithm, state: Arrays, total_steps: int) -> None:
    """Put a new learner where `state_of` found one with the same settings."""
    env = cast(RCPlusVecEnv, model.env)
    random_state = torch.get_rng_state()
    _fill(_views(model) | {"torch": random_state.numpy()}, state)
    torch.set_rng_state(random_state)
    restore_games(env.native.games, state)
    model._last_obs = env.native.set_state(env.native.get_state())  # which counts as a reset
    model._last_episode_starts = np.zeros(env.num_envs, bool)
    plain = json.loads(state["plain"].item())
    for name in plain["counters"].keys() & _COUNTERS:
        setattr(model, name, plain["counters"][name])
    if isinstance(model, WarmedUpDQN):
        model.refilled_at = model.num_timesteps + warm_up(total_steps - model.num_timesteps)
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


def _fill(targets: Arrays, saved: Arrays) -> None:
    for name, target in targets.items():
        fill(target, saved.get(name), name)


def _wrappers(env: RCPlusVecEnv, kind: type[Wrapper]) -> Iterator[Wrapper]:
    layer: Any = env.env
    while layer is not env.native:
        if isinstance(layer, kind):
            yield layer
        layer = layer.env
