"""The two figures of a comparison."""

import io
import itertools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter, PercentFormatter

from evolution.analysis.style import (
    INK,
    LOOKS,
    PAGE_INCHES,
    Look,
    key,
    label,
    legend,
    panels,
    styled,
)
from rc_gym.baselines.curves import MAP_COLUMNS
from rc_gym.storage.signed_files import SIGNATURE

_WAYS = {"bridge": "#8c8c8c", "raft": "#b5651d"}
_COSTS = {"steps": "Env steps", "cpu_seconds": "CPU seconds"}


def save_figure(draw: Callable[..., Figure], *data: Any) -> bytes:
    """What `draw` makes of the data, as a PNG."""
    picture = io.BytesIO()
    with styled():
        draw(*data).savefig(picture, format="png", dpi=160, metadata={"Software": SIGNATURE})
    return picture.getvalue()


def results_figure(summary: pd.DataFrame, runs: pd.DataFrame, crossings: str) -> Figure:
    """A row for each pool: maps completed, success on each map, and bridge against raft."""
    maps = _map_count(summary)
    figure = Figure((PAGE_INCHES, 0.75 + 0.28 * len(summary)), layout="constrained")
    completed, success, ways = figure.subplots(1, 3, sharey=True, width_ratios=[5, 4, 3])
    for row, (name, look) in enumerate(_looks(summary).items()):
        value, low, high = summary.filter(like="maps_completed").loc[name]
        own = runs.loc[[name], "maps_completed"]
        completed.plot([low, high], [row, row], color=look.colour, clip_on=False)
        completed.plot(value, row, **look.point(), clip_on=False)
        if len(own) > 1:
            completed.plot(
                own, [row + 0.27] * len(own), "|", color=INK, markersize=3, clip_on=False
            )
    completed.set(title="Maps completed", xlabel="95% interval, and a tick for each run")
    completed.set(xlim=(-0.1, maps + 0.1), xticks=range(maps + 1))
    completed.set_yticks(range(len(summary)), [label(name) for name in summary.index])

    shares = summary[list(MAP_COLUMNS[:maps])].to_numpy()
    success.imshow(shares, cmap="Blues", vmin=0, vmax=1.15, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.65 else INK
        success.text(
            column, row, f"{100 * share:.1f}", ha="center", va="center", color=colour, size=7
        )
    success.set(title="Success, %", xlabel="Map")
    success.set_xticks(range(maps), map(str, range(1, maps + 1)))
    success.spines[:].set_visible(False)

    left = np.zeros(len(summary))
    for way, colour in _WAYS.items():
        ways.barh(range(len(summary)), summary[way], 0.6, left, color=colour, label=way)
        left += summary[way].to_numpy()
    ways.set(title=f"Wins on {crossings}", xlim=(0, 1))
    ways.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="lower right", ncols=2, handlelength=1, borderaxespad=0, columnspacing=1)
    for panel in success, ways:
        panel.grid(False)
        panel.tick_params(left=False)
    return figure


def learning_figure(curves: Mapping[str, list[pd.DataFrame]], summary: pd.DataFrame) -> Figure:
    """Each pool's mean curve and the range of its runs. An agent with no curve is a level line."""
    figure, both = panels(2, height=2.6, columns=2)
    looks, entries = _looks(summary), {}
    # A curve is of the task that was learned, which may have more maps.
    peaks = [curve["maps_completed"].max() for pool in curves.values() for curve in pool]
    top = np.ceil(max([_map_count(summary), *peaks]))
    for panel, (cost, title) in zip(both, _COSTS.items(), strict=True):
        panel.set(xscale="log", xlabel=title, ylim=(-0.1, top + 0.1))
        ticks = EngFormatter(sep="") if cost == "steps" else "{x:,g}"
        panel.xaxis.set(major_formatter=ticks, minor_formatter=NullFormatter())
        for name, pool in curves.items():
            style: dict[str, Any] = {"color": looks[name].colour}
            # A curve is of the actions that were taken in training, which are not the greedy ones.
            if pool and summary["actions"][name] != "greedy":
                style["marker"] = looks[name].marker
                _draw_curves(panel, pool, cost, style)
            else:
                style["linestyle"] = ":"
                panel.axhline(summary["maps_completed"][name], **style)
            entries[name] = key(**style)
    both[0].set_ylabel("Maps completed")
    legend(figure, entries)
    return figure


def _map_count(summary: pd.DataFrame) -> int:
    return sum(column in summary for column in MAP_COLUMNS)


def _looks(summary: pd.DataFrame) -> dict[str, Look]:
    return dict(zip(summary.index, itertools.cycle(LOOKS)))


def _draw_curves(panel: Axes, pool: list[pd.DataFrame], cost: str, style: dict[str, Any]) -> None:
    pool = [curve.dropna(subset=cost) for curve in pool if (curve[cost] > 0).any()]
    if not pool:
        return
    spent = np.concatenate([curve[cost] for curve in pool])
    first = max(curve[cost][curve[cost] > 0].min() for curve in pool)
    grid = np.geomspace(first, max(first, spent.max()), 200)
    values = np.array([np.interp(grid, curve[cost], curve["maps_completed"]) for curve in pool])
    panel.fill_between(grid, values.min(0), values.max(0), color=style["color"], alpha=0.08, lw=0)
    panel.plot(grid, values.mean(0), **style, markevery=[-1])
