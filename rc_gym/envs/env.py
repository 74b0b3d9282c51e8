"""RC+ as a Gymnasium environment."""

import operator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from rc_gym.envs.games import ACTIONS, REWARDS, State, chosen_courses
from rc_gym.envs.host import GamesHost
from rc_gym.envs.render_modes import METADATA, Screen
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.observing import step_and_look
from rc_gym.kernels.world.rules import OUTCOMES
from rc_gym.pictures.snapshot import Snapshot

Step = tuple[Array, float, bool, bool, dict[str, Any]]

_REWARDS: list[float] = REWARDS.tolist()
_ONLY_LOOK = np.int64(-1)  # known by its identity, so no caller's action is taken for it


class RCPlusEnv(GamesHost, gym.Env[Array, Any]):
    """An episode is a course: its maps in order, with a reward of 1 each, until one is lost.

    Keywords: `maps`, `layout`, `courses`, `layout_pool`, `observation`, `render_mode`,
    `frame_width` and those of `Task`.
    """

    metadata = METADATA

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
        with self.games.lock:
            if seed is not None:
                super().reset(seed=operator.index(seed))
                self._seeded = False
            if not self._seeded:
                self._seed_games()
            self.games.start(self.games.all, courses)
            observation, _, _, _, info = self._look()
        return observation, info

    def step(self, action: Any) -> Step:
        """Take the action `move + 9 * hands`."""
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < ACTIONS and action is not _ONLY_LOOK:
            raise InputError(
                f"an action cannot be {action!r:.60}: it must be a whole number"
                f" from 0 to {ACTIONS - 1}"
            )
        games = self.games
        games.lock.acquire()  # `with` would add a twentieth to a step
        try:
            if self._over and number >= 0:
                raise ResetNeeded("no episode is under way; call reset() first")
            observation = np.empty(*self._blank)
            outcome, over, x, y, maps_completed, map_number, situation = step_and_look(
                games.record_bytes, games.boards, games.objects, games.trails, number, observation
            )
            self._over = over
        finally:
            games.lock.release()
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
        return observation, _REWARDS[outcome], over, False, info

    def render(self) -> Any:
        with self.games.lock:
            return self._screen.show(self.games, 0, self.metadata["render_fps"])

    def close(self) -> None:
        with self.games.lock:
            self._screen.close()

    @property
    def course(self) -> int:
        """The number of the course in play, with which `reset` can play it again."""
        return int(self.games.records["course"][0])

    def snapshot(self) -> Snapshot:
        """The map in play or, if the last step ended a map, that map."""
        return self.games.snapshot(0)

    def set_state(self, state: State) -> Array:
        """Return to a state of this env, or of one with its settings. Returns the observation."""
        with self.games.lock:
            self.games.set_state(state)
            self._seeded = True
            return self._look()[0]

    def _look(self) -> Step:
        """What `step` returns, with no step taken. A helper for both would slow every step."""
        return RCPlusEnv.step(self, _ONLY_LOOK)
