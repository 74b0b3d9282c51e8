"""Playing many courses with any agent's policy."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rc_gym.envs.games import Games

# Enough for a policy's overhead to vanish, and few enough for grid observations to stay in cache.
_BATCH = 256
# Rows that wait for the slowest of their batch take more calls, which small observations can repay.
_LARGEST_BATCH, _BATCH_BYTES = 1024, 1 << 20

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


def seed_for(course: int) -> int:
    """The seed of a policy whose first row plays this course. Every library takes 32 bits."""
    return int(course) % 2**32


def play_in_any_order(
    policy: Policy, new_games: Callable[[int], Games], courses: NDArray[np.uint64]
) -> Plays:
    """Play games of one map with a memoryless policy. A row that is done takes the next course."""
    games = new_games(int(np.clip(len(courses), 1, _BATCH)))
    tally, over = _Tally.blank(1, len(courses), games), games.records["over"]
    playing = np.zeros(len(over), np.intp)  # each row's index into `courses`
    started = 0
    while started < len(courses) or not over.all():
        if len(free := over.nonzero()[0][: len(courses) - started]):
            playing[free] = range(started, started + len(free))
            games.start(free, courses[playing[free]])
            started += len(free)
        tally.step(games, policy(games.observe(games.all)), playing)
    return tally.plays()[0]


def play_in_episodes(
    new_policy: Callable[[int], Policy],
    new_games: Callable[[int], Games],
    maps: Sequence[int],
    courses: NDArray[np.uint64],
) -> list[Plays]:
    """Play batches of courses, each with a new policy. A row plays all maps, won or lost."""
    new_games = functools.cache(new_games)
    alone = new_games(1)
    blank = np.empty_like(alone.observation_space.low)
    batch = min(max(_BATCH_BYTES // blank.nbytes, 16), _LARGEST_BATCH)
    tally, numbers = _Tally.blank(len(maps), len(courses), alone), np.array(maps)
    for first in range(0, len(courses), batch):
        part = courses[first : first + batch]
        games, policy = new_games(len(part)), new_policy(seed_for(part[0]))
        over, nth = games.records["over"], np.full(len(part), -1)
        seen = np.empty((len(part), *blank.shape), blank.dtype)
        while True:
            if len(free := (over & (nth + 1 < len(maps))).nonzero()[0]):
                nth[free] += 1
                games.records["plan"][free] = numbers[nth[free]]
                games.start(free, part[free])
            if not len(live := (~over).nonzero()[0]):
                break
            seen[live] = games.observe(live)
            tally.step(games, policy(seen.copy()), first + games.all, nth)
    return tally.plays()


@dataclass(frozen=True)
class _Tally:
    """The arrays of `Plays`, for each of some maps."""

    outcomes: NDArray[np.int8]
    steps: NDArray[np.int32]
    visits: NDArray[np.int64]

    @classmethod
    def blank(cls, maps: int, courses: int, games: Games) -> Self:
        each = maps, courses
        visits = np.zeros((maps, *games.shape), np.int64)
        return cls(np.zeros(each, np.int8), np.zeros(each, np.int32), visits)

    def step(
        self,
        games: Games,
        actions: NDArray[Any],
        courses: NDArray[np.intp],
        maps: NDArray[np.intp] | None = None,
    ) -> None:
        """Take a step, and count it under each row's index of a course and of a map."""
        over, last = games.records["over"], games.records["last"]
        x, y, (height, width) = last["x"], last["y"], games.shape
        live, before = ~over, y * width + x
        games.step(actions)
        after = y * width + x
        places = after if maps is None else after + maps * (height * width)
        np.add.at(self.visits.reshape(-1), places[after != before], 1)
        if len(ended := (live & over).nonzero()[0]):
            where = 0 if maps is None else maps[ended], courses[ended]
            self.outcomes[where] = games.records["outcome"][ended]
            self.steps[where] = last["steps"][ended]

    def plays(self) -> list[Plays]:
        return list(map(Plays, self.outcomes, self.steps, self.visits))
