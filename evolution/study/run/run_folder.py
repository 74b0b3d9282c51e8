"""One population's folder, written so that a crash at any moment loses only recent time.

The history grows slice by slice. The checkpoint is replaced whole, and says how much of the
history belongs to it. Going on cuts off the rest, which is then made again.
"""

import os
import re
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evolution.animat import Animat
from evolution.records import record_dtype
from evolution.study.run.scoring import Score
from evolution.study.run.slices import Job, Slice
from evolution.study.store.run_settings import RUN_FILE, SUMMARY_FILE, RunSettings
from evolution.study.store.saved import (
    CHECKPOINT_FILE,
    DamagedError,
    State,
    read_founders,
    read_saved,
    write_saved,
)
from evolution.study.store.settings_files import read_run_settings, write_run_settings
from evolution.study.store.summary import Row, csv_line, summary_line, write_summary
from evolution.teacher_rules import TeacherRule
from rc_gym.errors import InputError
from rc_gym.storage.files import replacing

_BLOCK = 1 << 20


@dataclass(frozen=True)
class _Progress:
    """It changes in one assignment, so that an interrupt never finds it half done."""

    state: State
    tournaments: int
    history_size: int
    history_crc: int


class RunFolder:
    def __init__(
        self, path: Path, settings: RunSettings, rule: TeacherRule | None, name: str, index: int
    ) -> None:
        self.path, self.settings, self.name, self.index = path, settings, name, index
        self._rule = settings.rule_from(rule)
        self._history, self._timings = path / "history.csv", path / "timings.csv"
        self._progress = self._saved = _Progress({}, 0, 0, 0)
        self.saved_at = time.monotonic()
        self.row: Row | None = None
        """Its row of the summary, once it has finished."""

    def open(self) -> None:
        """Go back to the checkpoint, or begin if there is none."""
        if (self.path / RUN_FILE).exists():
            read_run_settings(self.path / RUN_FILE)  # so that a newer format is left alone
        if (self.path / CHECKPOINT_FILE).exists():
            try:
                progress = self._read_checkpoint()
            except DamagedError as error:
                raise InputError(
                    f"{error}; delete {CHECKPOINT_FILE} to run this population again"
                ) from None
            os.truncate(self._history, progress.history_size)
            write_run_settings(self.path / RUN_FILE, self.settings)
        else:
            header = csv_line(record_dtype(self.settings).names or ())
            progress = _Progress(read_founders(self.settings), 0, len(header), zlib.crc32(header))
            self.path.mkdir(parents=True, exist_ok=True)
            write_run_settings(self.path / RUN_FILE, self.settings)
            with replacing(self._history) as file:
                file.write(header)
        self._progress = self._saved = progress
        self._cpu_seconds = self._rewind_timings()

    def check_settings(self) -> None:
        """Notice if `config.toml` was edited after the checkpoint was made."""
        if (self.path / CHECKPOINT_FILE).exists():
            self._read_state()

    def _read_state(self) -> State:
        path = self.path / CHECKPOINT_FILE
        settings, state = read_saved(path)
        if difference := settings.difference(self.settings, ignore=["tournaments"]):
            raise InputError(f"{path}: made under other settings: {difference}")
        return state

    def _read_checkpoint(self) -> _Progress:
        path, state = self.path / CHECKPOINT_FILE, self._read_state()
        held, size, crc = _take_mark(state, path)
        if held > self.settings.tournaments:
            raise InputError(f"{path}: tournaments is {held}, not {self.settings.tournaments}")
        if not self._history.is_file() or _crc(self._history, size) != crc:
            raise DamagedError(f"{self._history}: not the history that its checkpoint goes on from")
        return _Progress(state, held, size, crc)

    def _rewind_timings(self) -> float:
        """Drop the timings of work that is to be done again. Returns the CPU seconds so far."""
        text = self._timings.read_text("ascii", "replace") if self._timings.is_file() else ""
        rows = re.findall(r"^(\d+),(\d+\.\d+)\n", text, re.MULTILINE)
        kept = [row for row in rows if int(row[0]) <= self._progress.tournaments] or [("0", "0.0")]
        with replacing(self._timings) as file:
            file.writelines(map(csv_line, [("tournament", "cpu_seconds"), *kept]))
        return float(kept[-1][1])

    def job(self, seconds: float) -> Job:
        return Job(self.settings, self._rule, self._progress.state, seconds)

    def add(self, done: Slice) -> None:
        for number, state in done.achievements.items():
            write_saved(self.path / f"achieved-map-{number}.npz", self.settings, state)
        with self._history.open("ab") as file:
            file.write(done.history)
        if done.held:
            self._cpu_seconds += done.cpu_seconds
            with self._timings.open("ab") as file:
                file.write(csv_line([done.tournaments, f"{self._cpu_seconds:.4f}"]))
        self._progress = _Progress(
            done.state,
            done.tournaments,
            self._progress.history_size + len(done.history),
            zlib.crc32(done.history, self._progress.history_crc),
        )
        if done.score:
            self._finish(done.score)

    def save(self) -> None:
        """Write the checkpoint, if there is anything new."""
        progress = self._progress
        if progress is self._saved:
            return
        with self._history.open("ab") as file:
            os.fsync(file.fileno())
        mark = np.array([progress.tournaments, progress.history_size, progress.history_crc], "<i8")
        write_saved(self.path / CHECKPOINT_FILE, self.settings, progress.state | {"mark": mark})
        self._saved, self.saved_at = progress, time.monotonic()

    def _finish(self, score: Score) -> None:
        self.save()
        config = self.settings.config
        Animat(score.champion, config.iota, config).save(self.path / "champion.json")
        self.row = {"condition": self.name, "index": self.index} | score.row
        # Last, since it marks the run as finished.
        write_summary(self.path / SUMMARY_FILE, [summary_line(self.row)])


def tournaments_saved(folder: Path) -> int:
    """How far a run has come. A damaged one counts for nothing."""
    try:
        return _take_mark(read_saved(folder)[1], folder)[0]
    except InputError:
        return 0


def _take_mark(state: State, path: Path) -> tuple[int, int, int]:
    """A checkpoint's tournaments, and the size and checksum of its history."""
    match state.pop("mark", np.empty(0)).tolist():
        case [int(held), int(size), int(crc)]:
            return held, size, crc
    raise DamagedError(f"{path}: not a checkpoint")


def _crc(path: Path, size: int) -> int:
    """The checksum of a file's first `size` bytes."""
    crc = 0
    with path.open("rb") as file:
        for start in range(0, size, _BLOCK):
            crc = zlib.crc32(file.read(min(_BLOCK, size - start)), crc)
    return crc
