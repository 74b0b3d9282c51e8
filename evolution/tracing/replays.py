"""A population's history, played again and held to what is left of the first time."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from evolution.config import ENGINE_VERSION, Config
from evolution.population import Population
from evolution.study.reading import Run
from evolution.study.run.scoring import score
from evolution.study.store.fingerprint import fingerprinted
from evolution.study.store.rules import KINDS, Rules
from evolution.study.store.run_settings import FREE_TO_CHANGE, RunSettings
from evolution.study.store.saved import CHECKPOINT_FILE, State, read_founders, read_saved
from evolution.study.store.summary import MAP_NUMBERS, Row, same_cell
from evolution.tracing.descent import Descent
from evolution.tracing.findings import Findings, Trace
from evolution.tracing.judging import Judge
from evolution.tracing.pedigree import counts_of, pedigree
from rc_gym.errors import InputError
from rc_gym.storage.files import blaming
from rc_gym.storage.settings import difference

Advance = Callable[[int], object]
"""Hears how many tournaments have been replayed."""

_RECORDED = ["tournament", "steps", "best_fitness"]
_MOST_RECORDS = 2000
_WINDOW_GENERATIONS, _LONGEST_USUAL_WINDOW = 30, 30_000


@dataclass(frozen=True)
class Replay:
    """How to play a history again, and the evidence that it must agree with."""

    config: Config
    rules: dict[str, Any]
    """The user's, as keywords of `Population`."""
    tournaments: int
    achieved: dict[int, int]
    founders: State = field(default_factory=dict)
    states: dict[int, State] = field(default_factory=dict)
    """By tournament, the population's bytes."""
    records: dict[int, tuple[float, ...]] = field(default_factory=dict)
    row: Row | None = None
    """Its row of the summary, which stands in for missing bytes at the end."""

    @classmethod
    def of_population(cls, population: Population) -> Self:
        rules, held = {kind: getattr(population, kind) for kind in KINDS}, population.tournaments
        states = {held: population.state()}
        return cls(population.config, rules, held, population.achieved, states=states)

    @classmethod
    def of_folder(
        cls, folder: Path, settings: RunSettings, row: Row | None, offered: Rules
    ) -> Self:
        """Up to its latest result or, if it has none yet, to its checkpoint."""
        with blaming(folder):
            rules = offered.of_run(settings)
            check_model(folder, settings)
        states, held = {}, row["tournaments"] if row else 0
        for path in (folder / CHECKPOINT_FILE, *sorted(folder.glob("achieved-map-?.npz"))):
            if path.is_file():
                stored, state = read_saved(path)
                if unlike := difference(stored, settings, FREE_TO_CHANGE):
                    raise InputError(f"{path}: made under other settings than its run's: {unlike}")
                with blaming(path):
                    saved = Population.from_state(settings.config, state, **rules)
                if path.name == CHECKPOINT_FILE:
                    held = held or saved.tournaments
                if saved.tournaments <= held:
                    states[saved.tournaments] = saved.state()
        if not held:
            raise InputError(f"{folder}: has no result and no checkpoint yet, so nothing to trace")
        if row:
            achieved = {n: time for n in MAP_NUMBERS if (time := row[f"achieved_{n}"])}
        else:
            achieved = Population.from_state(settings.config, states[held], **rules).achieved
        founders, records = read_founders(settings), _read_records(folder, held)
        return cls(settings.config, rules, held, achieved, founders, states, records, row)

    def follow(
        self, map_number: int | None, advance: Advance = lambda _: None
    ) -> tuple[Findings, Descent]:
        judge = self.judge(map_number)
        weights = self.founders.get("genotypes"), self.founders.get("phenotypes")
        population = Population(self.config, *weights, **self.rules)
        achieved = self.achieved.get(judge.map_number)
        marks = [*self.states, achieved or 0]

        def watch(record: np.void | None) -> None:
            self._check(population, record)
            advance(population.tournaments)

        watch(None)
        descent = Descent(population, self.tournaments, judge, watch, marks)
        if self.row and self.tournaments not in self.states:
            for column, value in score(population).row.items():
                if not same_cell(None if pd.isna(value) else value, self.row[column]):
                    raise _differs(f"its {column} is {value}, not {self.row[column]}")
        return Findings.of(descent, achieved), descent

    def judge(self, map_number: int | None) -> Judge:
        if map_number is None and not self.achieved:
            raise InputError("it has achieved no map, so name the one to trace with --map")
        return Judge(self.config, max(self.achieved) if map_number is None else map_number)

    def trace(self, map_number: int | None, window: int | None, advance: Advance) -> Trace:
        """The findings, and every birth around the behaviour's, for which that part runs again."""
        found, descent = self.follow(map_number, advance)
        size = self.config.population_size
        window = window or min(_WINDOW_GENERATIONS * size, _LONGEST_USUAL_WINDOW)
        population = Population.from_state(self.config, descent.before(found.main), **self.rules)
        wanted = (
            found.main.tournament - 1 - window // 15 if found.main else self.tournaments - window
        )
        begin = max(wanted, population.tournaments)
        end = min(begin + window, self.tournaments)
        births = pedigree(population, begin, end, descent.judge)
        counts = found.counts.combine_first(counts_of(births)).astype(int)
        fields: dict[str, Any] = vars(found) | {"counts": counts}
        return Trace(**fields, births=births, checked=self._evidence())

    def _evidence(self) -> str:
        if self.tournaments in self.states:
            return "the population's own bytes"
        parts = [
            "its row of the summary",
            *[f"{len(self.records):,} records"] * bool(self.records),
            *(f"its bytes at tournament {time:,}" for time in sorted(self.states)[-1:]),
        ]
        return " and ".join(parts)

    def _check(self, population: Population, record: np.void | None) -> None:
        now = population.tournaments
        if record is not None and now in self.records:
            for name, stored in zip(_RECORDED, self.records[now], strict=True):
                if not same_cell(int(record[name]), stored):
                    found = f"{name} is {record[name]}, not {stored:.0f}"
                    raise _differs(f"at tournament {now:,}, {found} as in history.csv")
        if now in self.states:
            for name, array in population.state().items():
                if array.tobytes() != self.states[now][name].tobytes():
                    raise _differs(f"at tournament {now:,} it differs in its {name}")


def _differs(how: str) -> InputError:
    return InputError(
        f"the replay is not the run: {how}; the model's code, the settings or the founders are not "
        "those that made it"
    )


def check_model(folder: Path, settings: RunSettings) -> None:
    """Refuse at once what a whole replay would be refused for."""
    with suppress(InputError):
        if settings.engine == ENGINE_VERSION and fingerprinted(folder, settings):
            return
    raise InputError(
        "it was made by another model, and so cannot be replayed; undo the edit to the code or to "
        "the stored settings"
    )


def _read_records(folder: Path, held: int) -> dict[int, tuple[float, ...]]:
    if not (folder / "history.csv").is_file():
        return {}
    history = Run("", 0, folder, finished=True).history(_RECORDED).reindex(columns=_RECORDED)
    known: pd.DataFrame = history[history["tournament"] <= held].dropna()
    thinned = known[:: len(known) // _MOST_RECORDS + 1]
    return {int(row[0]): tuple(row) for row in thinned.to_numpy().tolist()}
