"""One population's folder, written so that a crash at any moment loses only recent time.

The history grows slice by slice. The checkpoint is replaced whole, and says how much of the
history belongs to it. Going on cuts off the rest, which is then made again.
"""

import errno
import os
import re
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evolution.animat import Animat
from evolution.study.run.scoring import Score
from evolution.study.run.slices import Job, Slice
from evolution.study.store.histories import begin_history, rewind_history
from evolution.study.store.rules import Rules
from evolution.study.store.run_settings import (
    FREE_TO_CHANGE,
    RUN_FILE,
    SUMMARY_FILE,
    RunSettings,
)
from evolution.study.store.saved import (
    CHECKPOINT_FILE,
    State,
    read_founders,
    read_saved,
    take_mark,
    write_saved,
)
from evolution.study.store.settings_files import read_run_settings, write_run_settings
from evolution.study.store.summary import Row, csv_line, summary_line, write_summary
from rc_gym.errors import InputError
from rc_gym.storage.files import DamagedError, replacing
from rc_gym.storage.folders import clear_partials
from rc_gym.storage.held_files import once_free, unless_held
from rc_gym.storage.settings import check_goal, check_same


@dataclass(frozen=True)
class _Progress:
    """It changes in one assignment, so that an interrupt never finds it half done."""

    state: State
    tournaments: int
    history_size: int
    history_crc: int


class RunFolder:
    def __init__(
        self, path: Path, settings: RunSettings, rules: Rules, name: str, index: int
    ) -> None:
        self.path, self.settings, self.name, self.index = path, settings, name, index
        self._rules = rules.of_run(settings)
        self._history, self._timings = path / "history.csv", path / "timings.csv"
        self._progress = self._saved = _Progress({}, 0, 0, 0)
        self._unwritten = {self._history: b"", self._timings: b""}
        """Lines that wait while another program holds their file."""
        self.saved_at = time.monotonic()
        self.row: Row | None = None
        """Its row of the summary, once it has finished."""

    def open(self) -> None:
        """Go back to the checkpoint, or begin if there is none."""
        file = self.path / RUN_FILE
        # Read first, so that a newer format is left alone.
        written = read_run_settings(file).table() if file.exists() else None
        if (self.path / CHECKPOINT_FILE).exists():
            state, held, size, crc = self._read_checkpoint()
            size, crc = rewind_history(self._history, self.settings, held, size, crc)
            if written != self.settings.table():
                write_run_settings(file, self.settings)
        else:
            state, held = read_founders(self.settings), 0
            self.path.mkdir(parents=True, exist_ok=True)
            write_run_settings(file, self.settings)
            size, crc = begin_history(self._history, self.settings)
        for option, rule in self._rules.items():
            if not (copy := self.path / f"{option}.py").exists():
                with replacing(copy) as source:
                    source.write(rule.source.encode())
        self._progress = self._saved = _Progress(state, held, size, crc)
        self._cpu_seconds = self._rewind_timings()
        self._clear_leftovers()

    def _read_checkpoint(self) -> tuple[State, int, int, int]:
        path = self.path / CHECKPOINT_FILE
        try:
            settings, state = read_saved(path)
            held, size, crc = take_mark(state, path)
        except DamagedError as error:
            raise InputError(f"{error}; delete {path.name} to run this population again") from None
        check_same(path, settings, self.settings, FREE_TO_CHANGE)
        check_goal(path, "tournaments", self.settings.tournaments, held)
        return state, held, size, crc

    def _rewind_timings(self) -> float:
        """Drop the timings of work that is to be done again. Returns the CPU seconds so far."""
        old = self._timings.read_bytes() if self._timings.is_file() else b""
        rows = re.findall(r"^(\d+),(\d+\.?\d*)\r?\n", old.decode("ascii", "replace"), re.MULTILINE)
        kept = [row for row in rows if int(row[0]) <= self._progress.tournaments] or [("0", "0.0")]
        if (new := b"".join(map(csv_line, [("tournament", "cpu_seconds"), *kept]))) != old:
            with replacing(self._timings) as file:
                file.write(new)
        return float(kept[-1][1])

    def _clear_leftovers(self) -> None:
        """Remove what a killed process left, if it was on its way to a further goal."""
        clear_partials(self.path)
        for path in self.path.glob("achieved-map-?.npz"):
            with suppress(InputError):
                if read_saved(path)[1]["tally"][0] > self.settings.tournaments:
                    once_free(path, path.unlink)

    def job(self, seconds: float) -> Job:
        return Job(self.settings, self._rules, self._progress.state, seconds)

    def add(self, done: Slice) -> None:
        for number, state in done.achievements.items():
            write_saved(self.path / f"achieved-map-{number}.npz", self.settings, state)
        self._unwritten[self._history] += done.history
        if done.held:
            self._cpu_seconds += done.cpu_seconds
            self._unwritten[self._timings] += csv_line(
                [done.tournaments, f"{self._cpu_seconds:.4f}"]
            )
        for path in self._unwritten:
            with unless_held():
                self._append(path)
        self._progress = _Progress(
            done.state,
            done.tournaments,
            self._progress.history_size + len(done.history),
            zlib.crc32(done.history, self._progress.history_crc),
        )

    def _append(self, path: Path) -> None:
        with once_free(path, lambda: path.open("ab")) as file:
            lines, self._unwritten[path] = self._unwritten[path], b""
            file.write(lines)

    def save(self) -> None:
        """Write the checkpoint, if there is anything new."""
        progress = self._progress
        if progress is self._saved:
            return
        self._append(self._history)
        with once_free(self._history, lambda: self._history.open("ab")) as file:
            os.fsync(file.fileno())
            if file.tell() < progress.history_size:
                raise OSError(errno.EIO, "lost some of its lines", str(self._history))
        mark = np.array([progress.tournaments, progress.history_size, progress.history_crc], "<i8")
        write_saved(self.path / CHECKPOINT_FILE, self.settings, progress.state | {"mark": mark})
        self._saved, self.saved_at = progress, time.monotonic()

    def finish(self, score: Score) -> None:
        self.save()
        self._append(self._timings)
        Animat.under(self.settings, score.champion).save(self.path / "champion.json")
        self.row = {"condition": self.name, "index": self.index} | score.row
        # Last, since it marks the run as finished.
        write_summary(self.path / SUMMARY_FILE, [summary_line(self.row)])
