"""RC+ as a Gymnasium environment."""

import operator
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from rc_gym.envs.games import ACTIONS, REWARDS, Games, State, chosen_courses
from rc_gym.envs.render_modes import METADATA, Screen
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.observing import Report, look, step_and_look
from rc_gym.kernels.world.rules import OUTCOMES
from rc_gym.pictures.snapshot import Snapshot

Step = tuple[Array, float, bool, bool, dict[str, Any]]

_REWARDS: list[float] = REWARDS.tolist()


class RCPlusEnv(gym.Env[Array, Any]):
    """An episode is a course: its maps in order, with a reward of 1 each, until one is lost.

    Keywords: `maps`, `layout`, `observation`, `render_mode`, `frame_width` and those of `Task`.
    """

    metadata = METADATA
    games_class: ClassVar[type[Games]] = Games

    def __init__(
        self, render_mode: str | None = None, frame_width: int | None = None, **settings: Any
    ) -> None:
        self.games = self.games_class(1, **settings)
        self.observation_space = self.games.observation_space
        self.action_space = self.games.action_space
        self.render_mode = render_mode
        self._screen = Screen(render_mode, frame_width)
        self._blank = self.games.observation_space.shape, self.games.observation_space.dtype
        self._over = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start a random course, or with `options={"course": n}` course `n`."""
        courses = chosen_courses(options or {}, 1)
        if seed is not None:
            super().reset(seed=operator.index(seed))
            self.games.seed(0, seed)
        self.games.start(self.games.all, courses)
        observation, _, _, _, info = self._look()
        return observation, info

    def step(self, action: Any) -> Step:
        """Take the action `move + 9 * hands`."""
        if self._over:
            raise ResetNeeded("no episode is under way; call reset() first")
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < ACTIONS:
            raise InputError(
                f"an action cannot be {action!r:.60}: it must be a whole number"
                f" from 0 to {ACTIONS - 1}"
            )
        games, observation = self.games, np.empty(*self._blank)
        report = step_and_look(
            games.records, games.boards, games.objects, games.trails, number, observation
        )
        return self._answer(observation, report)

    def render(self) -> Any:
        return self._screen.show(self.games, 0, self.metadata["render_fps"])

    def close(self) -> None:
        self._screen.close()

    @property
    def course(self) -> int:
        """The number of the course in play, with which `reset` can play it again."""
        return int(self.games.records["course"][0])

    def snapshot(self) -> Snapshot:
        """The map in play or, if the last step ended a map, that map."""
        return self.games.snapshot(0)

    def get_state(self) -> State:
        """A copy of the state, which `set_state` can return to any number of times."""
        return self.games.get_state()

    def set_state(self, state: State) -> Array:
        """Return to a state of this env, or of one with its settings. Returns the observation."""
        self.games.set_state(state)
        return self._look()[0]

    def _look(self) -> Step:
        games, observation = self.games, np.empty(*self._blank)
        report = look(games.records, games.boards, games.objects, observation)
        return self._answer(observation, report)

    def _answer(self, observation: Array, report: Report) -> Step:
        outcome, self._over, x, y, maps_completed, map_number, situation = report
        info: dict[str, Any] = {
            "position": (x, y),
            "maps_completed": maps_completed,
            "map": map_number,
            "situation": situation,
        }
        if outcome:
            info["outcome"] = OUTCOMES[outcome]
        if self.render_mode == "human":
            self.render()
        return observation, _REWARDS[outcome], self._over, False, info
