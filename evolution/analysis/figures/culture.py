"""Genes or culture: final populations played as phenotypes and as bare genotypes."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from evolution.analysis.figures.outcomes import draw_estimates, mark_later_maps
from evolution.analysis.groups import Group, furthest_map
from evolution.analysis.statistics import mean
from evolution.analysis.style import (
    INK,
    Style,
    condition_panels,
    entitle,
    key,
    label,
    legend,
    panels,
    percent,
    show_maps,
    show_percent,
)
from evolution.analysis.tables import each_map

_BRIDGE_MAPS = (2, 3, 4)


def achievers(groups: Sequence[Group], map_number: int = 5) -> list[Group]:
    """The groups with only their populations that achieved a map, if they have any."""
    kept = [replace(g, rows=g.rows[g.rows["highest_map"] >= map_number]) for g in groups]
    return [group for group in kept if len(group.rows)]


def success_table(groups: Sequence[Group]) -> pd.DataFrame:
    """The share of unseen layouts won, as a mean over populations.

    The players are the `champion`, all `phenotypes` and all bare `genotypes`. The `difference`
    is phenotypes minus genotypes, taken within each population.
    """
    rows = []
    for group, number in each_map(groups):
        stems = {
            "champion": "champion",
            "phenotypes": "population",
            "genotypes": "genotype",
            "phenotypes_by_raft": "population_raft",
            "genotypes_by_raft": "genotype_raft",
        }
        won = {name: group.rows[f"{stem}_{number}"] for name, stem in stems.items()}
        row = {"condition": group.name, "map": number, "populations": len(group.rows)}
        for name, shares in won.items():
            row |= mean(shares).within(0, 1).columns(name)
        difference = mean(won["phenotypes"] - won["genotypes"]).within(-1, 1)
        rows.append(row | difference.columns("difference"))
    return pd.DataFrame(rows)


def agreement_table(groups: Sequence[Group]) -> pd.DataFrame:
    """How well pupils agree with their teachers, for the conditions that have lessons."""
    return pd.DataFrame(
        {"condition": group.name, "populations": before.count()}
        | mean(before).within(0, 1).columns("before")
        | mean(after).within(0, 1).columns("after")
        | mean(after - before).within(-1, 1).columns("gain")
        for group in groups
        for before, after in [(group.rows["agreement_before"], group.rows["agreement_after"])]
        if before.count()
    )


def success_figure(groups: Sequence[Group], table: pd.DataFrame) -> Figure:
    """A `success_table` as pairs of bars, split into wins by raft and on foot."""
    figure, axes = condition_panels([group.name for group in groups], columns=4, height=1.8)
    for group, panel in zip(groups, axes, strict=True):
        rows = table[table["condition"] == group.name]
        colour = group.look.colour
        for players, shift, strength in ("phenotypes", -0.2, 0.75), ("genotypes", 0.2, 0.15):
            places = rows["map"] + shift
            bar: Style = {"width": 0.38, "linewidth": 0.5}
            panel.bar(places, rows[players], color=to_rgba(colour, strength), ec=colour, **bar)
            by_raft = rows[f"{players}_by_raft"]
            hatching = "white" if colour == "#000000" and players == "phenotypes" else INK
            panel.bar(places, by_raft, 0.38, fill=False, hatch="//////", ec=hatching, linewidth=0)
            draw_estimates(panel, places, rows, players, color=INK, linestyle="none")
        entitle(panel, group.name, len(group.rows))
        mark_later_maps(panel, group, furthest_map(groups))
    show_percent(axes[0])
    show_maps(axes[0], furthest_map(groups))
    figure.supxlabel("Map")
    figure.supylabel("Unseen layouts won")
    entries = {
        "phenotypes (left)": Patch(facecolor="#777777", edgecolor=INK, linewidth=0.5),
        "bare genotypes (right)": Patch(facecolor="#e8e8e8", edgecolor=INK, linewidth=0.5),
        "the part won by raft": Patch(fill=False, hatch="//////", edgecolor=INK, linewidth=0),
    }
    legend(figure, entries)
    return figure


def skill_figure(groups: Sequence[Group]) -> Figure:
    """Each population's bridges and rafts, as phenotypes against as bare genotypes."""

    def by_bridge(rows: pd.DataFrame, stem: str) -> pd.Series:
        wins = [rows[f"{stem}_{n}"] - rows[f"{stem}_raft_{n}"] for n in _BRIDGE_MAPS]
        return pd.concat(wins, axis=1).mean(axis=1)

    last = furthest_map(groups)
    bridged = "map 2" if last == 2 else f"maps 2 to {min(last, _BRIDGE_MAPS[-1])}"
    titles = [f"Won by bridge, {bridged}"] + ["Won by raft, map 5"] * (last == 5)
    figure, axes = panels(len(titles), height=3.2)
    for group in groups:
        rows = group.rows
        dots: Style = group.look.point() | {"alpha": 0.7, "markeredgewidth": 0}
        axes[0].plot(by_bridge(rows, "genotype"), by_bridge(rows, "population"), **dots)
        if group.last_map == 5:
            axes[1].plot(rows["genotype_raft_5"], rows["population_raft_5"], **dots)
    for panel, title in zip(axes, titles, strict=True):
        panel.plot([0, 1], [0, 1], color="#bbbbbb", linewidth=0.8, zorder=1)
        panel.set(title=title, xlabel="As bare genotypes", ylabel="As phenotypes")
        show_percent(panel)
        panel.set_xlim(panel.get_ylim())
        panel.xaxis.set_major_formatter(percent)
    legend(figure, {group.name: key(**group.look.point()) for group in groups})
    return figure


def agreement_figure(groups: Sequence[Group], table: pd.DataFrame) -> Figure:
    """An `agreement_table`, with a row for each condition."""
    looks = {group.name: group.look for group in groups}
    figure, (panel,) = panels(1, height=0.35 + 0.27 * len(table))
    for place, row in enumerate(table.to_dict("records")):
        point = looks[row["condition"]].point()
        for when, shift, fill in ("before", -0.15, "white"), ("after", 0.15, point["color"]):
            ends = row[f"{when}_low"], row[f"{when}_high"]
            panel.plot(ends, [place + shift] * 2, color=point["color"], linewidth=0.8)
            panel.plot(row[when], place + shift, markerfacecolor=fill, **point)
    panel.set_yticks(range(len(table)), [label(name, 48) for name in table["condition"]])
    panel.set(ylim=(len(table) - 0.4, -0.6), xlabel="Outputs on which pupil and teacher agree")
    panel.xaxis.set_major_formatter(percent)
    dot = {"marker": "o", "linestyle": "none"}
    legend(figure, {"before the lesson": key(mfc="white", **dot), "after it": key(**dot)})
    return figure
