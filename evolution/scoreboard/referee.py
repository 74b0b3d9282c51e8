"""Timing a method, and noticing when it first holds an agent that is good enough."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evolution.animat import Animat
from evolution.scoring import score
from rc_gym.agent import Agent
from rc_gym.evaluation import evaluate
from rc_gym.task import Task

GOAL = 4.5
"""Maps completed, on average."""
JUDGED_COURSES = 500
"""From course 0 on. They judge an agent, and never pick one."""
_FIRST_PICKING_COURSE = 2**39
# The most agents that enter each round of picking, its courses, and the mean that keeps hope alive.
_ROUNDS = ((None, 2, 2.5), (10, 8, 3.5), (2, 64, 4.2))
_GROWTH, _LEAST_PLAYS_BETWEEN = 1.1, 500

Held = Callable[[], Sequence[Agent]]
"""Gives the agents that a method holds just now."""


class Result(NamedTuple):
    """How a run stood when it met the goal, or else at the end of its budget."""

    reached: bool
    steps: int
    cpu_seconds: float
    maps_completed: float


def mean_maps(agent: Agent, courses: int, task: Task, first_course: int = 0) -> float:
    if isinstance(agent, Animat):  # the same result, without the maps after a loss
        anatomy = agent.anatomy.anatomy_settings()
        return float(score([agent.weights], courses, task, first_course, **anatomy).fitness[0])
    return float(evaluate(agent, courses, task, first_course).maps_completed.mean())


class Referee:
    """Its clock runs from its making, and stands still while it checks."""

    def __init__(self, task: Task, seconds: float) -> None:
        self._task, self._budget = task, seconds
        self._spent, self._next_check = 0.0, 0.0
        self.result = Result(False, 0, 0.0, 0.0)
        self._since = time.thread_time()

    def goes_on(self, steps: int, held: Held, is_last: bool = False) -> bool:
        """A method asks this after each small piece of work."""
        self._spent += time.thread_time() - self._since
        is_last |= self._spent >= self._budget
        if is_last or steps >= self._next_check:
            least = steps + _LEAST_PLAYS_BETWEEN * self._task.steps
            self._next_check = max(steps * _GROWTH, least)
            if agent := self._pick(held(), at_any_level=is_last):
                maps = mean_maps(agent, JUDGED_COURSES, self._task)
                self.result = Result(maps >= GOAL, steps, self._spent, maps)
        self._since = time.thread_time()
        return not (is_last or self.result.reached)

    def _pick(self, agents: Sequence[Agent], at_any_level: bool) -> Agent | None:
        first = _FIRST_PICKING_COURSE
        # A lone agent is not dropped for its luck on the first few courses.
        for places, courses, hope in _ROUNDS[len(agents) == 1 :]:
            means = {
                agent: mean_maps(agent, courses, self._task, first) for agent in agents[:places]
            }
            agents, first = sorted(means, key=lambda agent: -means[agent]), first + courses
            if means[agents[0]] < hope and not at_any_level:
                return None
        return agents[0]
