"""Which map to practise next."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rc_gym.envs.games import REWARDS, Games
from rc_gym.errors import InputError
from rc_gym.options import Options


class CurriculumOptions(Options):
    """When a curriculum moves on, and how much it looks back."""

    threshold: float = Field(default=0.8, ge=0, le=1)
    """The share of wins on the newest map that unlocks the next."""
    window: int = Field(default=200, ge=1, le=100_000)
    """How many of the latest episodes on that map count."""
    review: float = Field(default=0.25, ge=0, lt=1)
    """The share of episodes that go to a random earlier map."""


class Curriculum:
    """Unlocks maps in order."""

    def __init__(self, maps: Sequence[int], **options: Any) -> None:
        if not maps:
            raise InputError("a curriculum needs maps to choose from, and a layout is only one")
        self.options = CurriculumOptions(**options)
        self.maps = np.array(maps)
        self._unlocked = 1
        self._wins: deque[int] = deque(maxlen=self.options.window)
        self._random = np.random.default_rng()

    @property
    def unlocked(self) -> int:
        """How many maps are open so far. Setting it starts the count of wins again."""
        return self._unlocked

    @unlocked.setter
    def unlocked(self, count: int) -> None:
        if count not in range(1, len(self.maps) + 1):
            raise InputError(f"unlocked cannot be {count!r}: it must be from 1 to {len(self.maps)}")
        self._unlocked = int(count)
        self._wins.clear()

    def seed(self, seed: int | Sequence[int | None] | None) -> None:
        """Fix the draws from here on, if there is a seed. What is unlocked stays so."""
        seeds = [number for number in np.ravel(np.array(seed, object)) if number is not None]
        if seeds:
            self._random = np.random.default_rng(seeds)

    def draw(self, count: int) -> NDArray[np.int64]:
        """The maps for some new episodes."""
        newest = self.unlocked - 1
        earlier = self._random.integers(max(newest, 1), size=count)
        reviews = self._random.random(count) < self.options.review
        return self.maps.take(np.where(reviews, earlier, newest))

    def record(self, maps: Iterable[int], wins: Iterable[int]) -> None:
        """Count some finished episodes."""
        if self.unlocked == len(self.maps):
            return
        newest = self.maps[self.unlocked - 1]
        self._wins.extend(int(won) for map_, won in zip(maps, wins, strict=True) if map_ == newest)
        window, threshold = self.options.window, self.options.threshold
        if len(self._wins) == window and sum(self._wins) / window >= threshold:
            self.unlocked += 1


class Tutor:
    """Runs a curriculum in some games. It hears of each start, wherever the reset came from."""

    def __init__(self, games: Games, **options: Any) -> None:
        self.curriculum = Curriculum(games.maps, **options)
        self._counted = set(games.all.tolist())
        self._seeded = False
        # A second curriculum on one env takes the first one's place.
        others = [each for each in games.before_start if not isinstance(each, Tutor)]
        games.before_start = [*others, self]

    def seed(self, seed: int | Sequence[int | None] | None, env: Any) -> None:
        """Take the seed of a reset or, if the first has none, the env's own."""
        if not self._seeded:
            known = env.np_random_seed >= 0
            self.curriculum.seed(env.np_random_seed if known else env.np_random.integers(1 << 63))
        self.curriculum.seed(seed)
        self._seeded = True

    def count(self, games: Games, which: NDArray[np.intp]) -> None:
        """Count the episodes in some games as finished. One that was cut short is a loss."""
        records = games.records
        played = which[records["last"]["steps"][which] > 0]
        self.curriculum.record(records["map"][played], REWARDS[records["outcome"][played]])
        self._counted.update(played.tolist())

    def __call__(self, games: Games, which: NDArray[np.intp]) -> None:
        starting = which.tolist()
        if unseen := [index for index in starting if index not in self._counted]:
            self.count(games, np.array(unseen))
        self._counted.difference_update(starting)
        games.records["plan"][which] = self.curriculum.draw(len(which))
