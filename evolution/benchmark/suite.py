"""The groups of timings, and running them."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pydantic import Field

from evolution.benchmark import agents, changes, commands, envs, scores, tournaments, tracing
from evolution.benchmark.timing import Bench, Timing
from rc_gym.errors import InputError
from rc_gym.options import Options

GROUPS: dict[str, Callable[[Bench], Iterator[Timing]]] = {
    "tournaments": tournaments.against_yardstick,
    "changes": changes.changes,
    "strategies": tournaments.strategies,
    "records": tournaments.records,
    "trace": tracing.tracing,
    "animats": agents.animats,
    "evaluation": agents.evaluation,
    "score": scores.scores,
    "steps": envs.steps,
    "frames": envs.frames,
    "training": envs.training,
    "start-up": commands.start_up,
    "workers": commands.workers,
    "report": commands.report,
}


class Benchmarking(Options):
    """How to run the benchmark."""

    rounds: int = Field(default=3, ge=1, le=100)
    """Repeats of each timing, of which the median is shown. Whole commands run once."""
    effort: float = Field(default=1.0, gt=0, le=100)
    """A factor on the amount of work in each timing."""
    yardstick: Path | None = None
    """A built C yardstick, to time beside the tournaments."""
    populations: Path | None = None
    """A folder of the yardstick's .f32 populations, to start tournaments from."""


def benchmark(groups: Sequence[str] = (), **options: object) -> Iterator[tuple[str, Timing]]:
    """Yield each timing with its group, as it is made. No `groups` means all of them."""
    chosen = Benchmarking(**options)  # type: ignore[arg-type]
    if unknown := [group for group in groups if group not in GROUPS]:
        raise InputError(f"there is no group {unknown[0]!r}; choose from {', '.join(GROUPS)}")
    yardstick = chosen.yardstick.resolve(strict=True) if chosen.yardstick else None
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), chosen.rounds, chosen.effort, yardstick, chosen.populations)
        for group in groups or GROUPS:
            for timing in GROUPS[group](bench):
                yield group, timing
