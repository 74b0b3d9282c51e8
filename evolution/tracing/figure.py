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
_MOST_DRAWN = 120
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
    heading = f"The behaviour: to win map {map_number}. Strategy: {config.strategy}."
    lines = [*textwrap.wrap(heading, 105), *textwrap.wrap(origin.cause, 105)]
    figure.suptitle("\n".join(lines), x=0.01, ha="left", fontsize=8.5)
    grid = figure.add_gridspec(2, 1, height_ratios=[1.2, 1])
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    taught, inherited = top.subplots(1, 2, sharex=True, sharey=True)
    _draw_spread(taught, inherited, origin, births)
    stages, shares, chances = bottom.subplots(1, 3, width_ratios=[0.8, 1.35, 0.8])
    _draw_stages(stages, origin, map_number)
    _draw_shares(shares, counts / config.population_size, origin)
    _draw_passing(chances, passing)
    return figure


def _draw_spread(taught: Axes, inherited: Axes, origin: Origin, births: pd.DataFrame) -> None:
    """The same animats in both panels, joined by the way in which each got the behaviour."""
    holders = births[(births["has_it"] | births["genes_have_it"]) & (births.index >= origin.id)]
    holders = holders.head(_MOST_DRAWN)
    linked = holders[holders["got_it_from"].isin(holders.index)]
    sources = dict(zip(linked.index, linked["got_it_from"], strict=True))
    places = holders[["origin_time"]].assign(row=pd.Series(_rows(list(holders.index), sources)))
    shown = places[holders["has_it"].to_numpy(bool)]
    for panel, way, colour, title in (
        (taught, "lesson", _LESSON, "a  From teacher to pupil"),
        (inherited, "genes", _GENES, "b  From parent to child"),
    ):
        heirs = list(linked.index[linked["got_it_by"] == way])
        starts = places.loc[[sources[heir] for heir in heirs]].to_numpy()
        ends = places.loc[heirs].to_numpy()
        elbows = np.stack([starts, np.column_stack([starts[:, 0], ends[:, 1]]), ends], axis=1)
        panel.add_collection(LineCollection(list(elbows), colors=colour, linewidths=0.6))
        for animats, edge in (places.drop(heirs), _GREY), (places.loc[heirs], colour):
            faces = np.where(animats.index.isin(shown.index), edge, "white")
            x, y = animats.to_numpy().T
            panel.scatter(x, y, s=7, c=faces, edgecolors=edge, linewidths=0.6, zorder=3)
        if origin.id in places.index:
            panel.plot(*places.loc[origin.id], "*", color=INK, markersize=9, zorder=4)
        panel.set(title=f"{title}: {len(heirs)} of {len(holders)}", yticks=[])
        panel.set_xlabel("Tournament of birth")
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.spines["left"].set_visible(False)
    taught.set_ylabel(f"The first {len(holders)} with it, by descent")
    dot = {"marker": "o", "markersize": 3}
    entries = {
        f"animat {origin.id}, the source": key(marker="*", markersize=8, linestyle="none"),
        "got it by a lesson": key(color=_LESSON, **dot),
        "got it by genes": key(color=_GENES, **dot),
        "got it another way": key(color=_GREY, linestyle="none", **dot),
    }
    if len(shown) < len(places):
        entries["has it only in its genes"] = key(mfc="white", linestyle="none", mew=0.6, **dot)
    taught.figure.legend(entries.values(), entries, loc="outside lower center", ncols=5)


def _rows(animats: list[int], sources: dict[int, int]) -> dict[int, float]:
    """A height for each animat of a forest: its own if it has no heir, else amid its heirs'."""
    heirs = defaultdict(list)
    for animat in animats:
        heirs[sources.get(animat)].append(animat)
    rows: dict[int, float] = {}
    waiting = heirs[None][::-1]
    while waiting:
        if below := heirs[animat := waiting.pop()]:
            waiting += below[::-1]
        else:
            rows[animat] = -len(rows)
    for animat in reversed(animats):
        if below := heirs[animat]:
            rows[animat] = (rows[below[0]] + rows[below[-1]]) / 2
    return rows


def _draw_stages(panel: Axes, origin: Origin, map_number: int) -> None:
    success = dict(origin.success)
    if "teacher" not in success and success.get("lesson") == success.get("transcription"):
        success.pop("lesson", None)
    names = [_LABELS.get(name, name) for name in success]
    colours = [_GREY if origin.kin and name not in STAGES else INK for name in success]
    _bars(panel, names, list(success.values()), colours)
    panel.axvline(HAS, color=_GREY, linewidth=0.6, linestyle=":", zorder=0)
    panel.set(title=f"c  Animat {origin.id}", xlabel=f"Plays of map {map_number} won")


def _draw_shares(panel: Axes, shares: pd.DataFrame, origin: Origin) -> None:
    end = int(shares.index[-1])
    panel.plot(shares["animats"], color=INK, label="animats", linewidth=0.9)
    panel.plot(shares["genotypes"], color=_GENES, label="their bare genes", linewidth=0.9)
    # On an even scale, an early rise would hide in the axis.
    if origin.tournament < end / 10:
        panel.set_xscale("log")
        panel.set_xlim(max(origin.tournament / 4, min(10, end / 100), 1), end)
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
    names = [
        f"{case}\n(n = {children:,})"
        for case, children in zip(_CASES, passing["children"], strict=True)
    ]
    _bars(panel, names, passing["share"].tolist(), [_GENES, _LESSON, _GREY])
    panel.set(title="e  Passing it on", xlabel="Children that get it")


def _bars(panel: Axes, names: list[str], shares: list[float], colours: list[str]) -> None:
    bars = panel.barh(names, np.nan_to_num(shares), 0.6, color=colours)
    labels = ["\N{EN DASH}" if np.isnan(share) else f"{share:.0%}" for share in shares]
    panel.bar_label(bars, labels, padding=2)
    panel.set(xlim=(0, 1.25), xticks=[0, 0.5, 1])
    panel.spines["bottom"].set_bounds(0, 1)
    panel.xaxis.set_major_formatter(percent)
    panel.tick_params(axis="y", length=0)
    panel.grid(visible=False)
    panel.invert_yaxis()
