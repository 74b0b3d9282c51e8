"""A study's own two files: what is planned, and what is finished."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from evolution.study.run.run_folder import RunFolder
from evolution.study.store.fingerprint import fingerprinted
from evolution.study.store.rules import Rules
from evolution.study.store.run_settings import STUDY_FILE, SUMMARY_FILE, Condition, run_path
from evolution.study.store.saved import CHECKPOINT_FILE, tournaments_saved
from evolution.study.store.settings_files import read_conditions, write_conditions
from evolution.study.store.summary import Row, study_rows, summary_line, write_summary
from rc_gym.errors import InputError
from rc_gym.storage.files import Table

_REWRITE_SECONDS = 0.3


class Ledger:
    """The summary alone says what is finished, so a study needs no run folder to go on."""

    def __init__(self, folder: Path, conditions: dict[str, Condition]) -> None:
        self.folder, self.conditions = folder, conditions
        self.planned = sum(condition.populations for condition in conditions.values())
        # A line from before the study was extended stays until its successor comes.
        self._lines: dict[str, dict[int, bytes]] = {name: {} for name in conditions}
        self._finished: dict[str, set[int]] = {name: set() for name in conditions}
        for row in study_rows(folder, conditions).values():
            self.enter(row)
        self._unwritten, self._written_at = False, 0.0

    def take_fingerprints(self) -> None:
        self.conditions = {
            name: fingerprinted(self.folder, each) for name, each in self.conditions.items()
        }

    def run(self, name: str, index: int, rules: Rules) -> RunFolder:
        settings = self.conditions[name].run_settings(name, index)
        return RunFolder(run_path(self.folder, name, index), settings, rules, name, index)

    def enter(self, row: Row) -> None:
        name, index = row["condition"], row["index"]
        if index not in self._finished[name]:
            self._lines[name][index] = summary_line(row)
            self._unwritten = True
        if self.conditions[name].is_finished(row["tournaments"], row["highest_map"]):
            self._finished[name].add(index)

    @property
    def finished(self) -> int:
        return sum(map(len, self._finished.values()))

    def unfinished(self) -> Iterator[tuple[str, int]]:
        """Index first, so that conditions stay level whenever the study stops."""
        for offset in range(max(each.populations for each in self.conditions.values())):
            for name, condition in self.conditions.items():
                index = condition.first_index + offset
                if index in condition.indices and index not in self._finished[name]:
                    yield name, index

    @cached_property
    def tournaments_left(self) -> dict[str, int]:
        """For each condition with unfinished populations, what their checkpoints still lack."""
        left: dict[str, int] = {}
        for name, index in self.unfinished():
            held = tournaments_saved(run_path(self.folder, name, index))
            left[name] = left.get(name, 0) + max(self.conditions[name].tournaments - held, 0)
        return left

    def write_plan(self, rules: Rules) -> None:
        path = self.folder / STUDY_FILE
        stored = read_conditions(path) if path.exists() else {}
        for name, old in stored.items():
            if self.conditions[name].tournaments < old.tournaments:
                self._call_back(name, rules)
        if _tables(stored) != _tables(self.conditions):
            write_conditions(path, self.conditions)

    def _call_back(self, name: str, rules: Rules) -> None:
        """Finished runs may have set out for a goal that is now given up."""
        for index in self._finished[name]:
            if (run_path(self.folder, name, index) / CHECKPOINT_FILE).exists():
                with suppress(InputError):  # its result stands all the same
                    self.run(name, index, rules).open()

    def write_summary(self, unless_recent: bool = False) -> None:
        recent = time.monotonic() - self._written_at < _REWRITE_SECONDS
        if self._unwritten and not (recent and unless_recent):
            lines = (lines[index] for lines in self._lines.values() for index in sorted(lines))
            write_summary(self.folder / SUMMARY_FILE, lines)
            self._unwritten, self._written_at = False, time.monotonic()


def _tables(conditions: dict[str, Condition]) -> list[Table]:
    return [condition.table() for condition in conditions.values()]
