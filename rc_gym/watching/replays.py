"""Agents playing a course side by side, as a series of frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rc_gym.agent import Agent
from rc_gym.kernels.world.games import IN_PLAY
from rc_gym.layout import LayoutSource
from rc_gym.pictures.renderer import render
from rc_gym.rollouts import Policy, seed_for
from rc_gym.task import Task
from rc_gym.watching.stage import Stage

USUAL_SPEED = 10.0

_IDLE_STEPS_SHOWN = 8
# Seconds for the eye to take in a new map, the end of one, and the end of a course.
_OPENING, _CLOSING, _FINALE = 0.6, 1.2, 2.4


@dataclass(frozen=True)
class Moment:
    """One frame of a replay."""

    frame: render.Frame
    caption: str
    pause: float
    """Seconds to dwell on it at the usual speed, if it deserves more than a step's."""

    def seconds(self, speed: float) -> float:
        return max(1 / speed, self.pause * min(1, USUAL_SPEED / speed))


class Replay:
    """Agents on the same layouts. Each starts a map when all have finished the one before."""

    def __init__(
        self,
        agents: Sequence[Agent],
        task: Task,
        maps: Sequence[int] | None,
        layout: LayoutSource | None,
        skip_idling: bool,
    ) -> None:
        self._agents, self._task, self._skip_idling = agents, task, skip_idling
        self._stages = [
            Stage(agent.name, task, maps, layout, agent.env_id, agent.observation)
            for agent in agents
        ]

    def moments(self, course: int) -> Iterator[Moment]:
        """A course, until every agent has lost a map or won the last."""
        policies = [agent.policy(self._task, seed_for(course)) for agent in self._agents]
        maps = len(self._stages[0].envs)
        scenes: dict[int, render.Scene] = {}
        seats = list(range(len(self._agents)))
        for nth in range(maps):
            scenes = {seat: replace(scene, dimmed=True) for seat, scene in scenes.items()}
            plays = {seat: self._play(seat, policies[seat], course, nth) for seat in seats}
            pause = _OPENING
            while plays:
                scenes |= {seat: next(play) for seat, play in plays.items()}
                caption = "{0.subtitle}, step {0.step}".format(scenes[min(plays)])
                plays = {seat: play for seat, play in plays.items() if not scenes[seat].caption}
                if not plays:
                    seats = [seat for seat in seats if scenes[seat].mood is render.Mood.GLAD]
                    pause = _CLOSING if seats and nth < maps - 1 else _FINALE
                frames = [self._stages[seat].panel.draw(scene) for seat, scene in scenes.items()]
                yield Moment(np.hstack(frames) if frames[1:] else frames[0], caption, pause)
                pause = 0

    def _play(self, seat: int, policy: Policy, course: int, nth: int) -> Iterator[render.Scene]:
        agent, stage = self._agents[seat], self._stages[seat]
        env = stage.envs[nth]
        actions_per_step = 2 if agent.env_id == "RCPlus-Animat-v0" else 1
        observation, info = env.reset(options={"course": course})
        states: set[int] = set()
        idle_steps, over = 0, False
        while not over:
            cells = env.games.boards[0, IN_PLAY]
            state = hash((info["position"], info["situation"], cells.tobytes()))
            idle_steps = idle_steps + 1 if self._skip_idling and state in states else 0
            states.add(state)
            if idle_steps <= _IDLE_STEPS_SHOWN:
                insight = agent.insight(observation)
                yield stage.scene(nth, insight)
            for _ in range(actions_per_step):
                if not over:
                    observation, _, over, _, info = env.step(policy(observation[np.newaxis])[0])
        # The last scene keeps the landscape that led to it.
        ending = stage.scene(nth, insight)
        stuck = idle_steps > _IDLE_STEPS_SHOWN and info["outcome"] == "timeout"
        yield replace(ending, caption="Stuck until time ran out") if stuck else ending
