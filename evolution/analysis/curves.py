"""A single run's fitness. `rcplus evolve` imports this, so it does without SciPy."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from evolution.analysis.groups import Group, gather
from evolution.analysis.style import (
    INK,
    LOOKS,
    Style,
    key,
    label,
    legend,
    panels,
    show_counts,
    styled,
)
from evolution.config import Config
from evolution.study.reading import read_study
from rc_gym.errors import InputError
from rc_gym.options import brief
from rc_gym.storage.files import replacing

MEAN_DASHES = (0, (3, 1.2))
_MOST_SEASONS = 60
"""More than this in one plot would be a blur."""


class PicturePath(type(Path())):  # type: ignore[misc]  # Python 3.11 cannot subclass Path itself
    """The path of a PNG file, which a notebook shows as the picture."""

    def _repr_png_(self) -> bytes | None:
        return self.read_bytes() if self.suffix == ".png" and self.is_file() else None


def plot_run(run_folder: str | Path) -> Path:
    """Write a run's `fitness.png`, and return its path. A notebook shows that as the picture.

    Args:
        run_folder: The folder of a run, finished or not, such as `evolve` returns.
    """
    study = read_study(run_folder)
    if sum(study.planned.values()) > 1:
        raise InputError(f"{run_folder}: holds several populations; a report plots those")
    (group,), problems = gather(study)
    if problems:
        raise InputError(problems[0])
    path: Path = PicturePath(run_folder, "fitness.png")
    with styled(), replacing(path) as file:
        run_figure(group).savefig(file, format="png", dpi=160)
    return path


def run_figure(group: Group) -> Figure:
    """The best and mean fitness of a condition's only population, and what it achieved when."""
    figure, (panel,) = panels(1, height=2.8)
    show_fitness(panel, [group])
    panel.set(title=label(group.name, 80), xlabel="Tournaments", ylabel="Fitness (maps completed)")
    entries: dict[str, Artist] = {}
    for index, history in group.histories.items():
        points = history.whole.points
        lone = "o" if len(points) == 1 else ""
        (entries["best animat"],) = panel.plot(
            points["best_fitness"], color=group.look.colour, marker=lone
        )
        (entries["population's mean"],) = panel.plot(
            points["mean_fitness"], color="#777777", linestyle=MEAN_DASHES, marker=lone
        )
        for number, time in group.achievements(index).items():
            star: Style = {"marker": "*", "markersize": 9, "linestyle": "none"}
            panel.plot(time, number, color=INK, clip_on=False, **star)
            entries["map achieved"] = key(**star)
        entries |= _shade_seasons(panel, group.config, int(history.whole.last))
    panel.set_xlim(left=0)
    if entries:
        legend(figure, entries)
    else:
        panel.text(0.5, 0.5, "No record yet", ha="center", transform=panel.transAxes)
    return figure


def _shade_seasons(panel: Axes, config: Config, end: int) -> dict[str, Patch]:
    """Tint the background by season, and return the legend's entries for that."""
    starts = range(0, end, config.season_length)
    if not config.seasons or len(starts) > _MOST_SEASONS:
        return {}
    names = [f"season: {brief(changes)}" for changes in config.seasons]
    tints = dict(zip(dict.fromkeys(names), itertools.cycle(LOOKS[3:])))
    entries = {}
    for start in starts:
        name = names[config.season_at(start)]
        span = start, min(start + config.season_length, end)
        entries[name] = panel.axvspan(*span, facecolor=tints[name].colour, alpha=0.15)
    return dict(entries)


def show_fitness(panel: Axes, groups: Sequence[Group]) -> None:
    """Give a panel axes for fitness against tournaments."""
    most = max(task.map_count for group in groups for task in group.config.season_tasks)
    panel.set_ylim(-0.03 * most, 1.03 * most)
    panel.set_yticks(np.arange(most + 1))
    show_counts(panel.xaxis)
