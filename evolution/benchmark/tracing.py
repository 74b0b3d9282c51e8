"""The cost of a log of births, and of a whole trace."""

import collections
import functools
from collections.abc import Iterator

from evolution.benchmark.timing import Bench, Timing, cpu_trial
from evolution.config import Config
from evolution.population import Population

# The cheapest tournaments show a cost most. A search that finds nobody looks at every child.
_RUNS = {
    "none, foragers": (Config(strategy="none", seed=2), 1),
    "none, nobody has it": (Config(strategy="none", seed=2), 5),
    "best-parent, raft builders": (Config(seed=70070517130453), 5),
}


def tracing(bench: Bench) -> Iterator[Timing]:
    """Against the same tournaments run plainly. Longer runs spread a trace's fixed cost wider."""
    from evolution.tracing.tracing import trace

    for name, (config, map_number) in _RUNS.items():
        population = _run(config, count := bench.scaled(100_000))
        if population.highest_map == map_number:
            short = bench.scaled(10_000)
            logged, plain = (
                cpu_trial(functools.partial(_go_on, population, short, method), short)
                for method in ("births", "records")
            )
            yield bench.time(f"births(), {name}", "tournament", logged, ("run()", plain))
        yield bench.time(
            f"trace, {name}",
            "tournament",
            cpu_trial(functools.partial(trace, population, map_number, quiet=True), count),
            ("run()", cpu_trial(functools.partial(_run, config, count), count)),
        )


def _run(config: Config, tournaments: int) -> Population:
    population = Population(config)
    population.run(tournaments)
    return population


def _go_on(population: Population, tournaments: int, method: str) -> None:
    copy = Population.from_state(population.config, population.state())
    collections.deque(getattr(copy, method)(tournaments), maxlen=0)
