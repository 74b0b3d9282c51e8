"""Whether some weights have a behaviour, which is to win one map on layouts never seen."""

import functools
import zlib

import numpy as np
from numpy.typing import NDArray

from evolution.config import Config
from evolution.kernels.screening import screen
from rc_gym.errors import InputError

Weights = NDArray[np.float32]

HAS, HAS_PART = 0.5, 0.25
"""The least success that counts as the behaviour, and as a part of it."""
NONE, PART, WHOLE = range(3)
FIRM_LAYOUTS = 500

# Far from the courses of evaluation and of the choice of a champion.
_FIRM_COURSE, _GLANCE_COURSE, _GRADE_COURSE = 2**41, 2**42, 2**60
# As `screen` takes them.
_MOST_PLAYS = 64
_GLANCE = _MOST_PLAYS, 8, 2, 5
_GRADE = _MOST_PLAYS, 8, 3, 12
_FIRM = (FIRM_LAYOUTS,) * 4


class Judge:
    """Three tests, from the cheapest to the firmest. None touches a run's random numbers."""

    def __init__(self, config: Config, map_number: int) -> None:
        if map_number not in range(1, config.map_count + 1):
            raise InputError(f"there is no map {map_number}; maps are 1 to {config.map_count}")
        self.config, self.map_number = config, int(map_number)
        self._arena = config.new_arena(config)
        limits = np.array([_GLANCE, _GRADE, _FIRM], np.int64)
        if config.layouts:
            limits[:, 0] = 1  # a map of the user's own goes the same way every time
        self._glance, self._grade, self._firm = limits
        self._graded = functools.lru_cache(maxsize=4096)(self._grade_of)

    def glance(self, rows: Weights, first_id: int) -> NDArray[np.float64]:
        """A rough success for each of many animats. One that cannot win costs five plays."""
        return self._screen(rows, _GLANCE_COURSE + first_id * _MOST_PLAYS, self._glance)

    def grade(self, weights: Weights) -> int:
        """`NONE`, `PART` or `WHOLE`, by a screen that errs only near their bounds."""
        return self._graded(weights.tobytes())

    def success(self, weights: Weights) -> float:
        """The share won of the firm test's layouts, which are the same for all."""
        return float(self._screen(weights[np.newaxis], _FIRM_COURSE, self._firm)[0])

    def _grade_of(self, weights: bytes) -> int:
        # Each animat gets layouts of its own, so that a few hard ones do not fail a whole family.
        course = _GRADE_COURSE + zlib.crc32(weights) * _MOST_PLAYS
        share = self._screen(np.frombuffer(weights, np.float32)[np.newaxis], course, self._grade)[0]
        return WHOLE if share >= HAS else PART if share >= HAS_PART else NONE

    def _screen(self, rows: Weights, course: int, limits: NDArray[np.int64]) -> NDArray[np.float64]:
        shares = np.empty(len(rows))
        screen(self._arena, self.map_number, rows.copy(), course, limits, shares)
        return shares
