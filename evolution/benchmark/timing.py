"""How one thing is timed, and how it is shown."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Trial = Callable[[], float]
"""Does some work, and returns the seconds for each unit of it."""


@dataclass(frozen=True)
class Timing:
    what: str
    seconds: float
    unit: str
    baseline: str | None = None
    baseline_seconds: float | None = None

    def __str__(self) -> str:
        text = f"{self.what:54}{_duration(self.seconds):>10} a {self.unit}"
        if self.baseline_seconds is None:
            return text
        ratio = self.seconds / self.baseline_seconds
        verdict = f"{ratio:.2f} of" if ratio > 0.25 else f"{1 / ratio:,.1f} times as fast as"
        return f"{text:78}{verdict} {self.baseline} ({_duration(self.baseline_seconds)})"


@dataclass(frozen=True)
class Bench:
    """What the groups of timings share."""

    scratch: Path
    rounds: int
    effort: float
    yardstick: Path | None
    populations: Path | None

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.effort))

    def time(
        self, what: str, unit: str, trial: Trial, baseline: tuple[str, Trial] | None = None
    ) -> Timing:
        """Medians over rounds in which the two take turns, so that both meet the same noise."""
        trials = [trial, baseline[1]] if baseline else [trial]
        results = [[each() for each in trials] for _ in range(self.rounds)]
        ours, *theirs = map(statistics.median, zip(*results, strict=True))
        return Timing(what, ours, unit, baseline[0] if baseline else None, *theirs)


def cpu_trial(work: Callable[[], object], units: int = 1, calls: int = 1) -> Trial:
    """Times `calls` calls that do `units` each. One is made now, to compile and to warm up."""
    work()

    def trial() -> float:
        start = time.process_time()
        for _ in range(calls):
            work()
        return (time.process_time() - start) / (units * calls)

    return trial


def _duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"
