"""Outcomes against a setting that the conditions vary."""

import itertools
import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from evolution.analysis.figures.outcomes import draw_estimates, side_by_side
from evolution.analysis.groups import RULES, Group
from evolution.analysis.statistics import mean, rate
from evolution.analysis.style import (
    LOOKS,
    VALUE_DASHES,
    Look,
    key,
    label,
    legend,
    looks_of,
    panels,
    show_percent,
)
from evolution.study.store.rules import BUILT_IN
from evolution.study.store.summary import per_map
from rc_gym.options import brief

Series = Sequence[Group]
"""Conditions that differ in one setting alone."""

_NOT_SWEPT = ("strategy", "from_digests")
_UNORDERED = (*RULES, "layouts", "seasons")
"""Their values keep the study's order."""
_LONGEST_TICK = 14
_LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits
"""They stand for longer values. A report has fewer conditions than this."""


def find_sweeps(groups: Sequence[Group]) -> dict[str, list[list[Group]]]:
    """For each option, the series of two or more conditions that differ in it alone.

    A default that follows the option, as `mutation_rate` follows `hidden`, may do so or be held.
    A sweep goes only as far as the last map that all its conditions have.
    """
    known = [group for group in groups if group.settings]
    designs = [[group.design(following) for group in known] for following in (False, True)]
    sweeps = {}
    for option in designs[0][0] if known else ():
        values = [design[option] for design in designs[0]]
        alike = defaultdict(set)
        for way, each_design in enumerate(designs):
            for place, design in enumerate(each_design):
                alike[way, repr(design | {option: None})].add(place)
        varied = {frozenset(it) for it in alike.values() if len({repr(values[i]) for i in it}) > 1}
        series = sorted(sorted(it) for it in varied if not any(it < other for other in varied))
        if series and option not in _NOT_SWEPT:
            if option not in _UNORDERED:
                series = [sorted(places, key=values.__getitem__) for places in series]
            last = min(known[place].last_map for places in series for place in places)
            sweeps[option] = [[known[place].up_to(last) for place in places] for places in series]
    return sweeps


def _values(option: str, groups: Sequence[Group]) -> list[Any]:
    """Each condition's value, as a cell of a table. Rules that share a name add their digests."""
    values = [group.design()[option] for group in groups]
    if option not in RULES:
        return [brief(value) if isinstance(value, tuple) else value for value in values]
    names: dict[str, str] = {}
    for digest, group in zip(values, groups, strict=True):
        # A file may have any name, and a spreadsheet would run a cell that starts with these.
        name = getattr(group.settings, option).lstrip("=+-@ \t\r\n") or digest[:6] or BUILT_IN
        names.setdefault(digest, f"{name} {digest[:6]}" if name in names.values() else name)
    return [names[digest] for digest in values]


def series_names(option: str, series: Sequence[Series]) -> list[str]:
    """For each series, its strategy and the settings that tell it from the others."""
    firsts = [members[0] for members in series]
    designs = [group.design(following=True) for group in firsts]
    names = [[design["strategy"]] for design in designs]
    for other in designs[0]:
        if other not in (option, *_NOT_SWEPT) and len({repr(it[other]) for it in designs}) > 1:
            for name, value in zip(names, _values(other, firsts), strict=True):
                name.append(f"{other}={brief(value)}")
    joined = ["+".join(name) for name in names]
    return [
        name if joined.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(joined, 1)
    ]


def coloured_by_series(groups: Sequence[Group]) -> list[Group]:
    """The groups with a colour for each series of their widest sweep, and a marker for each value.

    The conditions of a lone series keep their colours, which tell their lines apart best.
    """
    sweeps = {option: series for option, series in find_sweeps(groups).items() if len(series) > 1}
    if not sweeps:
        return list(groups)
    option = max(sweeps, key=lambda it: (sum(map(len, sweeps[it])), -len(sweeps[it])))
    colours = [look.colour for look in looks_of(series_names(option, sweeps[option])).values()]
    looks = {
        group.name: Look(colour, look.marker, dashes)
        for members, colour in zip(sweeps[option], colours, strict=True)
        for group, look, dashes in zip(
            members, itertools.cycle(LOOKS), itertools.cycle(VALUE_DASHES)
        )
    }
    others = [group for group in groups if group.name not in looks]
    taken = {*colours, *(group.look.colour for group in others)}
    free = (look for look in LOOKS if look.colour not in taken)
    looks |= {it.name: next(free, it.look) for it in others if it.look.colour in colours}
    return [replace(group, look=looks.get(group.name, group.look)) for group in groups]


def sweep_table(option: str, series: Sequence[Series]) -> pd.DataFrame:
    """Three outcomes for each condition of an option's series."""
    numbered = [(number, group) for number, members in enumerate(series, 1) for group in members]
    values = _values(option, [group for _, group in numbered])
    return pd.DataFrame(
        {"condition": group.name, "series": number, "value": value, "populations": len(group.rows)}
        | mean(group.rows["highest_map"]).within(0, group.last_map).columns("highest_map")
        | rate(*group.achieving(group.last_map)).columns(f"map_{group.last_map}")
        | mean(group.rows[per_map("population")].mean(axis=1)).within(0, 1).columns("success")
        for (number, group), value in zip(numbered, values, strict=True)
    )


def sweep_figure(option: str, series: Sequence[Series]) -> Figure:
    """The outcomes against the option's values, which are set out evenly, with a line a series."""
    table, last = sweep_table(option, series), series[0][0].last_map
    values = list(dict.fromkeys(table["value"].tolist()))
    if option not in _UNORDERED:
        values.sort()
    outcomes = {
        "highest_map": "Highest map achieved (mean)",
        f"map_{last}": f"Populations that achieved map {last}",
        "success": "Plays won" + f", over maps 1 to {last}" * (last > 1),
    }
    ticks = [f"{value:g}" if type(value) is float else brief(value) for value in values]
    notes = []
    if max(map(len, ticks)) > _LONGEST_TICK:
        letters = list(_LETTERS[: len(ticks)])
        notes = [label(f"{it}: {tick}", 120) for it, tick in zip(letters, ticks, strict=True)]
        ticks = letters
    crowded = (max(map(len, ticks)) + 1) * len(ticks) > 32
    below = "\n".join([option, *notes])
    figure, axes = panels(len(outcomes), height=2.5 + 0.14 * below.count("\n"))
    looks = looks_of(series_names(option, series))
    for (outcome, title), panel in zip(outcomes.items(), axes, strict=True):
        each_series = zip(
            table.groupby("series"), looks.values(), side_by_side(len(series)), strict=True
        )
        for (_, rows), look, shift in each_series:
            places = rows["value"].map(values.index) + shift / 2
            draw_estimates(panel, places, rows, outcome, **look.point() | look.line())
        panel.set_xticks(range(len(values)), ticks, rotation=90 * crowded)
        panel.set(ylabel=title, xlim=(-0.5, len(values) - 0.5))
    axes[0].set(ylim=(-0.03 * last, 1.03 * last), yticks=range(last + 1))
    for panel in axes[1:]:
        show_percent(panel)
    figure.supxlabel(below)
    legend(figure, {name: key(**look.point() | look.line()) for name, look in looks.items()})
    return figure
