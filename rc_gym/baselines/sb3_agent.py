"""A model of the user's own from Stable-Baselines3 or sb3-contrib, as an agent."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, MultiDiscrete
from numpy.typing import NDArray

from rc_gym.agent import Agent
from rc_gym.background import Background
from rc_gym.baselines.training_settings import ANIMAT_SEAT
from rc_gym.errors import InputError
from rc_gym.rollouts import Policy
from rc_gym.task import Task

_OBSERVATIONS = "features", "grid", "view", "inputs"


@dataclass(frozen=True)
class _Stack:
    """How a model's input is made of the latest observations."""

    frames: int
    axis: int
    """The axis of a batch along which they are joined, oldest first."""
    starts_blank: bool
    """SB3 pads the start of an episode with zeros, and Gymnasium with the first observation."""


class SB3Agent(Agent):
    """A loaded SB3 or sb3-contrib model, which may be recurrent or take stacked frames.

    Its seat, its observation and its stack of frames are read from the model's spaces.

    Args:
        model: The model itself, as `PPO.load` gives it.
        name: What to call it, if not by its algorithm.
        task: The task that it trained on, if not the published one.
        greedy: Whether it always takes its likeliest action. If not, it acts as `predict` does.
        normalizer: The `VecNormalize` that it trained under, unless the model still has its env.
        background: How it came to be, for `compare`.
    """

    def __init__(
        self,
        model: Any,
        name: str | None = None,
        task: Task | None = None,
        *,
        greedy: bool = False,
        normalizer: Any = None,
        background: Background | None = None,
    ) -> None:
        if isinstance(model, type) or not hasattr(model, "get_vec_normalize_env"):
            raise InputError(
                f"a model cannot be {model!r:.60}: load it first, as in SB3Agent(PPO.load(path))"
            )
        self.model, self.greedy = model, greedy
        self.name, self.task = name or type(model).__name__, (task or Task()).task
        self.background = background or Background(type(model).__name__)
        if isinstance(model.action_space, MultiDiscrete):
            self.env_id = ANIMAT_SEAT
        self._normalizer = normalizer or model.get_vec_normalize_env()
        self.observation, stack = self._fit(self.task, _OBSERVATIONS)
        _, state = model.policy.predict(model.observation_space.low, deterministic=True)
        self.memoryless = state is None and stack.frames == 1

    @property
    def manner(self) -> str:
        """How it picks its actions, in words."""
        if self.greedy:
            return "greedy"
        return f"greedy, {self._epsilon:.0%} random" if self._epsilon else "sampled"

    @property
    def _epsilon(self) -> float:
        return 0 if self.greedy else getattr(self.model, "exploration_rate", 0)

    def policy(self, task: Task, seed: int) -> Policy:
        import torch

        _, stack = self._fit(task, (str(self.observation),))
        random = np.random.default_rng(seed)
        frames: list[NDArray[Any]] = []
        state = None

        def act(observations: NDArray[Any]) -> Any:
            nonlocal frames, state
            count = len(observations)
            latest = self._normalized(observations)
            padding = np.zeros_like(latest) if stack.starts_blank else latest
            frames = [*(frames or [padding] * stack.frames)[1:], latest]
            if stack.frames > 1:
                latest = self._normalized(np.concatenate(frames, stack.axis))
            inputs = latest.reshape(count, *self.model.observation_space.shape)
            # Torch draws from a global generator, which is the user's.
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(int(random.integers(2**63)))
                actions, state = self.model.policy.predict(inputs, state, deterministic=self.greedy)
            if self._epsilon:  # `model.predict` would have all rows explore at once
                anything = random.integers(self.model.action_space.n, size=count)
                return np.where(random.random(count) < self._epsilon, anything, actions)
            return actions

        return act

    def _normalized(self, batch: NDArray[Any]) -> Any:
        """The batch, normalised if that happens at this stage: before stacking, or after it."""
        normalizer = self._normalizer
        if normalizer is None or math.prod(normalizer.observation_space.shape) != batch[0].size:
            return batch
        shaped = batch.reshape(len(batch), *normalizer.observation_space.shape)
        return normalizer.normalize_obs(shaped).reshape(batch.shape)

    def _fit(self, task: Task, observations: tuple[str, ...]) -> tuple[str, _Stack]:
        """The observation and the stack that give the model's spaces."""
        wanted, settings = self.model.observation_space, task.task_settings()
        for observation in observations:
            env = gym.make(self.env_id, observation=observation, **settings)
            one = cast(Box, env.observation_space)
            if (
                isinstance(wanted, Box)
                and env.action_space == self.model.action_space
                and _kind(wanted) == _kind(one)
                and (stack := dict(_stacks(one.shape, wanted.low.size)).get(wanted.shape))
            ):
                return observation, stack
        height, width = task.shape
        raise InputError(
            f"{self.name} takes observations of shape {wanted.shape} and gives"
            f" {self.model.action_space!s:.20}, which fits no env on maps of {width} x {height};"
            " give the task that it trained on or, for a wrapper of your own, subclass Agent"
        )


def _kind(space: Box) -> tuple[object, ...]:
    """What no stacking changes, and what tells the observations apart where their sizes do not."""
    return space.dtype, space.low.min() < 0, space.high.max() > 1


def _stacks(shape: tuple[int, ...], size: int) -> Iterator[tuple[tuple[int, ...], _Stack]]:
    """The shapes of `size` numbers that wrappers make of observations of one shape."""
    frames = size // math.prod(shape)
    if frames == 1:
        yield (math.prod(shape),), _Stack(1, 1, False)  # FlattenObservation
    yield (frames, *shape), _Stack(frames, 1, False)  # FrameStackObservation
    yield (frames * shape[0], *shape[1:]), _Stack(frames, 1, True)  # VecFrameStack, channels first
    yield (*shape[:-1], frames * shape[-1]), _Stack(frames, -1, True)  # or last
