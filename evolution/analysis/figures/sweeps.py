"""Outcomes against a setting that the conditions vary."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from evolution.analysis.figures.outcomes import draw_estimates, side_by_side
from evolution.analysis.groups import Group
from evolution.analysis.statistics import mean, rate
from evolution.analysis.style import key, legend, panels, show_percent
from evolution.config import Config
from evolution.study.store.summary import per_map

_SETTINGS = [*(name for name in Config.model_fields if name != "seed"), "tournaments"]
_OUTCOMES = {
    "highest_map": "Highest map achieved (mean)",
    "map_5": "Populations that achieved map 5",
    "success": "Plays won, over the five maps",
}


def find_sweeps(groups: Sequence[Group]) -> dict[str, list[list[Group]]]:
    """For each option, the series of two or more conditions that differ in it alone."""
    sweeps = {}
    for option in _SETTINGS:
        series: dict[tuple[Any, ...], list[Group]] = defaultdict(list)
        for group in groups:
            if settings := group.settings:
                others = (getattr(settings, name) for name in _SETTINGS if name != option)
                series[(*others, settings.from_digests)].append(group)
        varied = [
            sorted(members, key=lambda group: getattr(group.settings, option))
            for members in series.values()
            if len({getattr(group.settings, option) for group in members}) > 1
        ]
        if varied and option != "strategy":
            sweeps[option] = varied
    return sweeps


def sweep_table(option: str, series: Sequence[Sequence[Group]]) -> pd.DataFrame:
    """Three outcomes for each condition of an option's series."""
    return pd.DataFrame(
        {"condition": group.name, "series": number, "value": getattr(group.settings, option)}
        | {"populations": len(group.rows)}
        | mean(group.rows["highest_map"]).within(0, 5).columns("highest_map")
        | rate(*group.achieving(5)).columns("map_5")
        | mean(group.rows[per_map("population")].mean(axis=1)).within(0, 1).columns("success")
        for number, members in enumerate(series, 1)
        for group in members
    )


def sweep_figure(option: str, series: Sequence[Sequence[Group]]) -> Figure:
    """The outcomes against the option's values, which are set out evenly, in order."""
    table = sweep_table(option, series)
    values = sorted(set(table["value"]))
    names = [f"{value:g}" if type(value) is float else str(value).lower() for value in values]
    crowded = sum(len(name) + 2 for name in names) > 30
    figure, axes = panels(len(_OUTCOMES), height=2.5)
    for (outcome, title), panel in zip(_OUTCOMES.items(), axes, strict=True):
        for members, shift in zip(series, side_by_side(len(series)), strict=True):
            rows = table.set_index("condition").loc[[group.name for group in members]]
            places = rows["value"].map(values.index) + shift
            panel.plot(places, rows[outcome], color="#bbbbbb", linewidth=0.8, zorder=1)
            for group in members:
                one = [group.name]
                draw_estimates(panel, places[one], rows.loc[one], outcome, **group.look.point())
        panel.set_xticks(range(len(values)), names, rotation=90 * crowded)
        panel.set(xlabel=option, ylabel=title, xlim=(-0.5, len(values) - 0.5), ylim=(-0.15, 5.15))
        if outcome != "highest_map":
            show_percent(panel)
    legend(figure, {g.name: key(**g.look.point()) for members in series for g in members})
    return figure
