"""The scoreboard's figure: a row of panels for each rung, and a mark for each run."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator

from evolution.analysis.style import INK, PAGE_INCHES, key, styled
from evolution.scoreboard.methods import METHODS
from evolution.scoreboard.referee import GOAL
from rc_gym.kernels.world.placing import MAPS
from rc_gym.storage.files import replacing

FIGURE_FILE = "scoreboard.png"
_MEASURES = {
    "steps": "env steps",
    "cpu_seconds": "CPU seconds",
    "maps_completed": "maps on unseen courses",
}
_MARKS = {
    True: {"marker": "o", "color": "#0072B2", "markeredgewidth": 0},
    False: {"marker": "x", "color": "#999999", "markersize": 3.5, "markeredgewidth": 0.8},
}


def draw(folder: Path, runs: pd.DataFrame, seconds: float) -> None:
    with styled(), replacing(folder / FIGURE_FILE) as file:
        _figure(runs, seconds).savefig(file, format="png", dpi=160)


def _figure(runs: pd.DataFrame, seconds: float) -> Figure:
    rungs, methods = runs["env"].unique(), runs["method"].unique()
    height = 0.9 + len(rungs) * (0.35 + 0.17 * len(methods))
    figure = Figure((PAGE_INCHES, height), layout="constrained")
    grid = figure.subplots(len(rungs), len(_MEASURES), sharex="col", sharey="row", squeeze=False)
    for rung, panels in zip(rungs, grid, strict=True):
        rows = [runs[(runs["env"] == rung) & (runs["method"] == name)] for name in methods]
        labels = [
            f"{METHODS[name].label}: {row['reached'].sum()} of {len(row)}"
            for name, row in zip(methods, rows, strict=True)
        ]
        panels[0].set_title(rung)
        panels[0].set(yticks=range(len(rows)), yticklabels=labels, ylim=(len(rows) - 0.5, -0.5))
        for measure, panel in zip(_MEASURES, panels, strict=True):
            panel.tick_params(axis="y", length=0)
            for place, row in enumerate(rows):
                # Runs that end alike would hide each other.
                heights = place + np.linspace(-0.35, 0.35, len(row) + 2)[1:-1]
                for reached, mark in _MARKS.items():
                    these = (row["reached"] == reached).to_numpy()
                    panel.plot(row[measure][these], heights[these], linestyle="none", **mark)
        panels[-1].axvline(GOAL, color=INK, linewidth=0.6, linestyle=":")
    for label, panel in zip(_MEASURES.values(), grid[-1], strict=True):
        panel.set_xlabel(label)
    for measure, panel in zip(_MEASURES, grid[-1][:-1], strict=False):
        decades = np.log10(runs[measure].clip(lower=1e-3))
        limits = 10 ** np.floor(decades.min() - 0.05), 10 ** np.ceil(decades.max() + 0.05)
        panel.set(xscale="log", xlim=limits)
        panel.xaxis.set_major_formatter(EngFormatter(sep="") if measure == "steps" else "{x:g}")
        panel.xaxis.set_minor_locator(NullLocator())
    grid[-1][-1].set(xlim=(-0.2, MAPS + 0.2), xticks=range(MAPS + 1))
    figure.legend(
        [key(linestyle="none", **mark) for mark in _MARKS.values()],
        [
            f"a run, when it first averaged {GOAL} maps",
            f"one that did not in {seconds:g} CPU seconds",
        ],
        loc="outside upper center",
        ncols=2,
    )
    return figure
