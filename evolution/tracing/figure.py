"""One figure of how a behaviour arose, spread and was kept."""

import textwrap
from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from evolution.analysis.style import INK, LOOKS, PAGE_INCHES, key, percent, show_percent
from evolution.config import Config
from evolution.kernels.state import STAGES
from evolution.tracing.judging import HAS
from evolution.tracing.origins import Origin

_LESSON, _GENES, _GREY = LOOKS[0].colour, LOOKS[1].colour, "#aaaaaa"
_MOST_DRAWN = 100
_CASES = (
    "inborn, if the\nparent has it",
    "learned, if the\nteacher has it",
    "learned, if the\nteacher lacks it",
)
_LABELS = (
    {"winner": "parent 1", "mate": "parent 2"}
    | {"winner's genes": "genes of parent 1", "mate's genes": "genes of parent 2"}
    | {stage: f"after {stage}" for stage in STAGES}
)


def draw(
    config: Config,
    map_number: int,
    origin: Origin,
    births: pd.DataFrame,
    counts: pd.DataFrame,
    passing: pd.DataFrame,
) -> Figure:
    figure = Figure(figsize=(PAGE_INCHES, 6.2), layout="constrained")
    heading = f"Under {config.strategy}, winning map {map_number} arose in animat {origin.id}."
    lines = [*textwrap.wrap(heading, 105), *textwrap.wrap(origin.cause, 105)]
    figure.suptitle("\n".join(lines), x=0.01, ha="left", fontsize=8.5)
    grid = figure.add_gridspec(2, 1, height_ratios=[1.2, 1])
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    taught, inherited = top.subplots(1, 2, sharex=True, sharey=True)
    _draw_spread(taught, inherited, origin, births)
    stages, shares, chances = bottom.subplots(1, 3, width_ratios=[0.7, 1.5, 0.7])
    _draw_stages(stages, origin, map_number)
    _draw_shares(shares, counts / config.population_size, origin)
    _draw_passing(chances, passing)
    return figure


def _draw_spread(taught: Axes, inherited: Axes, origin: Origin, births: pd.DataFrame) -> None:
    """The origin's heirs in both panels, joined by the way in which each got the behaviour."""
    sources: dict[int, int] = {}
    linked = births["got_it_from"].dropna()
    for animat, source in zip(linked.index, linked, strict=True):
        if (source == origin.id or source in sources) and len(sources) < _MOST_DRAWN:
            sources[animat] = source
    rows = _rows(origin.id, sources)
    born = {origin.id: origin.tournament} | births["origin_time"].to_dict()
    drawn = births.loc[list(sources)]
    for panel, way, colour, title in (
        (taught, "lesson", _LESSON, "a  From teacher to pupil"),
        (inherited, "genes", _GENES, "b  From parent to child"),
    ):
        this_way = drawn["got_it_by"] == way
        elbows = [
            [(born[above], rows[above]), (born[above], rows[heir]), (born[heir], rows[heir])]
            for heir, above in sources.items()
            if this_way[heir]
        ]
        panel.add_collection(LineCollection(elbows, colors=colour, linewidths=0.6))
        edges = np.where(this_way, colour, _GREY)
        faces = np.where(drawn["has_it"].to_numpy(bool), edges, "white")
        x, y = drawn["origin_time"], [rows[heir] for heir in sources]
        panel.scatter(x, y, s=7, c=faces, edgecolors=edges.tolist(), linewidths=0.6, zorder=3)
        panel.plot(origin.tournament, rows[origin.id], "*", color=INK, markersize=9, zorder=4)
        panel.set(title=f"{title}: {len(elbows)} of {len(sources)}", yticks=[])
        panel.set_xlabel("Tournament of birth")
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.spines["left"].set_visible(False)
    if not sources:
        taught.set_xlim(max(origin.tournament - 10, -1), origin.tournament + 100)
    taught.set_ylabel(
        f"Its first {len(sources)} heirs, by descent" if sources else "It has no heir"
    )
    dot = {"marker": "o", "markersize": 3}
    entries = {
        f"animat {origin.id}": key(marker="*", markersize=8, linestyle="none"),
        "got it by a lesson": key(color=_LESSON, **dot),
        "got it by genes": key(color=_GENES, **dot),
        "got it the other way": key(color=_GREY, linestyle="none", **dot),
    }
    if not drawn["has_it"].all():
        entries["only carries it"] = key(mfc="white", linestyle="none", mew=0.6, **dot)
    spacing = {"handlelength": 1.5, "handletextpad": 0.5, "columnspacing": 1.5}
    taught.figure.legend(entries.values(), entries, loc="outside lower center", ncols=5, **spacing)


def _rows(root: int, sources: dict[int, int]) -> dict[int, float]:
    """A height for each animat of a tree: its own if it has no heir, else amid its heirs'."""
    heirs = defaultdict(list)
    for animat, source in sources.items():
        heirs[source].append(animat)
    rows: dict[int, float] = {}
    waiting = [root]
    while waiting:
        if below := heirs[animat := waiting.pop()]:
            waiting += below[::-1]
        else:
            rows[animat] = -len(rows)
    for animat in reversed([root, *sources]):
        if below := heirs[animat]:
            rows[animat] = (rows[below[0]] + rows[below[-1]]) / 2
    return rows


def _draw_stages(panel: Axes, origin: Origin, map_number: int) -> None:
    success = origin.stages()
    names = [_LABELS.get(name, name) for name in success]
    colours = [_GREY if origin.kin and name not in STAGES else INK for name in success]
    _bars(panel, names, list(success.values()), colours)
    panel.axvline(HAS, color=_GREY, linewidth=0.6, linestyle=":", zorder=0)
    panel.set(title=f"c  Animat {origin.id}", xlabel=f"Plays of map {map_number} won")


def _draw_shares(panel: Axes, shares: pd.DataFrame, origin: Origin) -> None:
    end = int(shares.index[-1])
    panel.plot(shares["animats"], color=INK, label="animats", linewidth=1.6)
    panel.plot(shares["genotypes"], color=_GENES, label="their genes alone", linewidth=0.7)
    # On an even scale, an early rise would hide in the axis.
    if origin.tournament < end / 10:
        panel.set_xscale("log")
        earliest = min([origin.tournament, *shares.index[shares["animats"] > 0]])
        panel.set_xlim(max(earliest / 4, min(10, end / 100), 1), end)
    else:
        panel.set_xlim(0, end)
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    panel.xaxis.set_major_formatter(EngFormatter(sep=""))
    panel.plot(origin.tournament, 0, "*", color=INK, markersize=9, zorder=4)
    show_percent(panel)
    panel.set(title="d  Share that has it", xlabel="Tournament", ylim=(-0.05, 1.2))
    panel.set_yticks(np.linspace(0, 1, 5))
    panel.legend(loc="upper left", ncols=2, borderaxespad=0, handlelength=1, columnspacing=1)


def _draw_passing(panel: Axes, passing: pd.DataFrame) -> None:
    cases = passing.assign(words=_CASES, colour=[_GENES, _LESSON, _GREY]).dropna()
    names = [
        f"{words}\n(n = {count:,})" for words, count in cases[["words", "children"]].to_numpy()
    ]
    _bars(panel, names, cases["share"].tolist(), cases["colour"].tolist())
    panel.set(title="e  Passing it on", xlabel="Children that get it")


def _bars(panel: Axes, names: list[str], shares: list[float], colours: list[str]) -> None:
    bars = panel.barh(names, shares, min(0.6, 0.12 * len(names)), color=colours)
    panel.bar_label(bars, [f"{share:.0%}" for share in shares], padding=2)
    panel.set(xlim=(0, 1.25), xticks=[0, 0.5, 1])
    panel.spines["bottom"].set_bounds(0, 1)
    panel.xaxis.set_major_formatter(percent)
    panel.tick_params(axis="y", length=0)
    panel.grid(visible=False)
    panel.set_ylim(max(len(names), 1) - 0.5, -0.5)
