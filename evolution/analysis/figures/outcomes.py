"""Figures of what each condition achieved, and when."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, NullFormatter
from numpy.typing import ArrayLike
from scipy import stats

from evolution.analysis.curves import MEAN_DASHES, run_figure, show_fitness
from evolution.analysis.groups import Group, furthest_map
from evolution.analysis.style import (
    INK,
    condition_panels,
    entitle,
    key,
    legend,
    panels,
    show_counts,
    show_maps,
    show_percent,
)
from evolution.study.store.summary import MAP_NUMBERS

MOST_BANDS = 3
"""More bands than this in one panel hide each other."""


def achievement_figure(groups: Sequence[Group], table: pd.DataFrame) -> Figure:
    """An `achievement_table`, with a panel for each condition."""
    figure, axes = condition_panels([group.name for group in groups], columns=5, height=1.7)
    hollow = {"marker": "o", "markerfacecolor": "white", "linestyle": "none"}
    for group, panel in zip(groups, axes, strict=True):
        rows = table[table["condition"] == group.name]
        apart = 0.17 * rows["published"].notna().any()
        draw_estimates(panel, rows["map"] - apart, rows, "share", **group.look.point())
        draw_estimates(panel, rows["map"] + apart, rows, "published", color="#777777", **hollow)
        entitle(panel, group.name, len(group.rows))
        mark_later_maps(panel, group, furthest_map(groups))
    show_percent(axes[0])
    show_maps(axes[0], furthest_map(groups))
    figure.supxlabel("Map")
    figure.supylabel("Populations that achieved it")
    if table["published"].notna().any():
        ours = key(marker="o", linestyle="none")
        legend(figure, {"this study": ours, "published": key(color="#777777", **hollow)})
    return figure


def timing_figure(groups: Sequence[Group], table: pd.DataFrame) -> Figure:
    """A `timing_table`: the earliest and the mean time to each map."""
    figure, (earliest, average) = panels(2, height=2.6)
    end = max(group.rows["tournaments"].max() for group in groups)
    soonest = np.fmin(table["earliest"].min(), end / 10)
    earliest.set(ylim=(max(soonest, 1) / 1.5, end * 1.2), yscale="log")
    earliest.set_ylabel("Tournaments (log scale)")
    earliest.yaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
    show_counts(average.yaxis)
    for group, shift in zip(groups, side_by_side(len(groups)), strict=True):
        rows = table[table["condition"] == group.name]
        earliest.plot(rows["map"] + shift, rows["earliest"], **group.look.point())
        draw_estimates(average, rows["map"] + shift, rows, "mean", **group.look.point())
    average.set(ylabel="Tournaments", ylim=(0, end if table["mean"].isna().all() else None))
    for panel, title in (earliest, "Earliest"), (average, "Mean of those that got there"):
        panel.set(title=title, xlabel="Map achieved")
        show_maps(panel, furthest_map(groups))
        for border in range(1, furthest_map(groups)):
            panel.axvline(border + 0.5, color="#e6e6e6", linewidth=0.5)
    legend(figure, {group.name: key(**group.look.point()) for group in groups})
    return figure


def kaplan_meier_figure(groups: Sequence[Group], table: pd.DataFrame) -> Figure:
    """A `kaplan_meier_table`, with a panel for each map."""
    figure, axes = panels(furthest_map(groups), shared=True)
    for number, panel in enumerate(axes, 1):
        for group in (group for group in groups if number in group.maps):
            rows = table[(table["condition"] == group.name) & (table["map"] == number)]
            times = [0, *rows["tournament"], group.rows["tournaments"].max()]
            share, low, high = (
                [0, *rows[column], rows[column].iloc[-1]]
                for column in ("share", "share_low", "share_high")
            )
            panel.step(times, share, where="post", **group.look.line())
            if len(groups) <= MOST_BANDS:
                panel.fill_between(
                    times, low, high, step="post", facecolor=group.look.colour, alpha=0.15
                )
        panel.set_title(f"Map {number}")
    show_percent(axes[0])
    show_counts(axes[0].xaxis)
    figure.supxlabel("Tournaments")
    figure.supylabel("Populations that have achieved the map")
    legend(figure, {group.name: key(**group.look.line()) for group in groups})
    return figure


def fitness_figure(groups: Sequence[Group]) -> Figure:
    """Best and mean fitness, averaged over populations, with a panel for each condition."""
    if len(groups) == len(groups[0].histories) == 1:
        return run_figure(groups[0])
    figure, axes = condition_panels([group.name for group in groups], columns=4, height=1.8)
    for group, panel in zip(groups, axes, strict=True):
        colour = group.look.colour
        for column, dashes in ("best_fitness", "-"), ("mean_fitness", MEAN_DASHES):
            values = group.aligned(column)
            centre = values.mean(axis=1)
            margin = values.sem(axis=1) * stats.t.ppf(0.975, values.count(axis=1) - 1)
            low, high = (
                (centre - margin).clip(lower=0),
                (centre + margin).clip(upper=MAP_NUMBERS[-1]),
            )
            panel.fill_between(values.index, low, high, facecolor=colour, alpha=0.18)
            panel.plot(centre, color=colour, linestyle=dashes, marker="o" * (len(centre) == 1))
        entitle(panel, group.name, len(group.histories))
    show_fitness(axes[0], groups)
    figure.supxlabel("Tournaments")
    figure.supylabel("Fitness (maps completed)")
    band = Patch(facecolor=INK, alpha=0.18)
    lines = {"best animat": key(), "population's mean": key(linestyle=MEAN_DASHES)}
    legend(figure, {**lines, "95% interval": band})
    return figure


def mark_later_maps(panel: Axes, group: Group, furthest: int) -> None:
    """Grey out the maps that a condition lacks, so that they do not look failed."""
    if group.last_map < furthest:
        panel.axvspan(group.last_map + 0.5, furthest + 0.5, color="#f0f0f0", linewidth=0)
        middle = (group.last_map + 1 + furthest) / 2
        panel.text(middle, 0.5, "not run", color="#666666", ha="center", va="center", rotation=90)


def side_by_side(count: int) -> np.ndarray:
    """Shifts that set `count` points beside each other around a whole number."""
    return (np.arange(count) - (count - 1) / 2) * min(0.16, 0.84 / count)


def draw_estimates(
    panel: Axes, places: ArrayLike, rows: pd.DataFrame, column: str, **style: Any
) -> None:
    """Draw a table's estimates as points, with their intervals as lines."""
    low, high = rows[f"{column}_low"], rows[f"{column}_high"]
    panel.vlines(places, low, high, color=style["color"], linewidth=0.8)
    panel.plot(places, rows[column], clip_on=False, in_layout=False, **style)
