"""Playing one map of many courses with any agent's policy."""

from typing import cast

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from rc_gym.agent import Agent, Plays
from rc_gym.task import Task
from rc_gym.vector import RCPlusVectorEnv

# Enough for a policy's overhead to vanish, and few enough for grid observations to stay in cache.
_BATCH = 256


def play_in_vector_env(
    agent: Agent, task: Task, map_number: int, courses: NDArray[np.uint64]
) -> Plays:
    """Play one map of each course. The policy's seed is the map's number, so results repeat."""
    courses = np.ascontiguousarray(courses, np.uint64)
    env = gym.make_vec(
        agent.env_id,
        int(np.clip(len(courses), 1, _BATCH)),
        maps=[map_number],
        observation=agent.observation,
        **task.task_settings(),
    )
    games = cast(RCPlusVectorEnv, env).games
    over, last = games.records["over"], games.records["last"]
    policy = agent.policy(task, map_number)
    plays = Plays(
        outcomes=np.zeros(len(courses), np.int8),
        steps=np.zeros(len(courses), np.int32),
        visits=np.zeros(games.shape, np.int64),
    )
    playing = np.zeros(env.num_envs, np.intp)  # each game's index into `courses`
    started = 0
    while started < len(courses) or not over.all():
        free = over.nonzero()[0][: len(courses) - started]
        playing[free] = range(started, started + len(free))
        games.start(free, courses[playing[free]])
        started += len(free)

        live, x, y = ~over, last["x"].copy(), last["y"].copy()
        games.step(policy(games.observe(games.all)))
        moved = (last["x"] != x) | (last["y"] != y)
        np.add.at(plays.visits, (last["y"][moved], last["x"][moved]), 1)
        ended = live & over
        plays.outcomes[playing[ended]] = games.records["outcome"][ended]
        plays.steps[playing[ended]] = last["steps"][ended]
    return plays
