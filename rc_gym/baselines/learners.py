"""Stock Stable-Baselines3 learners, set up for this task."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import LinearSchedule

from rc_gym.baselines.animat_policy import AnimatSeatPolicy
from rc_gym.baselines.novelty import VectorNoveltyBonus
from rc_gym.baselines.training_settings import ANIMAT_SEAT, DEFAULTS, DQN_EPSILON, Training
from rc_gym.baselines.vec_env import RCPlusVecEnv
from rc_gym.wrappers import VectorMapCurriculum, VectorProgressReward

_WARM_UP = 10_000


class WarmedUpDQN(DQN):
    """SB3 counts its warm-up from the first step, but a resumed run has an empty buffer too."""

    refilled_at = 0

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        if self.num_timesteps > self.refilled_at:
            super().train(gradient_steps, batch_size)


def warm_up(steps_left: int) -> int:
    """The steps that DQN gathers before it learns. Even a short run has time left to learn."""
    return min(_WARM_UP, steps_left // 2)


_LEARNERS: dict[str, Any] = {"ppo": PPO, "a2c": A2C, "dqn": WarmedUpDQN}
_FIXED: dict[str, dict[str, Any]] = {
    "ppo": {},
    "a2c": {"normalize_advantage": True},
    "dqn": {
        "buffer_size": 200_000,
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
    own["learning_rate"] = _falling(own["learning_rate"], settings)
    if settings.algorithm == "dqn":
        own["train_freq"] = own.pop("n_steps")
        own["learning_starts"] = warm_up(settings.total_steps) if settings.engine > 1 else _WARM_UP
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


def _falling(start: float, settings: Training) -> Callable[[float], float]:
    """Of n updates, the first has the whole rate and the last 1/n of it."""
    if settings.engine == 1:
        return LinearSchedule(start, 0, 1)
    updates = settings.whole_steps // settings.rollout
    rollouts_asked = settings.total_steps / settings.rollout

    def rate(share_left: float) -> float:
        # SB3 has already counted the rollout that is to be learned from.
        left = updates + 1 - round((1 - share_left) * rollouts_asked)
        return start * min(max(left, 1), updates) / updates

    return rate


@contextmanager
def own_randomness() -> Iterator[None]:
    """SB3 seeds the global generators and draws from them. The caller's are put back afterwards."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with torch.random.fork_rng():
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


@contextmanager
def lean_torch() -> Iterator[None]:
    """Torch as it is quickest for networks this small. Its settings are put back afterwards."""
    distribution = torch.distributions.Distribution
    threads, validates = torch.get_num_threads(), distribution._validate_args
    products = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    precision = products.fp32_precision
    torch.set_num_threads(1)
    distribution.set_default_validate_args(False)
    # Allowing bfloat16 hands matrix products to oneDNN, which on an AMD CPU is twice as fast as
    # MKL and keeps to float32. Where it takes the offer, the offer is withdrawn.
    products.fp32_precision = "bf16"
    fine = torch.full((256, 256), 1 + 2**-20)
    if not torch.equal(fine @ torch.eye(256), fine):
        products.fp32_precision = "ieee"
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        distribution.set_default_validate_args(validates)
        products.fp32_precision = "none"  # which follows Torch's general setting
        if products.fp32_precision != precision:
            products.fp32_precision = precision
