"""A search in memory, a generation at a time."""

from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from evolution.animat import Animat
from evolution.scoring import Scores, score
from evolution.searching.settings import GENERATION, Search
from rc_gym.errors import InputError
from rc_gym.storage.archives import Arrays

POINT = np.dtype([("genomes", "<i8"), ("steps", "<i8"), ("maps_completed", "<f8")])
"""The cost of the search at some time, and its champion's mean on the courses of the final."""

# Evaluation's courses count up from 0. A search meets none of them.
_FIRST_FINAL_COURSE, _FRESH_COURSES = 2**40, (2**41, 2**62)
# The most genomes that go on to each heat, and its courses.
_HEATS, _FINAL_COURSES = ((8, 4), (2, 16), (1, 64)), 256
_LEAD = 0.1
"""To go on, a genome must be ahead of the champion by this share of what the champion lacks."""


def check_installed(method: str) -> None:
    if method == "map-elites" and not find_spec("ribs"):
        raise InputError('MAP-Elites needs pyribs: pip install "rc-gym[search]"')


class Searcher:
    """Each genome plays one fresh course. The best of a generation then challenge the champion."""

    def __init__(self, settings: Search) -> None:
        self.settings, self.genomes, self.steps = settings, 0, 0
        self._champion = np.zeros(settings.weight_count, np.float32)
        self._crownings = np.empty(0, POINT)
        self._random = np.random.Generator(np.random.PCG64(0))
        self._elites = None
        if settings.method == "map-elites":
            from evolution.searching.elites import Elites

            self._elites = Elites(settings, self._random)

    @property
    def champion(self) -> Animat:
        return Animat(self._champion, task=self.settings, **self.settings.anatomy_settings())

    @property
    def best(self) -> float:
        """The champion's mean on the courses of the final, or -1 before there is one."""
        return float(self._crownings["maps_completed"].max(initial=-1))

    @property
    def curve(self) -> NDArray[np.void]:
        """A `POINT` for each new champion, and one for now."""
        now = np.array((self.genomes, self.steps, self.best), POINT)
        return np.append(self._crownings[self._crownings["genomes"] < self.genomes], now)

    def advance(self) -> None:
        """Try one more generation."""
        generation = self.genomes // GENERATION
        # Each generation has a stream of its own, so no random state need be saved.
        self._random.bit_generator.state = np.random.PCG64([self.settings.seed, generation]).state
        if self._elites and self._is_stuck():
            self._elites.clear()
        if self._elites:
            genomes = self._elites.ask()
        else:
            genomes = self._random.random((GENERATION, len(self._champion)), np.float32) * 2 - 1
        scores = self._play(genomes, 1)
        self.genomes += GENERATION
        if self._elites is not None:
            self._elites.tell(genomes, scores, generation)
        self._challenge(genomes, scores.fitness)

    def _is_stuck(self) -> bool:
        """Once bridge builders fill an archive, their offspring seldom find anything else."""
        waited = (self.genomes - int(self._crownings["genomes"][-1])) // GENERATION
        patience = -(-self.settings.patience // GENERATION)
        is_due = bool(waited and patience and waited % patience == 0)
        return is_due and self.best < self.settings.map_count

    def _challenge(self, genomes: NDArray[np.float32], fitness: NDArray[np.float64]) -> None:
        bar = self.best + _LEAD * (self.settings.map_count - self.best)
        for places, courses in (*_HEATS, (1, None)):
            ranking = np.argsort(-fitness, kind="stable")[:places]
            if not len(genomes := genomes[ranking[fitness[ranking] > bar]]):
                return
            fitness = self._play(genomes, courses).fitness
        if fitness[0] > self.best:
            self._champion = genomes[0]
            point = np.array((self.genomes, self.steps, fitness[0]), POINT)
            self._crownings = np.append(self._crownings, point)

    def _play(self, genomes: NDArray[np.float32], fresh_courses: int | None) -> Scores:
        courses, first = _FINAL_COURSES, _FIRST_FINAL_COURSE
        if fresh_courses:
            courses, first = fresh_courses, int(self._random.integers(*_FRESH_COURSES))
        scores = score(genomes, courses, self.settings, first)
        self.steps += int(scores.steps.sum())
        return scores

    def state(self) -> Arrays:
        """All that changes. With the settings, it continues the same search."""
        own = {
            "tally": np.array([self.genomes, self.steps], "<i8"),
            "champion": self._champion,
            "crownings": self._crownings,
        }
        return own | (self._elites.state() if self._elites else {})

    def restore(self, state: Arrays) -> None:
        """Take a `state`, in a searcher that has not begun."""
        self.genomes, self.steps = map(int, state["tally"])
        self._champion = self.settings.checked_weights(state["champion"], "the champion")
        self._crownings = state["crownings"].astype(POINT, casting="no")
        if self._elites is not None:
            self._elites.restore(state)
