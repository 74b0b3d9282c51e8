"""The one loop behind `evolve` and `study`: hand out slices, and write down what comes back."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress

from pydantic import Field

from evolution.study.run.run_folder import RunFolder
from evolution.study.run.slices import Slice, advance
from evolution.study.run.workers import Workers
from rc_gym.errors import InputError
from rc_gym.options import Options
from rc_gym.storage.held_files import unless_held

CHECKPOINT_SECONDS = 30

_ATTEMPTS = 3
_POLL_SECONDS = 0.5
# Slices lengthen with the animats at work, which caps the states that the driver must handle.
_ANIMATS_PER_SECOND = 250
_SHORTEST_SLICE = 0.4

Listener = Callable[[RunFolder, Slice | InputError], None]


class Pace(Options):
    """How the work is done. It changes no result, so it may differ from one go to the next."""

    workers: int | None = Field(default=None, ge=1, le=1024)
    """Local processes. Default: one for each core."""
    checkpoint_seconds: float = Field(default=CHECKPOINT_SECONDS, gt=0, le=86_400)
    """Seconds between checkpoints."""


class Driver:
    """Takes runs in order, and keeps each going until it finishes or fails.

    `listener` hears of every slice, and of each run that fails while the others go on.
    """

    def __init__(self, workers: Workers, pace: Pace, listener: Listener) -> None:
        self._workers, self._pace, self._listener = workers, pace, listener
        self._running: dict[Future[Slice], RunFolder] = {}
        self._attempts: dict[RunFolder, int] = {}
        """For each open run, the attempts at its next slice that have failed."""
        self._scored: dict[RunFolder, Slice] = {}
        """The last slices of runs whose last files are not yet written."""

    def drive(self, runs: Iterator[RunFolder]) -> None:
        waiting = next(runs, None)
        try:
            while waiting or self._running or self._scored:
                while waiting and len(self._running) < self._workers.count():
                    self._begin(waiting)
                    waiting = next(runs, None)
                if (waiting or self._scored) and not self._running:
                    time.sleep(_POLL_SECONDS)
                for future in wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    self._collect(self._running.pop(future), future)
                for run, done in list(self._scored.items()):
                    self._finish(run, done)
        finally:
            for run in self._attempts:
                # On a full disk the last checkpoint stands, and the first error is the one to tell.
                with suppress(OSError):
                    run.save()

    def _begin(self, run: RunFolder) -> None:
        try:
            run.open()
        except InputError as error:
            self._listener(run, error)
        else:
            self._attempts[run] = 0
            self._submit(run)

    def _submit(self, run: RunFolder) -> None:
        self._running[self._workers.submit(advance, run.job(self._slice_seconds(run)))] = run

    def _slice_seconds(self, run: RunFolder) -> float:
        seconds = self._workers.count() * run.settings.population_size / _ANIMATS_PER_SECOND
        return min(max(seconds, _SHORTEST_SLICE), self._pace.checkpoint_seconds)

    def _collect(self, run: RunFolder, future: Future[Slice]) -> None:
        try:
            done = future.result()
        except InputError as error:
            self._give_up(run, str(error))
        except Exception as error:  # such as a worker's death, which each kind of pool names anew
            self._attempts[run] += 1
            if self._attempts[run] < _ATTEMPTS:
                self._submit(run)
            else:
                cause = " ".join(f"{type(error).__name__}: {error}".split())
                self._give_up(run, f"{_ATTEMPTS} workers in a row failed on it: {cause:.300}")
        else:
            run.add(done)
            if done.score:
                self._scored[run] = done
                return
            self._attempts[run] = 0
            self._submit(run)
            age = time.monotonic() - run.saved_at
            if age + self._slice_seconds(run) / 2 >= self._pace.checkpoint_seconds:
                with unless_held():
                    run.save()
            self._listener(run, done)

    def _finish(self, run: RunFolder, done: Slice) -> None:
        assert done.score
        with unless_held():
            run.finish(done.score)
            del self._attempts[run], self._scored[run]
        if run not in self._scored:
            self._listener(run, done)

    def _give_up(self, run: RunFolder, cause: str) -> None:
        run.save()
        del self._attempts[run]
        self._listener(run, InputError(f"{run.path}: {cause}"))
