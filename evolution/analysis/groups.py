"""A study's populations, gathered by condition for the figures and tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from evolution.analysis.history import Curves, History, read_history
from evolution.analysis.style import Look, looks_of
from evolution.config import CONTROLS, Config
from evolution.study.reading import Run, Study
from evolution.study.store.run_settings import RunSettings
from evolution.study.store.summary import MAP_NUMBERS, RATES, TIMES
from rc_gym.errors import InputError
from rc_gym.kernels.world.placing import MAPS
from rc_gym.task import Task

RULES = ("teacher_rule", "lesson_rule")
_TASK = {*Task.model_fields, "seasons"} - {"put_down"}
"""The settings that the published text fixes. It leaves `put_down` open."""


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
    last_map: int = MAPS
    """Nothing is known of later maps: the populations stopped here, or their course ends here."""

    @property
    def config(self) -> Config:
        """The settings of a condition that has a history, and so must have them."""
        assert self.settings
        return self.settings

    @property
    def strategy(self) -> str:
        """The control that its settings amount to, if any, or else its strategy."""
        return _acting_strategy(self.settings) if self.settings else self.name

    @property
    def is_control(self) -> bool:
        return self.strategy in CONTROLS

    @property
    def has_published_task(self) -> bool:
        return not (self.settings and _TASK & self.settings.changes().keys())

    @property
    def maps(self) -> range:
        return range(1, self.last_map + 1)

    @property
    def stopped(self) -> pd.Series:
        """For each finished population, whether it ended because it had achieved its map."""
        stop = _stop(self.settings, self.rows)
        return self.rows["highest_map"] >= stop if stop else pd.Series(False, self.rows.index)

    @property
    def lengths(self) -> set[int]:
        """The tournaments of its finished populations, but for those that stopped at their map."""
        return set(self.rows["tournaments"][~self.stopped])

    def design(self, following: bool = False) -> dict[str, Any]:
        """The settings that decide its results, but for the seed. A rule is its digest.

        With `following`, a default that follows from other settings is None, whatever its value.
        """
        if not (settings := self.settings):
            return {}
        names = [name for name in Config.model_fields if name != "seed"]
        names += ["tournaments", "stop_at_map", "from_digests"]
        design = {name: getattr(settings, name) for name in names}
        design |= {rule: getattr(settings, f"{rule}_digest") for rule in RULES}
        if following:
            design |= dict.fromkeys(settings.dependent_defaults().keys() - settings.changes())
        return design

    def up_to(self, last_map: int) -> Self:
        """The group with no results for the maps after one, which is then the highest possible."""
        last_map = min(last_map, self.last_map)
        later = [name for name in TIMES + RATES if int(name.rpartition("_")[2]) > last_map]
        rows = self.rows.assign(**dict.fromkeys(later, np.nan))
        rows["highest_map"] = rows["highest_map"].clip(upper=last_map)
        return replace(self, rows=rows, last_map=last_map)

    def achieving(self, map_number: int) -> tuple[int, int]:
        """How many finished populations achieved a map, and of how many that could have."""
        times, _ = self.arrivals(map_number)
        return int((self.rows["highest_map"] >= map_number).sum()), len(times)

    def arrivals(self, map_number: int) -> tuple[pd.Series, pd.Series]:
        """When each population that could have achieved a map did (NaN if never), and its end."""
        rows = self.rows if map_number <= self.last_map else self.rows[:0]
        return rows[f"achieved_{map_number}"], rows["tournaments"]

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
    """A group for each condition, and a line about each history that could not be read.

    Args:
        study: What `read_study` returns.
    """
    looks, groups = _looks(study), {}
    for name, settings in study.conditions.items():
        rows = study.summary[study.summary["condition"] == name]
        groups[name] = Group(name, looks[name], settings, rows).up_to(_last_map(settings, rows))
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


def _acting_strategy(settings: RunSettings) -> str:
    if not (settings.teaching_chance and (settings.learning_rate or settings.lesson_rule_digest)):
        return "noise-only" if settings.errors_per_child else "none"
    if settings.errors_per_child or settings.strategy == "sham":
        return settings.strategy
    return "imitation-only"


def _looks(study: Study) -> dict[str, Look]:
    """A control has its usual look under any name, if it is the only one of its kind."""
    acting = {name: _acting_strategy(it) if it else name for name, it in study.conditions.items()}
    uses = Counter(acting.values())
    aliases = [
        kind if kind in CONTROLS and uses[kind] == 1 and kind not in acting else name
        for name, kind in acting.items()
    ]
    return dict(zip(acting, looks_of(aliases).values(), strict=True))


def _last_map(settings: RunSettings | None, rows: pd.DataFrame) -> int:
    last = _stop(settings, rows) or MAPS
    if not settings:
        return last
    return min(last, settings.map_count, max(task.map_count for task in settings.season_tasks))


def _stop(settings: RunSettings | None, rows: pd.DataFrame) -> int:
    """A condition's `stop_at_map`.

    A bare summary shows it by runs of different lengths that all end equally long after that map.
    """
    if settings:
        return settings.stop_at_map
    ends = rows["tournaments"]
    if stop := min(rows["highest_map"][ends < ends.max()], default=0):
        delays = (ends - rows[f"achieved_{stop}"]).dropna()
        return int(stop) if len(set(delays)) == 1 else 0
    return 0


def furthest_map(groups: Sequence[Group]) -> int:
    """The last map that any of the conditions has."""
    return max(group.last_map for group in groups)


def describe(run: Run, error: Exception) -> str:
    """What is wrong with a population, without the path of its folder: pages get passed on."""
    reason = str(error).replace(str(run.folder), run.folder.name)
    return f"{run.condition}, population {run.index}: {reason}"
