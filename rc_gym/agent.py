"""What `watch`, `evaluate` and `compare` need from an agent of any kind."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rc_gym.errors import InputError
from rc_gym.pictures.snapshot import Insight
from rc_gym.rollouts import Plays, Policy, play_in_vector_env
from rc_gym.task import Task


class Agent(ABC):
    """A player of RC+."""

    name: str = "agent"
    task: Task = Task()
    """The task that it was made for, and so the default one to try it on."""
    env_id: str = "RCPlus-v0"
    """The seat that it plays from: `RCPlus-v0` or `RCPlus-Animat-v0`."""
    observation: str | None = None
    """The env's `observation` keyword, if it needs another than the default."""

    @abstractmethod
    def policy(self, task: Task, seed: int) -> Policy:
        """A function from a batch of observations to a batch of actions.

        Any randomness in it comes from `seed`.
        """

    def insight(self, observation: NDArray[Any]) -> Insight | None:  # noqa: ARG002
        """What to draw of its reasons for one observation, if it has any to show."""
        return None

    def play_map(self, task: Task, map_number: int, courses: NDArray[np.uint64]) -> Plays:
        """Play one map of each course. An agent may override this with a faster equal."""
        settings = task.task_settings() | {"maps": [map_number], "observation": self.observation}
        # The policy's seed is the map's number, so results repeat.
        return play_in_vector_env(self.policy(task, map_number), self.env_id, settings, courses)


def checked_agent(agent: object) -> Agent:
    if not isinstance(agent, Agent):
        raise InputError(
            f"an agent cannot be {agent!r:.60}: it must be an Agent,"
            " such as evolution.agents.load_agent makes from a name or a path"
        )
    return agent
