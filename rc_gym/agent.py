"""What `watch`, `evaluate` and `compare` need from an agent of any kind."""

import functools
from abc import ABC, abstractmethod
from typing import Any, cast

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from rc_gym.background import Background
from rc_gym.envs.games import Games
from rc_gym.envs.vector import RCPlusVectorEnv
from rc_gym.errors import InputError
from rc_gym.pictures.snapshot import Insight
from rc_gym.rollouts import Plays, Policy, play_in_any_order, play_in_episodes
from rc_gym.task import Task


class Agent(ABC):
    """A player of RC+. A subclass gives `policy`, and may set these attributes.

    Attributes:
        name: What pictures, tables and files call it.
        task: The task that it was made for, and so the default one to try it on.
        env_id: The seat that it plays from: `RCPlus-v0` or `RCPlus-Animat-v0`.
        observation: The env's `observation` keyword, if it needs another than the default.
        memoryless: A promise that each action depends only on that row's present observation, and
            on chance. It is then evaluated faster. A subclass with a new `policy` must renew it.
        background: How it came to be, for `compare`.
    """

    name: str = "agent"
    task: Task = Task()
    env_id: str = "RCPlus-v0"
    observation: str | None = None
    memoryless: bool = False
    background: Background | None = None

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        nearest = next(base for base in cls.__mro__ if vars(base).keys() & {"policy", "memoryless"})
        cls.memoryless = vars(nearest).get("memoryless", False)

    @abstractmethod
    def policy(self, task: Task, seed: int) -> Policy:
        """A function from a batch of observations to a batch of actions, for new episodes.

        Its first call has the first observation of an episode in every row, and each later call
        has the next one in the same row, from map to map of the course. So it may remember what it
        likes. A row whose course is over repeats its last observation, and its action is ignored.

        Args:
            task: The task to be played.
            seed: The seed of any randomness in it, below 2**32.
        """

    def insight(self, observation: NDArray[Any]) -> Insight | None:  # noqa: ARG002
        """What to draw of its reasons for one observation, if it has any to show."""
        return None

    def play_map(self, task: Task, map_number: int, courses: NDArray[np.uint64]) -> Plays:
        """Play one map of each course, as an episode of its own.

        `evaluate` plays a memoryless agent through this, so it may be overridden by a faster equal.

        Args:
            task: The task.
            map_number: The map, counted from 1.
            courses: The numbers of the courses.
        """
        courses = np.ascontiguousarray(courses, np.uint64)
        new_games = functools.partial(_new_games, self, task, [map_number])
        if self.memoryless:
            # The policy's seed is the map's number, so results repeat.
            return play_in_any_order(self.policy(task, map_number), new_games, courses)
        new_policy = functools.partial(self.policy, task)
        return play_in_episodes(new_policy, new_games, [map_number], courses)[0]


def play_courses(agent: Agent, task: Task, courses: NDArray[np.uint64]) -> list[Plays]:
    """Play every map of each course, whether or not the one before is won."""
    maps = list(range(1, task.map_count + 1))
    if agent.memoryless:
        return [agent.play_map(task, map_number, courses) for map_number in maps]
    new_games = functools.partial(_new_games, agent, task, maps)
    return play_in_episodes(functools.partial(agent.policy, task), new_games, maps, courses)


def _new_games(agent: Agent, task: Task, maps: list[int], count: int) -> Games:
    settings = task.task_settings()
    env = gym.make_vec(agent.env_id, count, maps=maps, observation=agent.observation, **settings)
    return cast(RCPlusVectorEnv, env.unwrapped).games


def checked_agent(agent: object) -> Agent:
    if not isinstance(agent, Agent):
        raise InputError(
            f"an agent cannot be {agent!r:.60}: it must be an Agent, such as load_agent makes"
            " from a name or a path, or SB3Agent from a model"
        )
    return agent
