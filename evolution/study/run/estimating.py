"""A short trial before the work: it compiles the kernels once, finds faults, and times it."""

from collections.abc import Callable, Mapping
from concurrent.futures import wait
from contextlib import suppress

from evolution.study.run.slices import Job, advance
from evolution.study.run.workers import in_background
from evolution.study.store.fingerprint import fingerprint
from evolution.study.store.rules import Rules
from evolution.study.store.run_settings import RunSettings
from evolution.study.store.saved import State, read_founders
from rc_gym.errors import InputError

SCORING_COST = 15_000
"""Scoring a finished population takes about as long as this many of its tournaments."""

_TRIAL_SECONDS = 0.04
_ALL_TRIALS_SECONDS = 0.5
_PATIENCE_SECONDS = 2
_ENDLESS = 10**12
# Animats that cross rivers take longer walks, and need more landscapes, than their founders.
_EVOLVED_COST = 7
_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))


def warm_up(say: Callable[[str], None]) -> None:
    """Call every kernel, so that workers find them all in the cache."""

    def work() -> None:
        tiny = RunSettings(population_size=2, steps=1, tournaments=1, record_interval=1)
        advance(Job(tiny.replace(model=fingerprint(tiny)), {}, {}, 0))

    future = in_background(work)
    if not wait([future], _PATIENCE_SECONDS).done:
        say("Warming up. The first run on a machine compiles the kernels, which takes a while.")
    future.result()


def time_tournaments(trials: Mapping[str, RunSettings], rules: Rules) -> dict[str, float]:
    """For each of some settings, the CPU seconds that one of its first tournaments takes."""
    seconds = min(_TRIAL_SECONDS, _ALL_TRIALS_SECONDS / len(trials))
    return in_background(
        lambda: {name: _time(settings, rules, seconds) for name, settings in trials.items()}
    ).result()


def _time(settings: RunSettings, rules: Rules, seconds: float) -> float:
    endless = settings.replace(tournaments=_ENDLESS, stop_at_map=0)
    # A saved population that is gone matters only to a run that has yet to begin.
    founders: State = {}
    with suppress(InputError):
        founders = read_founders(settings)
    done = advance(Job(endless, rules.of_run(settings), founders, seconds))
    return done.cpu_seconds / done.tournaments


def span(seconds: float) -> str:
    """From the time that work takes at the founders' pace to the time at an evolved pace."""
    longest = max(seconds * _EVOLVED_COST, 1)
    unit, size = next((pair for pair in _UNITS if longest >= 2 * pair[1]), _UNITS[-1])
    low, high = (float(f"{time / size:.2g}") for time in (seconds, longest))
    return f"{low:,.10g} to {high:,.10g} {unit}"
