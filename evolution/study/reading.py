"""Reading runs and studies, finished or not, and while they run."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evolution.study.store.run_settings import (
    FREE_TO_CHANGE,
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
    MAP_NUMBERS,
    RATES,
    TIMES,
    Row,
    clash,
    read_summary,
    run_row,
    study_rows,
)
from rc_gym.errors import InputError
from rc_gym.storage.settings import difference

_OVERVIEW = "A study's populations, by the highest map achieved"
_ROWS_SHOWN = 20


@dataclass(frozen=True)
class Run:
    """The folder of a population that has at least begun."""

    condition: str
    index: int
    folder: Path
    finished: bool
    """If so, its folder has `champion.json`, and the summary has its row."""
    tournaments: int = 0
    """The length of the run that gave those. While it is being extended, its history is longer."""

    def settings(self) -> RunSettings:
        """Those of its `config.toml` or, if it has none, of its study."""
        return read_run_settings(self.folder / RUN_FILE)

    def history(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The records so far: all columns, or those of `columns` that the run has."""
        return _read_whole_lines(self.folder / "history.csv", columns)

    def timings(self) -> pd.DataFrame:
        """`tournament` against the `cpu_seconds` spent up to it. Interpolate between rows."""
        return _read_whole_lines(self.folder / "timings.csv", None)


@dataclass(frozen=True, repr=False)
class Study:
    """The populations of one or more folders, each once."""

    conditions: dict[str, RunSettings | None]
    """The settings of each condition, in the study's order. A bare summary has none.

    Until an extension has its first result, `tournaments` is that of the results that there are.
    """
    planned: dict[str, int]
    """How many populations each condition is to have. For a bare summary, how many it lists."""
    summary: pd.DataFrame
    """Each population's latest result, by condition and index. An empty cell is NaN."""
    runs: list[Run]
    """The run folders that are there, in the same order. A row need not have one."""
    complete: bool
    """Whether every population has come to its goal."""

    @property
    def finished(self) -> dict[str, int]:
        """How many populations of each condition are finished."""
        counts = Counter(self.summary["condition"])
        return {name: counts[name] for name in self.conditions}

    def overview(self) -> pd.DataFrame:
        """For each condition, its populations, and how many have each map as their highest."""
        names, highest = list(self.conditions), range(len(MAP_NUMBERS) + 1)
        counts = pd.crosstab(self.summary["condition"], self.summary["highest_map"])
        counts = counts.reindex(index=names, columns=highest, fill_value=0)
        counts.columns = pd.Index(["no map", *(f"map {number}" for number in MAP_NUMBERS)])
        sizes = pd.DataFrame({"finished": self.finished, "planned": self.planned})
        return sizes.loc[names].join(counts)

    def __repr__(self) -> str:
        return f"{_OVERVIEW}\n{self.overview().to_string(max_rows=_ROWS_SHOWN)}"

    def _repr_html_(self) -> str:
        return f"<p>{_OVERVIEW}</p>{self.overview().to_html(max_rows=_ROWS_SHOWN)}"


@dataclass
class _Sighting:
    """What one source holds of one population."""

    condition: str
    settings: RunSettings | None
    index: int
    seed: int
    row: Row | None
    folder: Path | None
    lengths: frozenset[int] = frozenset()
    """Its condition's goal in that source, and the lengths of the results there."""

    @property
    def progress(self) -> tuple[int, int]:
        histories = self.folder.glob("history.csv") if self.folder else ()
        recorded = sum(path.stat().st_size for path in histories)
        return self.row["tournaments"] if self.row else 0, recorded


def read_study(*paths: str | Path) -> Study:
    """Read study folders, run folders and summary files as one study.

    A population that several of them hold counts once. Run folders of one strategy are one
    condition, numbered in the order given and after any study's populations. A condition whose
    settings differ is refused.

    Args:
        *paths: Study folders, run folders and `summary.csv` files.
    """
    conditions: dict[str, RunSettings | None] = {}
    found: dict[tuple[str, int], _Sighting] = {}
    seen: dict[str, set[int]] = {}  # the lengths in each condition's first source
    for path in sorted(map(Path, paths), key=_is_run):
        lone = _is_run(path)
        for new in [_in_run(path, found.values())] if lone else _in_study(path):
            name = new.condition
            known = conditions[name] = conditions.get(name) or new.settings
            old = found.setdefault((name, new.index), new)
            ignore = [*FREE_TO_CHANGE, "first_index", *["seed"] * lone]
            unlike = None
            if new.settings is known:
                seen.setdefault(name, set()).update(new.lengths)
            if new.settings and known and new.settings is not known:
                unlike = difference(new.settings, known, ignore)
            if not unlike and new.settings and known and new.lengths.isdisjoint(seen[name]):
                unlike = f"tournaments is {new.settings.tournaments}, not {known.tournaments}"
            if not unlike and old.row and new.row and clash(old.row, new.row):
                unlike = f"population {new.index} has another result"
            if unlike:
                raise InputError(f"{path}: does not match what came before: in {name}, {unlike}")
            found[name, new.index] = max(old, new, key=lambda sighting: sighting.progress)

    order = {name: place for place, name in enumerate(conditions)}
    sightings = sorted(found.values(), key=lambda each: (order[each.condition], each.index))
    lengths = dict.fromkeys(conditions, 0)
    rows, runs, complete = [], [], True
    for each in sightings:
        length = each.row["tournaments"] if each.row else 0
        lengths[each.condition] = max(lengths[each.condition], length)
        highest = each.row["highest_map"] if each.row else 0
        complete &= each.settings.is_finished(length, highest) if each.settings else length > 0
        if each.row:
            rows.append(each.row)
        if each.folder:
            runs.append(Run(each.condition, each.index, each.folder, bool(each.row), length))
    for name, settings in conditions.items():
        if settings and lengths[name] and not settings.stop_at_map:
            conditions[name] = settings.replace(tournaments=lengths[name])
    types = dict.fromkeys(COUNTS, "int64") | dict.fromkeys(TIMES + RATES + AGREEMENTS, "float64")
    summary = pd.DataFrame(rows, columns=COLUMNS).astype(types)
    planned = dict(Counter(each.condition for each in sightings))
    return Study(conditions, planned, summary, runs, complete)


def _is_run(path: Path) -> bool:
    return (path / RUN_FILE).is_file() and not (path / STUDY_FILE).is_file()


def _in_run(folder: Path, earlier: Iterable[_Sighting]) -> _Sighting:
    settings = read_run_settings(folder / RUN_FILE)
    name = strategy_name(settings.strategy)
    indices = {each.seed: each.index for each in earlier if each.condition == name}
    index = indices.get(settings.seed, max(indices.values(), default=-1) + 1)
    if row := run_row(folder, settings):
        row |= {"condition": name, "index": index}
    lengths = _lengths(settings, [row] if row else [])
    return _Sighting(name, settings, index, settings.seed, row, _if_begun(folder), lengths)


def _in_study(path: Path) -> Iterator[_Sighting]:
    if (path / STUDY_FILE).is_file():
        conditions = read_conditions(path / STUDY_FILE)
        rows = study_rows(path, conditions)
        for name, condition in conditions.items():
            lengths = _lengths(condition, (row for key, row in rows.items() if key[0] == name))
            for index in condition.indices:
                folder = _if_begun(run_path(path, name, index))
                seed = population_seed(condition.seed, name, index)
                yield _Sighting(
                    name, condition, index, seed, rows.get((name, index)), folder, lengths
                )
        return
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    listed = list(read_summary(path if path.is_file() else path / SUMMARY_FILE))
    if not listed:
        raise InputError(f"{path}: holds no study, run or summary of a finished population")
    for row in listed:
        yield _Sighting(row["condition"], None, row["index"], row["seed"], row, None)


def _lengths(settings: RunSettings, rows: Iterable[Row]) -> frozenset[int]:
    return frozenset([settings.tournaments, *(row["tournaments"] for row in rows)])


def _if_begun(folder: Path) -> Path | None:
    begun = any((folder / name).is_file() for name in ("history.csv", "champion.json"))
    return folder if begun else None


def _read_whole_lines(path: Path, columns: Sequence[str] | None) -> pd.DataFrame:
    """A table of numbers, without a last line that is still being written."""
    data = path.read_bytes()
    wanted = None if columns is None else columns.__contains__
    try:
        return pd.read_csv(io.BytesIO(data[: data.rfind(b"\n") + 1]), usecols=wanted, dtype=float)
    except ValueError:
        raise InputError(f"{path}: damaged, since it is not a table of numbers") from None
