"""A study's populations, gathered by condition for the figures and tables."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evolution.analysis.history import Curves, History, read_history
from evolution.analysis.style import Look, looks_of
from evolution.config import Config
from evolution.study.reading import Run, Study
from evolution.study.store.run_settings import RunSettings
from evolution.study.store.summary import MAP_NUMBERS
from rc_gym.errors import InputError


@dataclass(frozen=True)
class Group:
    """The populations of one condition."""

    name: str
    look: Look
    settings: RunSettings | None
    """A bare summary has none."""
    rows: pd.DataFrame
    """The summary's rows: one for each finished population."""
    histories: dict[int, History] = field(default_factory=dict)
    """By index, for the populations that have records, finished or not."""

    @property
    def config(self) -> Config:
        """The settings of a condition that has a history, and so must have them."""
        assert self.settings
        return self.settings

    @property
    def strategy(self) -> str:
        return self.settings.strategy if self.settings else self.name

    def achieving(self, map_number: int) -> tuple[int, int]:
        """How many finished populations achieved a map, and of how many."""
        return int((self.rows["highest_map"] >= map_number).sum()), len(self.rows)

    def arrivals(self, map_number: int) -> tuple[pd.Series, pd.Series]:
        """When each finished population achieved a map (NaN if never), and when it ended."""
        return self.rows[f"achieved_{map_number}"], self.rows["tournaments"]

    def achievements(self, index: int) -> dict[int, float]:
        """When one population achieved each map. Nothing is known of an unfinished one."""
        row = self.rows[self.rows["index"] == index]
        return {
            number: time for number in MAP_NUMBERS for time in row[f"achieved_{number}"].dropna()
        }

    def curves(self, column: str, start: bool = False) -> dict[int, Curves]:
        """By index, the curves of the whole run, or of its start, that have a column."""
        spans = {i: each.start if start else each.whole for i, each in self.histories.items()}
        return {index: span for index, span in spans.items() if column in span.points}

    def aligned(self, column: str, start: bool = False) -> pd.DataFrame:
        """A column of each history (by index), all at the same tournaments (the rows)."""
        curves = self.curves(column, start)
        if not curves:
            return pd.DataFrame()
        longest = max(curves.values(), key=lambda each: (each.last, len(each.points)))
        finest = max(curves.values(), key=lambda each: (len(each.points), -each.last))
        times = (finest if start else longest).points.index.to_numpy()
        values = np.column_stack([each.at(times, column) for each in curves.values()])
        return pd.DataFrame(values, times, list(curves))


def gather(study: Study) -> tuple[list[Group], list[str]]:
    """A group for each condition, and a line about each history that could not be read."""
    looks = looks_of(list(study.conditions))
    groups = {
        name: Group(name, looks[name], settings, study.summary[study.summary["condition"] == name])
        for name, settings in study.conditions.items()
    }
    problems = []
    for run in study.runs:
        group = groups[run.condition]
        try:
            history = read_history(run.folder / "history.csv", group.config)
        except (InputError, OSError) as error:
            problems.append(describe(run, error))
            continue
        if history:
            group.histories[run.index] = history
    return list(groups.values()), problems


def describe(run: Run, error: Exception) -> str:
    """What is wrong with a population, without the path of its folder: pages get passed on."""
    reason = str(error).replace(str(run.folder), run.folder.name)
    return f"{run.condition}, population {run.index}: {reason}"
