"""Reading runs and studies, finished or not, and while they run."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evolution.study.store.run_settings import (
    RUN_FILE,
    STUDY_FILE,
    SUMMARY_FILE,
    RunSettings,
    population_seed,
    run_path,
    strategy_name,
)
from evolution.study.store.settings_files import read_conditions, read_run_settings
from evolution.study.store.summary import (
    AGREEMENTS,
    COLUMNS,
    COUNTS,
    RATES,
    TIMES,
    Row,
    read_summary,
    same_cell,
)
from rc_gym.errors import InputError


@dataclass(frozen=True)
class Run:
    """The folder of a population that has at least begun."""

    condition: str
    index: int
    folder: Path
    finished: bool
    """If so, its folder has `champion.json`, and the summary has its row."""

    def settings(self) -> RunSettings:
        return read_run_settings(self.folder / RUN_FILE)

    def history(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The records so far: all columns, or those of `columns` that the run has."""
        return _read_whole_lines(self.folder / "history.csv", columns)

    def timings(self) -> pd.DataFrame:
        """`tournament` against the `cpu_seconds` spent up to it. Interpolate between rows."""
        return _read_whole_lines(self.folder / "timings.csv", None)


@dataclass(frozen=True)
class Study:
    """The populations of one or more folders, each once."""

    conditions: dict[str, RunSettings | None]
    """The settings of each condition, in the study's order. A bare summary has none."""
    planned: dict[str, int]
    """How many populations each condition is to have. For a bare summary, how many it lists."""
    summary: pd.DataFrame
    """A row for each finished population, by condition and index. An empty cell is NaN."""
    runs: list[Run]
    """The run folders that are there, in the same order. A row need not have one."""

    @property
    def finished(self) -> dict[str, int]:
        """How many populations of each condition are finished."""
        counts = Counter(self.summary["condition"])
        return {name: counts[name] for name in self.conditions}

    @property
    def complete(self) -> bool:
        return self.finished == self.planned


@dataclass
class _Sighting:
    """What one source holds of one population."""

    condition: str
    settings: RunSettings | None
    index: int
    seed: int
    row: Row | None
    folder: Path | None

    @property
    def progress(self) -> tuple[int, int]:
        recorded = (self.folder / "history.csv").stat().st_size if self.folder else 0
        return self.row["tournaments"] if self.row else 0, recorded


def read_study(*paths: str | Path) -> Study:
    """Read study folders, run folders and summary files as one study.

    A population that several of them hold counts once. Run folders of one strategy are one
    condition, numbered in the order given and after any study's populations. A condition whose
    settings differ is refused.
    """
    conditions: dict[str, RunSettings | None] = {}
    found: dict[tuple[str, int], _Sighting] = {}
    for path in sorted(map(Path, paths), key=_is_run):
        lone = _is_run(path)
        for new in [_in_run(path, found.values())] if lone else _in_study(path):
            name = new.condition
            known = conditions[name] = conditions.get(name) or new.settings
            old = found.setdefault((name, new.index), new)
            ignore = ["populations", "first_index", *["seed"] * lone]
            difference = None
            if new.settings and known and new.settings is not known:
                difference = new.settings.difference(known, ignore)
            if not difference and old.row and new.row and _clash(old.row, new.row):
                difference = f"population {new.index} has another result"
            if difference:
                raise InputError(
                    f"{path}: does not match what came before: in {name}, {difference}"
                )
            found[name, new.index] = max(old, new, key=lambda sighting: sighting.progress)

    order = {name: place for place, name in enumerate(conditions)}
    sightings = sorted(found.values(), key=lambda each: (order[each.condition], each.index))
    # A row from before the study was extended is not that of a finished population.
    goals = {name: settings.tournaments if settings else 0 for name, settings in conditions.items()}
    for each in sightings:
        goals[each.condition] = max(goals[each.condition], each.progress[0])
    rows, runs = [], []
    for each in sightings:
        finished = each.progress[0] == goals[each.condition]
        if finished:
            rows.append(each.row)
        if each.folder:
            runs.append(Run(each.condition, each.index, each.folder, finished))
    types = dict.fromkeys(COUNTS, "int64") | dict.fromkeys(TIMES + RATES + AGREEMENTS, "float64")
    summary = pd.DataFrame(rows, columns=COLUMNS).astype(types)
    return Study(conditions, dict(Counter(each.condition for each in sightings)), summary, runs)


def _clash(one: Row, other: Row) -> bool:
    columns = COLUMNS if one["tournaments"] == other["tournaments"] else ["seed"]
    return not all(same_cell(one[column], other[column]) for column in columns)


def _is_run(path: Path) -> bool:
    return (path / RUN_FILE).is_file() and not (path / STUDY_FILE).is_file()


def _in_run(folder: Path, earlier: Iterable[_Sighting]) -> _Sighting:
    settings = read_run_settings(folder / RUN_FILE)
    name = strategy_name(settings.strategy)
    indices = {each.seed: each.index for each in earlier if each.condition == name}
    index = indices.get(settings.seed, max(indices.values(), default=-1) + 1)
    rows = _rows_in(folder)
    row = rows[0] | {"condition": name, "index": index} if rows else None
    return _Sighting(name, settings, index, settings.seed, row, _if_begun(folder))


def _in_study(path: Path) -> Iterator[_Sighting]:
    if (path / STUDY_FILE).is_file():
        rows = {(row["condition"], row["index"]): row for row in _rows_in(path)}
        for name, condition in read_conditions(path / STUDY_FILE).items():
            for index in condition.indices:
                folder = _if_begun(run_path(path, name, index))
                seed = population_seed(condition.seed, name, index)
                yield _Sighting(name, condition, index, seed, rows.get((name, index)), folder)
        return
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    listed = list(read_summary(path)) if path.is_file() else _rows_in(path)
    if not listed:
        raise InputError(f"{path}: holds no study, run or summary of a finished population")
    for row in listed:
        yield _Sighting(row["condition"], None, row["index"], row["seed"], row, None)


def _rows_in(folder: Path) -> list[Row]:
    return list(read_summary(folder / SUMMARY_FILE))


def _if_begun(folder: Path) -> Path | None:
    return folder if (folder / "history.csv").is_file() else None


def _read_whole_lines(path: Path, columns: Sequence[str] | None) -> pd.DataFrame:
    """A table of numbers, without a last line that is still being written."""
    data = path.read_bytes()
    wanted = None if columns is None else columns.__contains__
    try:
        return pd.read_csv(io.BytesIO(data[: data.rfind(b"\n") + 1]), usecols=wanted, dtype=float)
    except ValueError:
        raise InputError(f"{path}: damaged, since it is not a table of numbers") from None
