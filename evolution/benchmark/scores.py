"""`score`, against the tournament's own kernel and on two cores."""

import functools
import time
from collections.abc import Callable, Iterator

import numpy as np

from evolution.benchmark.timing import Bench, Timing, Trial, cpu_trial
from evolution.config import Config
from evolution.kernels.playing import score_courses
from evolution.scoring import score


def scores(bench: Bench) -> Iterator[Timing]:
    config, count = Config(), bench.scaled(10_000)
    genomes = np.random.default_rng(0).uniform(-1, 1, (count, config.weight_count))
    rows, arena = genomes.astype(np.float32), config.new_arena(config)

    def kernel_on(courses: int) -> Trial:
        numbers = np.arange(courses, dtype=np.uint64)
        return cpu_trial(lambda: [score_courses(arena, row, numbers) for row in rows], count)

    calls_alone = kernel_on(0)

    def kernel_alone(courses: int) -> Trial:
        with_calls = kernel_on(courses)
        return lambda: with_calls() - calls_alone()

    for courses in (1, 10):
        what = f"score, {count:,} random genomes on {courses} course{'s' * (courses > 1)}"
        ours = cpu_trial(functools.partial(score, genomes, courses), count)
        yield bench.time(what, "genome", ours, ("the kernel alone", kernel_alone(courses)))
    two, one = (
        _wall_trial(functools.partial(score, genomes, workers=workers), count) for workers in (2, 1)
    )
    yield bench.time("the same on 2 workers, by the clock", "genome", two, ("1 worker", one))


def _wall_trial(work: Callable[[], object], units: int) -> Trial:
    def trial() -> float:
        start = time.perf_counter()
        work()
        return (time.perf_counter() - start) / units

    return trial
