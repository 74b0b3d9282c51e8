"""MAP-Elites (Mouret and Clune, 2015) on pyribs's archive and emitters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from ribs.archives import GridArchive
from ribs.emitters import GaussianEmitter

from evolution.scoring import Scores
from evolution.searching.settings import GENERATION, Search
from rc_gym.storage.archives import Arrays

_SIGMAS = 0.15, 0.5
_BINS = 20
# One course gives only six scores. If the newcomer takes each tie, the elites can drift.
_BONUS_PER_GENERATION = 2.0**-32
_FIELDS = "solution", "objective", "measures"


class Elites:
    """The best genome so far for each value of the descriptors."""

    def __init__(self, settings: Search, random: np.random.Generator) -> None:
        self._by_hands = settings.descriptors == "hands"
        width, count = settings.shape[1], settings.weight_count
        ends = [2] * 6 if self._by_hands else [settings.map_count, settings.steps + 1]
        # pyribs hands its seed to NumPy's `default_rng`, which takes a generator as it is.
        shared: Any = random
        self._archive = GridArchive(
            solution_dim=count,
            dims=[min(end, _BINS) for end in (*ends, width)],
            ranges=[(0, end) for end in (*ends, width)],
            solution_dtype=np.float32,
            seed=shared,
        )
        self._emitters = [
            GaussianEmitter(
                self._archive,
                sigma=sigma,
                x0=np.zeros(count),
                bounds=[(-1, 1)] * count,
                batch_size=GENERATION // len(_SIGMAS),
                seed=shared,
            )
            for sigma in _SIGMAS
        ]

    def __len__(self) -> int:
        return len(self._archive)

    def ask(self) -> NDArray[np.float32]:
        return np.concatenate([emitter.ask() for emitter in self._emitters])

    def tell(self, genomes: NDArray[np.float32], scores: Scores, generation: int) -> None:
        if self._by_hands:
            measures = [
                np.asarray(acts.any((1, 2))) for acts in (scores.picked_up, scores.put_down)
            ]
        else:
            measures = [scores.maps_completed[:, 0], scores.at_end(scores.steps)[:, 0]]
        measures.append(scores.at_end(scores.positions)[:, 0, 0])
        objective = scores.fitness + generation * _BONUS_PER_GENERATION
        self._archive.add(genomes, objective, np.column_stack(measures))

    def clear(self) -> None:
        self._archive.clear()

    def state(self) -> Arrays:
        return {name: self._archive.data(name) for name in _FIELDS}

    def restore(self, state: Arrays) -> None:
        # One by one, since parents are drawn by their order of arrival.
        for elite in zip(*(state[name] for name in _FIELDS), strict=True):
            self._archive.add_single(*elite)
