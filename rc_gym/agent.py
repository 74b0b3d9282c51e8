"""What `watch`, `evaluate` and `compare` need from an agent of any kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rc_gym.errors import InputError
from rc_gym.task import Task

Policy = Callable[[NDArray[Any]], NDArray[Any]]


@dataclass(frozen=True)
class Plays:
    """One map, played once on each of several courses."""

    outcomes: NDArray[np.int8]
    """For each course, an index into `rules.OUTCOMES`."""
    steps: NDArray[np.int32]
    """For each course, the steps taken."""
    visits: NDArray[np.int64]
    """For each cell `[y, x]`, how often a step ended there after a move, over all courses."""


@dataclass(frozen=True)
class Insight:
    """Why an animat moves as it does, at one moment."""

    landscape: NDArray[np.float64]
    """The activity of each cell `[y, x]`: negative where it repels, and 15 at most."""
    attracts: tuple[int, ...]
    """The bit masks of the cells that attract, among those that can occur in play."""
    repels: tuple[int, ...]
    """The same, for those that repel."""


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
        from rc_gym.rollouts import play_in_vector_env

        return play_in_vector_env(self, task, map_number, courses)


def checked_agent(agent: object) -> Agent:
    if not isinstance(agent, Agent):
        raise InputError(
            f"an agent cannot be {agent!r:.60}: it must be an Agent,"
            " such as evolution.agents.load_agent makes from a name or a path"
        )
    return agent
