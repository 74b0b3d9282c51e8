"""The cost of a tournament, and of the records between tournaments."""

import functools
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evolution.benchmark.timing import Bench, Timing, Trial, cpu_trial
from evolution.config import CONTROLS, PUBLISHED_STRATEGIES, Config
from evolution.population import Population
from rc_gym.errors import InputError
from rc_gym.kernels.jit.compiling import Array

# The yardstick's own readings and its numbers for the strategies.
_READINGS = Config(
    loss="mean",
    target="raw",
    clip_learned=False,
    transcription="continuous",
    put_down="anywhere",
    iota=15,
    stuck="stay",
    variety=False,
)
_YARDSTICK_STRATEGIES = ("none", *PUBLISHED_STRATEGIES)
_SHAPE = (100, 2, _READINGS.weight_count)
_RUNS = 4


def starting_points(bench: Bench, strategies: Sequence[str]) -> dict[str, tuple[Config, Array]]:
    """The given populations of some strategies and a fresh one of each, with their settings."""
    starts = {path.stem: _read(path) for path in _population_files(bench.populations)}
    for strategy in strategies:
        population = Population(_READINGS.replace(strategy=strategy, seed=2))
        population.run(bench.scaled(20_000))
        weights = np.stack([population.genotypes, population.phenotypes], axis=1)
        starts[f"{strategy}.fresh-at-map-{population.highest_map}"] = weights
    return {
        name: (_READINGS.replace(strategy=strategy), weights)
        for name, weights in starts.items()
        if (strategy := name.partition(".")[0]) in strategies
    }


def against_yardstick(bench: Bench) -> Iterator[Timing]:
    """Short runs from given and from freshly evolved populations, in both engines."""
    count = bench.scaled(1000)
    for name, (config, weights) in starting_points(bench, _YARDSTICK_STRATEGIES).items():
        baseline = None
        if bench.yardstick:
            baseline = "the yardstick", _yardstick_trial(bench, config.strategy, weights, count)
        yield bench.time(name, "tournament", tournament_trial(config, weights, count), baseline)


def strategies(bench: Bench) -> Iterator[Timing]:
    """Whole runs from random founders, under the default settings."""
    for strategy in (*PUBLISHED_STRATEGIES, *CONTROLS):
        for size in (100, 1000):
            config = Config(strategy=strategy, population_size=size)
            trial = tournament_trial(config, None, bench.scaled(2500))
            yield bench.time(f"{strategy}, {size:,} animats", "tournament", trial)


def records(bench: Bench) -> Iterator[Timing]:
    """A record with its measures of variety, against the tournaments between two records."""
    for size in (100, 1000):
        config = Config(population_size=size, seed=1)
        population = Population(config.replace(variety=False))
        population.run(bench.scaled(20_000))
        state = population.state()
        recorded = Population.from_state(config.replace(record_interval=1), state)
        yield bench.time(
            f"record and one tournament, {size:,} animats",
            "record",
            cpu_trial(functools.partial(recorded.run, 1), calls=bench.scaled(200)),
            ("500 tournaments", cpu_trial(functools.partial(population.run, 500), calls=4)),
        )


def tournament_trial(config: Config, weights: Array | None, count: int, **rules: Any) -> Trial:
    start = (None, None) if weights is None else (weights[:, 0], weights[:, 1])
    Population(config, *start, **rules).run(config.record_interval)

    def trial() -> float:
        populations = [
            Population(config.replace(seed=seed), *start, **rules) for seed in range(_RUNS)
        ]
        began = time.process_time()
        for population in populations:
            population.run(count)
        return (time.process_time() - began) / (_RUNS * count)

    return trial


def _yardstick_trial(bench: Bench, strategy: str, weights: Array, count: int) -> Trial:
    path = bench.scratch / "population.f32"
    weights.astype("<f4").tofile(path)
    number = _YARDSTICK_STRATEGIES.index(strategy)
    settings = {"LOAD": str(path), "STRAT": str(number), "NP": str(_RUNS), "NT": str(count)}

    def trial() -> float:
        done = subprocess.run([str(bench.yardstick)], env=settings, capture_output=True, text=True)
        found = re.search(r"([\d.]+) us$", done.stdout)
        if not found:
            raise InputError(f"{bench.yardstick}: printed no time for a tournament")
        return float(found[1]) * 1e-6

    return trial


def _population_files(folder: Path | None) -> list[Path]:
    paths = sorted(folder.glob("*.f32")) if folder else []
    if folder and not paths:
        raise InputError(f"{folder}: holds no .f32 population")
    return paths


def _read(path: Path) -> Array:
    if path.name.partition(".")[0] not in _YARDSTICK_STRATEGIES:
        raise InputError(f"{path}: the name must start with a published strategy or with none")
    if path.stat().st_size != 4 * np.prod(_SHAPE):
        raise InputError(f"{path}: not float32 of shape {_SHAPE}")
    return np.fromfile(path, "<f4").reshape(_SHAPE)
