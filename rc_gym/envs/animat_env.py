"""The animat's seat: an agent sees the network's 10 inputs, and gives its 67 resolved outputs.

The network is read twice a move, so steps alternate between the phases `attractions` and `hands`.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike

from rc_gym.envs.env import RCPlusEnv, Step
from rc_gym.envs.games import Games, checked_actions
from rc_gym.envs.infos import PHASES, phase_names
from rc_gym.envs.vector import RCPlusVectorEnv
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.landscape.seat import CHOICES, step_seats
from rc_gym.kernels.landscape.steering import LANDSCAPE, new_landscape
from rc_gym.kernels.world.senses import OUTPUTS
from rc_gym.task import Drive


class AnimatGames(Games):
    """Episodes in which an action is each output plus one: 0 for -1, 1 for 0, and 2 for +1."""

    default_observation = "inputs"
    keywords = (*Games.keywords, "iota")
    steps_in_halves = True

    def __init__(self, count: int, /, *, iota: float = 15, **settings: Any) -> None:
        super().__init__(count, **settings)
        self.iota = Drive(iota=iota).iota
        self.action_space = spaces.MultiDiscrete([CHOICES] * OUTPUTS)
        self._landscape: Array | None = None

    def step(self, actions: ArrayLike) -> None:
        actions = checked_actions(actions, (len(self.all), OUTPUTS), CHOICES)
        with self.lock:
            if self._landscape is None:
                # A kernel takes an array of one record ten times as fast as the bare record.
                self._landscape = np.frombuffer(new_landscape(*self.shape, self.iota), LANDSCAPE)
            step_seats(
                self.records, self.boards, self.objects, self.trails, actions, self._landscape
            )

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_landscape": None}


class AnimatEnv(RCPlusEnv):
    """`RCPlusEnv` from the animat's seat. `info["phase"]` says what the next action is read for."""

    games_class = AnimatGames

    def step(self, action: Any) -> Step:
        """Give the 67 outputs, each plus one."""
        with self.games.lock:
            if self._over:
                raise ResetNeeded("no episode is under way; call reset() first")
            self.games.step(np.asarray(action)[None])
            return self._look()

    def _look(self) -> Step:
        *_, info = answer = super()._look()
        info["phase"] = PHASES[self.games.records["hands_next"].item()]
        return answer


class AnimatVectorEnv(RCPlusVectorEnv):
    """Many `AnimatEnv`s, each in a phase of its own."""

    games_class = AnimatGames

    def _more_columns(self) -> dict[str, Array]:
        return {"phase": phase_names(self.games.records["hands_next"])}
