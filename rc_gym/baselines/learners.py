"""Stock Stable-Baselines3 learners, set up for this task."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import LinearSchedule

from rc_gym.baselines.animat_policy import AnimatSeatPolicy
from rc_gym.baselines.novelty import VectorNoveltyBonus
from rc_gym.baselines.training_settings import ANIMAT_SEAT, DEFAULTS, DQN_EPSILON, Training
from rc_gym.baselines.vec_env import RCPlusVecEnv
from rc_gym.wrappers import VectorMapCurriculum, VectorProgressReward

_LEARNERS: dict[str, Any] = {"ppo": PPO, "a2c": A2C, "dqn": DQN}
_FIXED: dict[str, dict[str, Any]] = {
    "ppo": {},
    "a2c": {"normalize_advantage": True},
    "dqn": {
        "buffer_size": 200_000,
        "learning_starts": 10_000,
        "target_update_interval": 10_000,
        "exploration_fraction": 0.3,
        "exploration_final_eps": DQN_EPSILON,
    },
}


def make_env(settings: Training) -> RCPlusVecEnv:
    """The env of a run, with its aids to learning."""
    wrappers: list[Any] = []
    if settings.reward == "progress":
        wrappers.append(VectorProgressReward)
    if settings.curriculum:
        wrappers.append(VectorMapCurriculum)
    if settings.input_novelty:
        wrappers.append(partial(VectorNoveltyBonus, scale=settings.input_novelty, of="inputs"))
    if settings.position_novelty:
        wrappers.append(partial(VectorNoveltyBonus, scale=settings.position_novelty, of="position"))
    assert settings.n_envs
    return RCPlusVecEnv(
        settings.env, settings.n_envs, wrappers=wrappers, full_infos=False, **settings.env_settings
    )


def make_model(settings: Training) -> BaseAlgorithm:
    """An untrained learner in a new env."""
    own = settings.model_dump(include=DEFAULTS[settings.algorithm].keys() - {"n_envs"})
    own["learning_rate"] = LinearSchedule(own["learning_rate"], 0, 1)
    if settings.algorithm == "dqn":
        own["train_freq"] = own.pop("n_steps")
    model: BaseAlgorithm = _LEARNERS[settings.algorithm](
        AnimatSeatPolicy if settings.env == ANIMAT_SEAT else "MlpPolicy",
        make_env(settings),
        gamma=settings.gamma,
        policy_kwargs={
            "net_arch": [settings.width] * 2,
            "activation_fn": torch.nn.ReLU,
            "optimizer_class": torch.optim.Adam,
            "optimizer_kwargs": {"eps": 1e-5, "fused": True},
        },
        seed=settings.seed,
        device="cpu",
        **own | _FIXED[settings.algorithm],
    )
    return model


@contextmanager
def lean_torch() -> Iterator[None]:
    """Torch as it is quickest for networks this small. Its settings are put back afterwards."""
    distribution = torch.distributions.Distribution
    threads, validates = torch.get_num_threads(), distribution._validate_args
    precision = torch.get_float32_matmul_precision()
    torch.set_num_threads(1)
    distribution.set_default_validate_args(False)
    # This hands matrix products to oneDNN, which on an AMD CPU is twice as fast as MKL.
    torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        distribution.set_default_validate_args(validates)
        torch.set_float32_matmul_precision(precision)
