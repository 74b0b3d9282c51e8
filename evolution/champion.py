"""Trying a population on courses that it has not seen."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from evolution.animat import Animat
from evolution.behaviour import BehaviourReader
from evolution.config import Config
from evolution.kernels.network import load_weights
from evolution.kernels.playing import play_courses, score_courses
from evolution.population import Population
from rc_gym.kernels.world.placing import MAPS
from rc_gym.kernels.world.rules import OUTCOMES

# Far from the courses of evaluation, which count up from 0.
_FIRST_SELECTION_COURSE = 2**40
# For each round, the animats still in it and the further courses that they play.
_ROUNDS = ((None, 64), (20, 256), (5, 1024))
_TRIAL_PUPILS = 200
_TRIAL_TOURNAMENTS = 20_000


def choose_champion(population: Population) -> Animat:
    """The animat that completes the most maps over rounds of unseen courses.

    Args:
        population: Its phenotypes play the task of its settings, whatever the season.
    """
    config, phenotypes = population.config, population.phenotypes.copy()
    arena = config.new_arena(config)
    totals = np.zeros(len(phenotypes), np.int64)
    ranking, first = np.arange(len(phenotypes)), _FIRST_SELECTION_COURSE
    for entrants, count in _ROUNDS:
        ranking = ranking[:entrants]
        courses = np.arange(first, first := first + count, dtype=np.uint64)
        totals[ranking] += [score_courses(arena, phenotypes[index], courses) for index in ranking]
        ranking = ranking[np.argsort(-totals[ranking], kind="stable")]
    return population.animat(int(ranking[0]))


def count_outcomes(weights: NDArray[np.float32], config: Config, courses: int) -> NDArray[np.int64]:
    """How each row of weights fares on the first unseen courses, as `[row, map, outcome]`.

    Each map is played on its own, whatever became of the one before.
    """
    arena = config.new_arena(config)
    numbers = np.arange(courses, dtype=np.uint64)
    outcomes, steps = np.empty(courses, np.int8), np.empty(courses, np.int32)
    visits = np.zeros(config.shape, np.int64)
    counts = np.zeros((len(weights), MAPS, len(OUTCOMES)), np.int64)
    for row, by_map in zip(weights, counts, strict=True):
        load_weights(arena.brain, config.checked_weights(row, "weights"))
        for index in range(config.map_count):
            play_courses(arena, index + 1, numbers, outcomes, steps, visits)
            by_map[index] = np.bincount(outcomes, minlength=len(OUTCOMES))
    return counts


def lesson_agreement(population: Population) -> tuple[float, float]:
    """The share of the outputs that matter on which a pupil agrees with its teacher.

    It is measured before and after the lessons of the next births, in a copy of the population.
    Both are NaN if no child is taught.
    """
    config = population.config
    if not config.teaching_chance:
        return math.nan, math.nan
    trial = Population.from_state(
        config.replace(imitation_probability=1, variety=False),
        population.state(),
        population.teacher_rule,
        population.lesson_rule,
    )
    lessons = list(itertools.islice(trial.lessons(_TRIAL_TOURNAMENTS), _TRIAL_PUPILS))
    if not lessons:
        return math.nan, math.nan
    teachers, before, after = np.stack(list(map(BehaviourReader(config), lessons)), axis=1)
    return float(np.mean(before == teachers)), float(np.mean(after == teachers))
