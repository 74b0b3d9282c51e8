"""Many RC+ environments stepped by one compiled loop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from rc_gym.envs.games import DAMAGED_STATE, FOREIGN_STATE, REWARDS, Games, State, chosen_courses
from rc_gym.envs.host import GamesHost
from rc_gym.envs.infos import outcome_names
from rc_gym.envs.render_modes import METADATA, Screen
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.observing import report_games
from rc_gym.pictures.snapshot import Snapshot

Steps = tuple[Array, Array, Array, Array, dict[str, Any]]
Mask = NDArray[np.bool_]


class RCPlusVectorEnv(GamesHost, VectorEnv[Array, Any, Array]):
    """What `SyncVectorEnv` makes of `RCPlusEnv`, for the same seeds and keywords.

    Only `info["position"]` has another form: a row of two numbers for each env, not a tuple.
    """

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        frame_width: int | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        if not isinstance(num_envs, int | np.integer) or num_envs < 1:
            raise InputError(f"num_envs cannot be {num_envs!r}: it must be 1 or more")
        self.num_envs = int(num_envs)
        self.games = self.games_class(self.num_envs, **settings)
        self.single_observation_space = self.games.observation_space
        self.single_action_space = self.games.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = ", ".join(repr(mode.value) for mode in AutoresetMode)
            raise InputError(
                f"autoreset_mode cannot be {autoreset_mode!r}: it must be one of {modes}"
            ) from None
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = render_mode
        self._screen = Screen(render_mode, frame_width)
        self._started = False
        self._clock = None
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to ask for no limit
            self._clock = _Clock(self.num_envs, max_episode_steps)
            self.games.before_start.append(self._clock.restart)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """Start new episodes. Env `i` gets `seed + i`, or the `i`th of a list of seeds.

        The option `course` is one number or one for each env. `reset_mask` picks the envs to reset.
        """
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans")
        if not self._started and not mask.all():
            raise ResetNeeded("the first reset must be of every env")
        which = mask.nonzero()[0]
        courses = chosen_courses(options, self.num_envs)
        with self.games.lock:
            self._seed(which, seed)
            self.games.start(which, courses[which] if len(courses) else courses)
            self._started = True
            return self._observe(), self._report(mask)[0]

    def step(self, actions: Any) -> Steps:
        games, mode, clock = self.games, self.autoreset_mode, self._clock
        with games.lock:
            over = games.records["over"]
            were_over = (over | clock.run_out() if clock else over).nonzero()[0]
            if not self._started or (len(were_over) and mode is AutoresetMode.DISABLED):
                raise ResetNeeded(
                    f"env {were_over[0]} has no episode under way; call reset() first"
                )
            games.step(actions)
            if clock:
                clock.elapsed = clock.elapsed + 1
            if len(were_over):
                games.start(were_over)
            info, outcomes, terminated = self._report()
            truncated = clock.run_out() if clock else np.zeros(self.num_envs, bool)
            if mode is AutoresetMode.SAME_STEP and (done := terminated | truncated).any():
                info = self._restart(done)
            return self._observe(), REWARDS.take(outcomes), terminated, truncated, info

    def render(self) -> tuple[Any, ...]:
        """A frame of each env. The `human` mode's window shows the first."""
        shown = 1 if self.render_mode == "human" else self.num_envs
        fps = self.metadata["render_fps"]
        with self.games.lock:
            return tuple(self._screen.show(self.games, index, fps) for index in range(shown))

    def close_extras(self, **_: Any) -> None:
        with self.games.lock:
            self._screen.close()

    @property
    def course(self) -> tuple[int, ...]:
        """The number of each env's course, with which `reset` can play them again."""
        return tuple(self.games.records["course"].tolist())

    def snapshot(self, index: int) -> Snapshot:
        """One env's map in play or, if its last step ended a map, that map."""
        return self.games.snapshot(index)

    def get_state(self) -> State:
        """A copy of every env's state, which `set_state` can return to any number of times."""
        with self.games.lock:
            state = super().get_state()
            return self._clock.add_to(state) if self._clock else state

    def set_state(self, state: State) -> Array:
        """Return to a state of this env, or of one with its settings. Returns the observations."""
        with self.games.lock:
            if self._clock:
                state, elapsed = self._clock.take_from(state)
            self.games.set_state(state)
            if self._clock:
                self._clock.elapsed = elapsed
            self._started = self._seeded = True
            return self._observe()

    def _seed(self, which: NDArray[np.intp], seed: int | Sequence[int | None] | None) -> None:
        seeds: Sequence[int | None]
        if seed is None:
            seeds = [None] * self.num_envs
        elif isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seeds = range(int(seed), int(seed) + self.num_envs)
        elif len(seeds := seed) != self.num_envs:
            raise InputError(f"there are {len(seeds)} seeds, but num_envs is {self.num_envs}")
        if not self._seeded and any(own is None for own in seeds):
            self._seed_games()
        if seed is not None:
            for index in which:
                if (own_seed := seeds[index]) is not None:
                    self.games.seed(index, own_seed)
        self._seeded = True

    def _restart(self, done: Mask) -> dict[str, Any]:
        """Start new episodes within a step. Returns its info, with the ends of the old ones."""
        ended = done.nonzero()[0]
        observations = np.empty(self.num_envs, object)
        observations[ended] = np.fromiter(self.games.observe(ended), object, len(ended))
        finals = {
            "final_obs": observations,
            "_final_obs": done,
            "final_info": self._report(done)[0],
            "_final_info": done.copy(),
        }
        self.games.start(ended)
        return self._report()[0] | finals

    def _observe(self) -> Array:
        if self.render_mode == "human":
            self.render()
        return self.games.observe(self.games.all)

    def _more_columns(self) -> dict[str, Array]:
        """What a subclass adds to every info."""
        return {}

    def _report(self, mask: Mask | None = None) -> tuple[dict[str, Any], Array, Mask]:
        """The info of all envs or of some, as Gymnasium lays it out; outcomes; which are over."""
        count = self.num_envs
        positions, numbers = np.empty((count, 2), np.int64), np.empty((4, count), np.int64)
        over = np.empty(count, bool)
        report_games(self.games.records, positions, numbers, over)
        outcomes = numbers[0]
        info = {
            "position": positions,
            "maps_completed": numbers[1],
            "map": numbers[2],
            "situation": numbers[3],
            **self._more_columns(),
        }
        if mask is None:
            mask = np.ones(count, bool)
        else:
            outcomes *= mask
            others = ~mask
            for values in info.values():
                values[others] = None if values.dtype == object else 0
        info |= {f"_{key}": mask.copy() for key in info}
        if len(which := (ended := outcomes.astype(bool)).nonzero()[0]):
            info["outcome"], info["_outcome"] = outcome_names(outcomes, which), ended
        return info, outcomes, over


class _Clock:
    """Gymnasium's `TimeLimit`, for each env."""

    def __init__(self, count: int, limit: object) -> None:
        if not isinstance(limit, int | np.integer) or limit < 1:
            raise InputError(f"max_episode_steps cannot be {limit!r:.60}: it must be 1 or more")
        self.limit, self.elapsed = int(limit), np.zeros(count, np.int64)

    def restart(self, _: Games, which: NDArray[np.intp]) -> None:
        self.elapsed = self.elapsed.copy()  # it may have been unpickled as read-only
        self.elapsed[which] = 0

    def run_out(self) -> Mask:
        return self.elapsed >= self.limit

    def add_to(self, state: State) -> State:
        return State((*state.settings, self.limit), (*state.arrays, self.elapsed.copy()))

    def take_from(self, state: State) -> tuple[State, Array]:
        """Undo `add_to`."""
        if not isinstance(state, State) or state.settings[-1:] != (self.limit,):
            raise InputError(FOREIGN_STATE)
        if not state.arrays or np.shape(state.arrays[-1]) != self.elapsed.shape:
            raise InputError(DAMAGED_STATE)
        return State(state.settings[:-1], state.arrays[:-1]), np.array(state.arrays[-1], np.int64)
