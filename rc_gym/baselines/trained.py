"""A trained agent, which plays from its weights with NumPy alone."""

from pathlib import Path
from typing import Any, Self

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from rc_gym.agent import Agent
from rc_gym.baselines.training_settings import ARRAYS, DQN_EPSILON, Training, read_settings
from rc_gym.errors import InputError
from rc_gym.rollouts import Policy
from rc_gym.storage.archives import Arrays
from rc_gym.storage.files import blaming
from rc_gym.task import Task

WEIGHTS_FILE = "weights.npz"
_THREAD_POOLS = ThreadpoolController()


class TrainedAgent(Agent):
    """A network with two ReLU layers, whose `weights` are named as in its SB3 policy.

    Unless `greedy`, it acts as it did in training: PPO and A2C sample, and DQN explores a little.

    Args:
        settings: Those of its training.
        weights: The policy's arrays.
        greedy: Take the likeliest action every time.
    """

    memoryless = True

    def __init__(self, settings: Training, weights: Arrays, *, greedy: bool = False) -> None:
        self.settings, self.greedy = settings, greedy
        self.name = settings.algorithm
        self.task, self.env_id = settings.task, settings.seat
        self.observation = settings.env_settings["observation"]
        env = gym.make(self.env_id, **settings.env_settings)
        self._action_shape = env.action_space.shape or ()
        inputs, outputs = map(gym.spaces.flatdim, (env.observation_space, env.action_space))
        sizes = inputs, settings.width, settings.width, outputs
        self._layers = []
        for nth, layer in enumerate(_layer_names(settings)):
            matrix = _checked(weights, f"{layer}.weight", sizes[nth + 1], sizes[nth])
            self._layers.append((matrix.T, _checked(weights, f"{layer}.bias", sizes[nth + 1])))

    @classmethod
    def load(cls, folder: str | Path, *, greedy: bool = False) -> Self:
        """The agent in a folder that `train` wrote, as of its last record.

        Args:
            folder: The training's folder.
            greedy: Take the likeliest action every time.
        """
        folder = Path(folder)
        settings, weights = read_settings(folder), ARRAYS.read(folder / WEIGHTS_FILE)
        with blaming(folder / WEIGHTS_FILE):
            agent = cls(settings, weights, greedy=greedy)
        agent.name = folder.resolve().name + ":greedy" * greedy
        return agent

    @property
    def manner(self) -> str:
        """How it picks its actions, in words."""
        if self.greedy:
            return "greedy"
        return (
            f"greedy, {DQN_EPSILON:.0%} random" if self.settings.algorithm == "dqn" else "sampled"
        )

    def scores(self, observations: NDArray[Any]) -> NDArray[np.float32]:
        """For a batch of observations, each choice's logit or, for DQN, its value."""
        values = observations.reshape(len(observations), -1).astype(np.float32, copy=False)
        if values.shape[1] != (inputs := len(self._layers[0][0])):
            raise InputError(
                f"{self.name} takes an observation of {inputs} numbers, not {values.shape[1]}: "
                "it plays only maps of the size that it trained on"
            )
        # Threads gain little at this size, and wait for each other for long on a busy machine.
        with _THREAD_POOLS.limit(limits=1, user_api="blas"):
            for matrix, bias in self._layers[:-1]:
                values = np.maximum(values @ matrix + bias, 0)
            matrix, bias = self._layers[-1]
            scores: NDArray[np.float32] = values @ matrix + bias
        return scores.reshape(len(values), *self._action_shape, -1)

    def policy(self, task: Task, seed: int) -> Policy:  # noqa: ARG002
        random = np.random.default_rng(seed)

        def act(observations: NDArray[Any]) -> Any:
            # NumPy is slow to reduce over a short last axis, so the choices come first.
            scores = np.moveaxis(self.scores(observations), -1, 0).copy()
            if self.greedy:
                return scores.argmax(0)
            draws = random.random(scores.shape[1:], np.float32)
            if self.settings.algorithm == "dqn":
                anything = random.integers(len(scores), size=draws.shape)
                return np.where(draws < DQN_EPSILON, anything, scores.argmax(0))
            bounds = np.exp(scores - scores.max(0))
            for choice in range(1, len(bounds)):
                bounds[choice] += bounds[choice - 1]
            return (bounds[:-1] <= draws * bounds[-1]).sum(0)

        return act


def _layer_names(settings: Training) -> list[str]:
    if settings.algorithm == "dqn":
        return ["q_net.q_net.0", "q_net.q_net.2", "q_net.q_net.4"]
    return ["mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2", "action_net"]


def _checked(weights: Arrays, name: str, *shape: int) -> NDArray[np.float32]:
    array = weights.get(name, np.empty(0))
    if array.shape != shape or array.dtype != np.float32 or not np.isfinite(array).all():
        raise InputError(f"{name} must be finite float32 of shape {shape}, to fit the settings")
    return array
