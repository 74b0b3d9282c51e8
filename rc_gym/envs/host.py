"""What single and vector envs share: their games, and Gymnasium's `np_random` and `spec`."""

import dataclasses
from typing import Any, ClassVar

import numpy as np
from gymnasium.envs.registration import EnvSpec

from rc_gym.envs.games import Games, State
from rc_gym.kernels.jit.compiling import Array
from rc_gym.kernels.world.placing import START_MARK
from rc_gym.layout import Layout


class GamesHost:
    """Comes before `gym.Env` or `VectorEnv` among an env's bases.

    The games draw their courses from streams of their own, which follow from `np_random_seed` or
    from a generator that is assigned to `np_random`.
    """

    games_class: ClassVar[type[Games]] = Games
    games: Games
    _np_random: np.random.Generator | None
    _np_random_seed: int | None
    _seeded = False
    _spec: EnvSpec | None = None

    @property
    def np_random(self) -> np.random.Generator:
        generator: np.random.Generator = super().np_random  # type: ignore[misc]
        return generator

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        with self.games.lock:
            streams = self.games.records["stream"]
            streams[...] = value.integers(1 << 64, size=streams.shape, dtype=np.uint64)
            self._np_random, self._np_random_seed, self._seeded = value, -1, True

    @property
    def spec(self) -> EnvSpec | None:
        """How to make this env again. It holds maps in place of their paths, and fits in JSON."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        if spec is not None:
            keywords = {name: self._plain(name, value) for name, value in spec.kwargs.items()}
            spec = dataclasses.replace(spec, kwargs=keywords)
        self._spec = spec

    def get_state(self) -> State:
        """A copy of the state, which `set_state` can return to any number of times."""
        with self.games.lock:
            if not (self._seeded or self.games.records["stream"].any()):
                self._seed_games()
            return self.games.get_state()

    def _seed_games(self) -> None:
        # Gymnasium draws this seed at its first use, so workers forked before that all differ.
        first = super().np_random_seed  # type: ignore[misc]
        for index in range(len(self.games.all)):
            self.games.seed(index, first + index)
        self._seeded = True

    def _plain(self, name: str, value: Any) -> Any:
        games = self.games
        match name, value:
            case _, np.generic():
                return value.item()
            case _, None | int():
                return value
            case "layout", _:
                return _text(games.own_maps[0])
            case "layouts", _:
                return games.task.layouts
            case "layout_pool", _:
                return list(map(_text, games.layout_pool))
            case "courses", _:
                return games.course_pool.tolist()
            case "maps", _:
                return games.maps
        return value


def _text(marked: Array) -> str:
    ((y, x),) = np.argwhere(marked == START_MARK).tolist()
    return Layout(marked % START_MARK, (x, y)).text()
