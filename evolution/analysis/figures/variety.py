"""Figures and tables of variety, after Langdon."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from evolution.analysis.groups import Group
from evolution.analysis.statistics import mean
from evolution.analysis.style import (
    INK,
    Style,
    condition_panels,
    entitle,
    key,
    legend,
    panels,
    percent,
    show_counts,
)
from evolution.study.store.summary import MAP_NUMBERS

SINGLE_RUNS = 10
"""The most populations that a figure shows one by one."""
_SMOOTH_POINTS = 40


@dataclass(frozen=True)
class Measure:
    """A column of the history, and how its panel is labelled."""

    column: str
    title: str
    unit: str
    start: bool = False
    """Whether to show only the first generations."""


_COUNT, _CHANGE = "Number unique", "Change per generation"
_LEVELS = {
    "genotype_variety": "Genotypes",
    "phenotype_variety": "Phenotypes",
    "behaviour_variety": "Behaviours",
    "fitness_variety": "Scores",
}
HEADLINES = [
    Measure("behaviour_distance", "Behavioural distance", "Share of outputs that differ"),
    Measure("effective_teachers", "Effective teachers", "Teachers per record"),
]
_EACH_LEVEL = [Measure(column, title, _COUNT) for column, title in _LEVELS.items()]
COUNTS = [
    *_EACH_LEVEL,
    Measure("coding_genotype_variety", "Genotypes, no introns", _COUNT),
    Measure("coding_phenotype_variety", "Phenotypes, no introns", _COUNT),
]
DISTANCES = [
    Measure("genotype_distance", "Genotypes", "Mean squared distance"),
    Measure("phenotype_distance", "Phenotypes", "Mean squared distance"),
    Measure("fitness_entropy", "Scores", "Entropy (bits)"),
]
CHANGES = [
    Measure(f"{column}_change", title + ", start" * start, _CHANGE, start)
    for start in (False, True)
    for column, title in _LEVELS.items()
]
START = [Measure(column, title, _COUNT, start=True) for column, title in _LEVELS.items()]
DUPLICATES = [
    Measure("clone_share", "Clones born", "Share of births"),
    Measure("duplicates", "Duplicates alive", "Animats"),
    Measure("crossover_share", "Made by crossover", "Share of duplicates alive"),
]
FIGURES = {
    "headlines": HEADLINES,
    "counts": COUNTS,
    "distances": DISTANCES,
    "change": CHANGES,
    "start": START,
    "duplicates": DUPLICATES,
}
SINGLES = {"behaviour": HEADLINES[0], "genotypes": COUNTS[0]}


def variety_figure(groups: Sequence[Group], measures: Sequence[Measure]) -> Figure:
    """A panel for each measure, with each condition's mean. One condition shows single runs too."""
    figure, axes = panels(len(measures), {3: 3, 8: 4}.get(len(measures), 2), height=1.9)
    one_size = len({group.config.population_size for group in groups}) == 1
    lines = {group.name: group.look.line() for group in groups}
    if len(groups) == 1:
        lines[groups[0].name] |= {"linestyle": "-", "linewidth": 0.9}
    entries = {name: key(**line) for name, line in lines.items()}
    for measure, panel in zip(measures, axes, strict=True):
        as_ratio = measure.unit == _COUNT and not one_size
        for group in groups:
            size, copy_rate = group.config.population_size, group.config.copy_rate
            values = group.aligned(measure.column, measure.start) / (size if as_ratio else 1)
            if len(groups) == 1:
                _draw_single_runs(panel, group, values)
            average = values.mean(axis=1)
            if len(groups) > 1 and not measure.start and "distance" not in measure.column:
                average = _smoothed(average)
            panel.plot(average, marker="o" if average.count() == 1 else "", **lines[group.name])
            if measure == START[0] and copy_rate and len(values):
                births = np.linspace(0, values.index[-1], 100)
                expected = np.exp(-copy_rate * births / size) * (1 if as_ratio else size)
                theory: Style = {"linestyle": ":", "linewidth": 1.0, "marker": "x", "markevery": 20}
                panel.plot(births, expected, color=group.look.colour, **theory)
                entries["exp(-r G)"] = key(**theory | {"markevery": None})
        _label(panel, measure, size if one_size else None)
    if len(groups) == 1 and len(groups[0].histories) > 1:
        entries["single populations"] = key(color=groups[0].look.colour, linewidth=0.5, alpha=0.5)
    if any(panel.collections for panel in axes):
        entries["map achieved"] = key(marker="o", markersize=8, mfc="white", mew=0.5, ls="none")
    figure.supxlabel("Individuals created (one per tournament)")
    legend(figure, entries)
    return figure


def singles_figure(groups: Sequence[Group], measure: Measure) -> Figure:
    """One measure in single populations, with a panel for each condition."""
    figure, axes = condition_panels([group.name for group in groups], columns=4, height=1.7)
    for group, panel in zip(groups, axes, strict=True):
        values = group.aligned(measure.column)
        if measure.unit == _COUNT:
            values /= group.config.population_size
        _draw_single_runs(panel, group, values)
        average = values.mean(axis=1)
        panel.plot(average, color=group.look.colour, lw=0.9, marker="o" * (len(average) == 1))
        entitle(panel, group.name, len(values.columns))
    axes[0].set_xlim(left=0)
    axes[0].yaxis.set_major_formatter(percent)
    show_counts(axes[0].xaxis)
    figure.supxlabel("Tournaments")
    figure.supylabel(f"Unique {measure.title.lower()}" if measure.unit == _COUNT else measure.title)
    return figure


def _smoothed(line: pd.Series) -> pd.Series:
    """A line in fewer points, so that its noise does not hide the lines of other conditions."""
    blocks = np.arange(len(line)) * _SMOOTH_POINTS // max(len(line), 1)
    return line.groupby(blocks).mean().set_axis(line.index.to_series().groupby(blocks).mean())


def _label(panel: Axes, measure: Measure, size: int | None) -> None:
    panel.set(title=measure.title, ylabel=measure.unit, xlim=(0, None))
    show_counts(panel.xaxis)
    highest = panel.dataLim.ymax
    if not math.isfinite(highest):
        panel.set(xticks=[], yticks=[])
        panel.text(0.5, 0.5, "Does not arise", ha="center", transform=panel.transAxes)
        return
    if measure.unit not in (_COUNT, _CHANGE):
        panel.set_ylim(-0.03 * (highest or 1), 1.06 * (highest or 1))
    elif measure.unit == _COUNT and size and panel.dataLim.height < 2:
        panel.set_ylim(highest - 2.1, highest + 0.1)
    if measure.unit.startswith("Share"):
        panel.yaxis.set_major_formatter(percent)
    if measure.unit == _COUNT and size:
        ratio = panel.secondary_yaxis("right", (lambda y: y / size, lambda y: y * size))  # type: ignore[operator]
        ratio.set_ylabel("Koza's ratio")
    elif measure.unit == _COUNT:
        panel.set_ylabel("Koza's ratio")


def _draw_single_runs(panel: Axes, group: Group, values: pd.DataFrame) -> None:
    """Draw some populations, with a numbered mark wherever one achieved a map."""
    indices = values.columns.to_numpy().tolist()
    shown = sorted(indices, key=lambda index: not group.histories[index].collapses)[:SINGLE_RUNS]
    if len(shown) > 1:
        panel.plot(values[shown], color=group.look.colour, linewidth=0.4, alpha=0.35)
    achievements = {index: group.achievements(index) for index in shown}
    for number in MAP_NUMBERS:
        marks = [
            (times[number], np.interp(times[number], values.index, values[index]))
            for index, times in achievements.items()
            # A point stands at the middle of its records, so the last covers a little more.
            if times.get(number, math.inf) <= values.index[-1] + values.index[0]
        ]
        if marks := [mark for mark in marks if math.isfinite(mark[1])]:
            x, y = np.transpose(marks)
            # Of maps achieved together, the highest covers the others.
            on_top: Style = {"zorder": 3 + number, "clip_on": False, "in_layout": False}
            panel.scatter(x, y, 52, "white", edgecolors=INK, linewidths=0.4, **on_top)
            panel.scatter(x, y, 19, INK, marker=_digit(number), linewidths=0.2, **on_top)


@functools.cache
def _digit(number: int) -> Path:
    outline = TextPath((0, 0), str(number), size=1)
    x, y = (outline.vertices.min(axis=0) + outline.vertices.max(axis=0)) / 2
    return outline.transformed(Affine2D().translate(-x, -y))


def late_means(group: Group, column: str) -> pd.Series:
    """For each finished population with a history, a measure's mean over its second half."""
    finished = set(group.rows["index"])
    return pd.Series(
        {
            index: curves.points[column][curves.points.index > curves.last / 2].mean()
            for index, curves in group.curves(column).items()
            if index in finished
        },
        dtype=float,
    )


def variety_table(groups: Sequence[Group]) -> pd.DataFrame:
    """Each measure over the second half of a run, as a mean over populations."""
    rows = []
    for group in groups:
        columns = [measure.column for measure in HEADLINES + COUNTS + DISTANCES + DUPLICATES]
        samples = {column: late_means(group, column) for column in columns}
        row = {"condition": group.name, "populations": len(samples[COUNTS[0].column])}
        for column, sample in samples.items():
            is_share = column.endswith(("_share", "behaviour_distance"))
            is_count = column.endswith("_variety")
            most = 1 if is_share else group.config.population_size if is_count else math.inf
            row |= mean(sample).within(0, most).columns(column)
        if row["populations"]:
            rows.append(row)
    return pd.DataFrame(rows)


def collapse_table(groups: Sequence[Group]) -> pd.DataFrame:
    """The populations whose variety collapsed, with a row for each level at which it did."""
    return pd.DataFrame(
        [
            (group.name, index, level.removesuffix("_variety"), *collapse)
            for group in groups
            for index, history in group.histories.items()
            for level, collapse in history.collapses.items()
        ],
        columns=["condition", "index", "level", "first_tournament", "lowest", "last"],
    )
