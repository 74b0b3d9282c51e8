"""What a finished population can do on unseen layouts."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evolution.champion import choose_champion, count_outcomes, lesson_agreement
from evolution.population import Population
from evolution.study.store.summary import AGREEMENTS, MAP_NUMBERS, Row, per_map
from rc_gym.kernels.world.rules import OUTCOMES

CHAMPION_COURSES = 2000
POPULATION_PLAYS = 10_000
"""Plays of each map, shared out among the animats."""

_RAFT = [OUTCOMES.index("raft")]
_WON = [OUTCOMES.index("resource"), *_RAFT]


@dataclass(frozen=True)
class Score:
    champion: NDArray[np.float32]
    """The champion's weights."""
    row: Row
    """The population's row of the summary, but for its condition and index."""


def score(population: Population) -> Score:
    config = population.config
    champion = choose_champion(population).weights
    courses = math.ceil(POPULATION_PLAYS / config.population_size)
    alone = count_outcomes(champion[np.newaxis], config, CHAMPION_COURSES)
    phenotypes = count_outcomes(population.phenotypes, config, courses)
    genotypes = count_outcomes(population.genotypes, config, courses)
    by_map: dict[str, list[float | None]] = {
        "reached": [population.reached.get(number) for number in MAP_NUMBERS],
        "achieved": [population.achieved.get(number) for number in MAP_NUMBERS],
        "champion": _share(alone, _WON),
        "population": _share(phenotypes, _WON),
        "genotype": _share(genotypes, _WON),
        "population_raft": _share(phenotypes, _RAFT),
        "genotype_raft": _share(genotypes, _RAFT),
    }
    row: Row = {
        "seed": config.seed,
        "tournaments": population.tournaments,
        "highest_map": population.highest_map,
    }
    for stem, values in by_map.items():
        row.update(zip(per_map(stem), values, strict=True))
    row.update(zip(AGREEMENTS, lesson_agreement(population), strict=True))
    return Score(champion, row)


def _share(counts: NDArray[np.int64], outcomes: list[int]) -> list[float | None]:
    """For each map, the share of all plays that ended in one of `outcomes`; 0 for no plays."""
    return list(counts[..., outcomes].sum(axis=(0, 2)) / np.maximum(counts.sum(axis=(0, 2)), 1))
