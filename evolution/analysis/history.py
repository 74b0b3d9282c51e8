"""A population's records, thinned as they are read, so that any length takes little memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from evolution.config import Config
from rc_gym.errors import InputError

POINTS = 250
LEVELS = ("genotype_variety", "phenotype_variety", "behaviour_variety")
COLLAPSED_RATIO = 0.1
START_GENERATIONS = 20
START_RECORDS = 10
_CHUNK_RECORDS = 20_000


@dataclass(frozen=True)
class Curves:
    """Columns of `history.csv` over a span of tournaments, in at most `POINTS` points."""

    points: pd.DataFrame
    """Each row is the mean of a block of records, at the mean of their tournaments."""
    first: float
    last: float

    def at(self, tournaments: np.ndarray, column: str) -> np.ndarray:
        """A column at other tournaments. It is NaN outside the span."""
        values = np.interp(tournaments, self.points.index, self.points[column])
        return np.where((self.first <= tournaments) & (tournaments <= self.last), values, np.nan)


@dataclass(frozen=True)
class History:
    """What the figures need of one `history.csv`."""

    whole: Curves
    start: Curves
    """The first generations, in more detail."""
    collapses: dict[str, tuple[int, int, int]]
    """For each of `LEVELS` that collapsed: the first such tournament, the lowest and last count."""


def read_history(path: Path, config: Config) -> History | None:
    """Read a history that may be thinned or still growing. None if it has no record yet."""
    with path.open("rb") as file:
        # A last line without its end is still being written.
        records = sum(data.count(b"\n") for data in iter(lambda: file.read(1 << 20), b"")) - 1
    if records < 1:
        return None
    block = math.ceil(records / POINTS)
    limit = max(1, COLLAPSED_RATIO * config.population_size)
    sums: list[pd.DataFrame] = []
    counts, lows = [], []
    for chunk in _chunks(path, records):
        if not sums:
            early = (chunk["tournament"] <= START_GENERATIONS * config.population_size).sum()
            start = chunk.iloc[: max(early, START_RECORDS)]
        blocks = chunk.groupby(chunk.index // block)
        sums.append(blocks.sum())
        counts.append(blocks.count())
        for level in chunk.columns.intersection(list(LEVELS)):
            low = chunk[level] <= limit
            if low.any():
                lows.append((level, chunk["tournament"][low].min(), chunk[level].min()))
    means = pd.concat(sums).groupby(level=0).sum() / pd.concat(counts).groupby(level=0).sum()
    first, last = start["tournament"].iloc[0], chunk.iloc[-1]
    collapses: dict[str, tuple[int, int, int]] = {}
    for level, time, lowest in lows:
        time, lowest_before, _ = collapses.get(level, (time, lowest, 0))
        collapses[level] = int(time), int(min(lowest, lowest_before)), int(last[level])
    start_means = start.groupby(start.index // math.ceil(len(start) / POINTS)).mean()
    return History(
        Curves(_with_derived(means, config), first, last["tournament"]),
        Curves(_with_derived(start_means, config), first, start["tournament"].iloc[-1]),
        collapses,
    )


def _chunks(path: Path, records: int) -> Iterator[pd.DataFrame]:
    latest = 0.0
    try:
        with pd.read_csv(path, dtype=float, nrows=records, chunksize=_CHUNK_RECORDS) as chunks:
            for chunk in chunks:
                # As one array, since pandas is slow to sum columns that lie apart.
                numbers = pd.DataFrame(chunk.to_numpy(), chunk.index, chunk.columns)
                times = numbers["tournament"].to_numpy()
                never_empty = ["best_fitness", "mean_fitness", *numbers.filter(LEVELS)]
                finite = np.isfinite(numbers[never_empty].to_numpy()).all()
                # Pandas takes a cell too many in each line for an index.
                fits = isinstance(chunk.index, pd.RangeIndex)
                if not (finite and fits and (np.diff(times, prepend=latest) > 0).all()):
                    raise ValueError
                latest = times[-1]
                yield numbers
        if not latest:
            raise ValueError
    except (ValueError, KeyError, IndexError):
        raise InputError(f"{path}: damaged, since it is not a table of records in order") from None


def _with_derived(means: pd.DataFrame, config: Config) -> pd.DataFrame:
    """The points by tournament, with the measures of variety that follow from the recorded ones."""
    points = means.set_index("tournament")
    if LEVELS[0] not in points:
        return points
    column = dict(zip(points.columns, points.to_numpy().T, strict=True))
    unknown = np.full(len(points), np.nan)
    derived = {}
    generations = np.diff(points.index, prepend=np.nan) / config.population_size
    for level in (*LEVELS, "fitness_variety"):
        derived[f"{level}_change"] = (
            np.diff(column.get(level, unknown), prepend=np.nan) / generations
        )
    copied, crossed = (
        column.get(f"{cause}_duplicates", unknown) for cause in ("copy", "crossover")
    )
    derived["duplicates"] = copied + crossed
    with np.errstate(invalid="ignore"):  # NaN where there is no duplicate
        derived["crossover_share"] = crossed / derived["duplicates"]
    clones = column.get("copy_clones", unknown) + column.get("crossover_clones", unknown)
    derived["clone_share"] = clones / config.record_interval
    return pd.DataFrame(column | derived, points.index)
