"""A study's own two files: what is planned, and what is finished."""

import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from evolution.study.run.run_folder import tournaments_saved
from evolution.study.store.run_settings import (
    STUDY_FILE,
    SUMMARY_FILE,
    Condition,
    Table,
    population_seed,
    run_path,
)
from evolution.study.store.settings_files import read_conditions, write_conditions
from evolution.study.store.summary import Row, read_summary, same_cell, summary_line, write_summary
from rc_gym.errors import InputError

_REWRITE_SECONDS = 0.3


class Ledger:
    """The summary alone says what is finished, so a study needs no run folder to go on."""

    def __init__(self, folder: Path, conditions: dict[str, Condition]) -> None:
        self.folder, self.conditions = folder, conditions
        self.planned = sum(condition.populations for condition in conditions.values())
        # A line from before the study was extended stays until its successor comes.
        self._lines: dict[str, dict[int, bytes]] = {name: {} for name in conditions}
        self._finished: dict[str, set[int]] = {name: set() for name in conditions}
        for row in read_summary(folder / SUMMARY_FILE):
            self.enter(self._checked(row))
        self._unwritten, self._written_at = False, 0.0

    def _checked(self, row: Row) -> Row:
        name, index = row["condition"], row["index"]
        condition = self.conditions.get(name)
        if (
            condition
            and index in condition.indices
            and same_cell(row["seed"], seed := population_seed(condition.seed, name, index))
            and row["tournaments"] <= condition.tournaments
        ):
            return row | {"seed": seed}
        raise InputError(
            f"{self.folder / SUMMARY_FILE}: its row for {name}, index {index}, "
            f"is not of the study in {STUDY_FILE}"
        )

    def enter(self, row: Row) -> None:
        name, index = row["condition"], row["index"]
        if index not in self._finished[name]:
            self._lines[name][index] = summary_line(row)
            self._unwritten = True
        if row["tournaments"] == self.conditions[name].tournaments:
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

    def write_plan(self) -> None:
        path = self.folder / STUDY_FILE
        if not path.exists() or _tables(read_conditions(path)) != _tables(self.conditions):
            write_conditions(path, self.conditions)

    def write_summary(self, unless_recent: bool = False) -> None:
        recent = time.monotonic() - self._written_at < _REWRITE_SECONDS
        if self._unwritten and not (recent and unless_recent):
            lines = (lines[index] for lines in self._lines.values() for index in sorted(lines))
            write_summary(self.folder / SUMMARY_FILE, lines)
            self._unwritten, self._written_at = False, time.monotonic()


def _tables(conditions: dict[str, Condition]) -> list[Table]:
    return [condition.table() for condition in conditions.values()]
