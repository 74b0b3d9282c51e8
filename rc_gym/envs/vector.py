"""Many RC+ environments stepped by one compiled loop."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from rc_gym.envs.games import REWARDS, Games, State, chosen_courses
from rc_gym.envs.render_modes import METADATA, Screen
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.rules import OUTCOMES, PLAYING
from rc_gym.pictures.snapshot import Snapshot

Steps = tuple[Array, Array, Array, Array, dict[str, Any]]

_OUTCOMES = np.array([None, *OUTCOMES[1:]], object)


class RCPlusVectorEnv(VectorEnv[Array, Any, Array]):
    """What `SyncVectorEnv` makes of `RCPlusEnv`, infos and all, for the same seeds and keywords."""

    games_class: ClassVar[type[Games]] = Games

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        frame_width: int | None = None,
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
        height, width = self.games.shape
        self._positions = np.fromiter(((x, y) for y in range(height) for x in range(width)), object)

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
        if seed is not None:
            self._seed(which, seed)
        self.games.start(which, courses[which] if len(courses) else courses)
        self._started = True
        return self._observe(), self._info(mask)

    def step(self, actions: Any) -> Steps:
        games, mode = self.games, self.autoreset_mode
        were_over = games.records["over"].nonzero()[0]
        if not self._started or (len(were_over) and mode is AutoresetMode.DISABLED):
            raise ResetNeeded(f"env {were_over[0]} has no episode under way; call reset() first")
        games.step(actions)
        if len(were_over):
            games.start(were_over)
        rewards = REWARDS.take(games.records["outcome"])
        terminated = games.records["over"].copy()
        finals = {}
        if mode is AutoresetMode.SAME_STEP and len(ended := terminated.nonzero()[0]):
            observations = np.empty(self.num_envs, object)
            observations[ended] = np.fromiter(games.observe(ended), object, len(ended))
            finals = {
                "final_obs": observations,
                "_final_obs": terminated.copy(),
                "final_info": self._info(terminated),
                "_final_info": terminated.copy(),
            }
            games.start(ended)
        truncated = np.zeros(self.num_envs, bool)
        return self._observe(), rewards, terminated, truncated, self._info() | finals

    def render(self) -> tuple[Any, ...]:
        """A frame of each env. The `human` mode's window shows the first."""
        shown = 1 if self.render_mode == "human" else self.num_envs
        fps = self.metadata["render_fps"]
        return tuple(self._screen.show(self.games, index, fps) for index in range(shown))

    def close_extras(self, **_: Any) -> None:
        self._screen.close()

    def snapshot(self, index: int) -> Snapshot:
        """One env's map in play or, if its last step ended a map, that map."""
        return self.games.snapshot(index)

    def get_state(self) -> State:
        """A copy of every env's state, which `set_state` can return to any number of times."""
        return self.games.get_state()

    def set_state(self, state: State) -> Array:
        """Return to a state of this env, or of one with its settings. Returns the observations."""
        self.games.set_state(state)
        self._started = True
        return self._observe()

    def _seed(self, which: NDArray[np.intp], seed: int | Sequence[int | None]) -> None:
        seeds: Sequence[int | None]
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seeds = range(seed, int(seed) + self.num_envs)
        elif len(seeds := seed) != self.num_envs:
            raise InputError(f"there are {len(seeds)} seeds, but num_envs is {self.num_envs}")
        for index in which:
            if (own_seed := seeds[index]) is not None:
                self.games.seed(index, own_seed)

    def _observe(self) -> Array:
        if self.render_mode == "human":
            self.render()
        return self.games.observe(self.games.all)

    def _columns(self, records: Array) -> dict[str, Array]:
        """What every info holds, for each of some games."""
        last = records["last"]
        return {
            "position": self._positions.take(last["y"] * self.games.shape[1] + last["x"]),
            "maps_completed": records["maps_completed"].copy(),
            "map": records["map"].copy(),
            "situation": records["situation"].copy(),
        }

    def _info(self, mask: NDArray[np.bool_] | None = None) -> dict[str, Any]:
        """The infos of all envs or of some, laid out as Gymnasium does."""
        records = self.games.records
        if mask is None:
            mask, columns = np.ones(self.num_envs, bool), self._columns(records)
            outcomes = records["outcome"]
        else:
            which, columns = mask.nonzero()[0], {}
            for key, values in self._columns(records.take(which)).items():
                blank = np.empty if values.dtype == object else np.zeros
                columns[key] = blank(self.num_envs, values.dtype)
                columns[key][which] = values
            outcomes = records["outcome"] * mask
        info = columns | {f"_{key}": mask.copy() for key in columns}
        if (ended := outcomes != PLAYING).any():
            info["outcome"], info["_outcome"] = _OUTCOMES.take(outcomes), ended
        return info
