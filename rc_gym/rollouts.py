"""Playing one map of many courses with any agent's policy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from rc_gym.envs.vector import RCPlusVectorEnv

# Enough for a policy's overhead to vanish, and few enough for grid observations to stay in cache.
_BATCH = 256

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


def play_in_vector_env(
    policy: Policy, env_id: str, settings: dict[str, Any], courses: NDArray[np.uint64]
) -> Plays:
    """Play each course in an env of one map."""
    courses = np.ascontiguousarray(courses, np.uint64)
    env = gym.make_vec(env_id, int(np.clip(len(courses), 1, _BATCH)), **settings)
    games = cast(RCPlusVectorEnv, env).games
    over, last = games.records["over"], games.records["last"]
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
