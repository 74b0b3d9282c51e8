"""A worker's whole job: advance one population for a slice of time. It touches no file."""

import time
from dataclasses import dataclass
from typing import Any

from evolution.config import ENGINE_VERSION
from evolution.population import Population
from evolution.study.run.scoring import Score, score
from evolution.study.store.fingerprint import fingerprint
from evolution.study.store.run_settings import RunSettings
from evolution.study.store.saved import State
from evolution.study.store.summary import csv_line
from rc_gym.errors import InputError

_LOOKS_AT_THE_CLOCK = 20


@dataclass(frozen=True)
class Job:
    settings: RunSettings
    rules: dict[str, Any]
    """The user's, as keywords of `Population`."""
    state: State
    """The population's state, or only its founders' weights, or nothing."""
    seconds: float


@dataclass(frozen=True)
class Slice:
    state: State
    tournaments: int
    """Held since the population was founded."""
    held: int
    """Held in this slice."""
    covered: int
    """Those, and any that a population which has stopped at its map is spared."""
    best_fitness: int
    mean_fitness: float
    history: bytes
    """The new lines of `history.csv`."""
    achievements: dict[int, State]
    """For each map achieved in this slice, the state at the record that confirmed it."""
    cpu_seconds: float
    score: Score | None
    """Only the last slice has one."""


def advance(job: Job) -> Slice:
    """Hold tournaments for about `job.seconds`. Where slices are cut changes no result."""
    settings = job.settings
    if settings.engine != ENGINE_VERSION:
        raise InputError(f"a worker has engine {ENGINE_VERSION}, not {settings.engine}")
    if settings.model and (own := fingerprint(settings)) != settings.model:
        raise InputError(
            f"a worker has another model: its fingerprint is {own}, not {settings.model}"
        )
    if "stream" in job.state:
        population = Population.from_state(settings.config, job.state, **job.rules)
    else:
        population = Population(
            settings.config, job.state.get("genotypes"), job.state.get("phenotypes"), **job.rules
        )

    lines, achievements = [], {}
    first, achieved = population.tournaments, population.highest_map
    count, now, cpu_start = 1, time.monotonic(), time.thread_time()
    deadline = now + job.seconds

    def is_finished() -> bool:
        return settings.is_finished(population.tournaments, population.highest_map)

    while not is_finished():
        for record in population.records(min(count, settings.tournaments - population.tournaments)):
            lines.append(csv_line(record.item()))
            while achieved < population.highest_map:
                achieved += 1
                achievements[achieved] = population.state()
            if is_finished():
                break
        before, now = now, time.monotonic()
        if now >= deadline:
            break
        if now - before < job.seconds / _LOOKS_AT_THE_CLOCK:
            count *= 2
    cpu_seconds = time.thread_time() - cpu_start

    scores = population.fitness[population.fitness >= 0]
    return Slice(
        population.state(),
        population.tournaments,
        population.tournaments - first,
        (settings.tournaments if is_finished() else population.tournaments) - first,
        int(scores.max()),
        float(scores.mean()),
        b"".join(lines),
        achievements,
        cpu_seconds,
        score(population) if is_finished() else None,
    )
