"""An evaluation as a figure: where the agent walks on each map, and how its plays end."""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from rc_gym.kernels.world.rules import WATER
from rc_gym.task import Task

_RIVER = "#5cc8ff"
_WON, _LOST = "#1b8a6b", "#c8553d"
# In inches.
_COLUMN, _LEFT, _RIGHT, _NARROWEST = 2.25, 0.8, 1.0, 6


class InlineFigure(Figure):
    """Jupyter shows a plain `Figure` only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def heat_maps(evaluation: Any) -> Figure:
    """Draw an `Evaluation`: a column for each map, on one log scale of visits per play."""
    task, maps = evaluation.task, len(evaluation.visits)
    width = max(_LEFT + maps * _COLUMN + _RIGHT, _NARROWEST)
    figure = InlineFigure(figsize=(width, 4.9), dpi=110)
    left = (width - maps * _COLUMN + _LEFT - _RIGHT) / 2 / width
    margins = {"left": left, "right": left + maps * _COLUMN / width, "top": 0.82, "bottom": 0.06}
    grid = figure.add_gridspec(2, maps, height_ratios=(2, 1), wspace=0.1, hspace=0.1, **margins)
    plays = "plays" if task.layouts else "layouts"
    title = f"{evaluation.name}: where it walks, over {evaluation.courses:,} {plays} of each map"
    figure.suptitle(title.replace("$", r"\$"), fontweight="bold", wrap=True)

    visits = evaluation.visits / evaluation.courses
    top = max(visits.max(), 1e-2)
    scale = LogNorm(top / 1000, top, clip=True)
    for index, (low, high) in enumerate(evaluation.intervals):
        board = figure.add_subplot(grid[0, index], xticks=[], yticks=[], anchor="N")
        image = board.imshow(
            visits[index].clip(top / 1000), norm=scale, cmap="magma", interpolation="nearest"
        )
        _outline(board, _water(task, index))
        board.set_title(f"Map {index + 1}: {evaluation.success[index]:.2%} won", size=11, pad=19)
        interval = f"95% interval {low:.2%} to {high:.2%}"
        board.annotate(
            interval, (0.5, 1), (0, 5), "axes fraction", "offset points", size=8.5, ha="center"
        )

        bars = figure.add_subplot(grid[1, index], xlim=(0, 1.3), xticks=[])
        shares = {name: n[index] / evaluation.courses for name, n in evaluation.endings.items()}
        colours = [_WON if name in ("resource", "raft") else _LOST for name in shares]
        drawn = bars.barh(list(shares), list(shares.values()), color=colours)
        bars.bar_label(drawn, fmt=lambda share: f"{share:.2%}" if share else "", padding=3, size=9)
        bars.invert_yaxis()
        bars.tick_params(length=0, labelleft=index == 0)
        bars.spines[["top", "right", "bottom"]].set_visible(False)
    cell = grid[0, -1].get_position(figure)
    key = figure.add_axes((cell.x1 + 0.12 / width, cell.y0, 0.12 / width, cell.height))
    figure.colorbar(image, cax=key, label="visits per play (river in blue)", extend="min")
    return figure


def _water(task: Task, index: int) -> NDArray[np.bool_]:
    if task.layouts:
        return np.asarray(task.own_maps[index] & WATER, bool)
    water = np.zeros(task.shape, bool)
    water[:, task.river_column : task.river_column + index * task.river_step] = True
    return water


def _outline(board: Axes, inside: NDArray[np.bool_]) -> None:
    """Draw each edge between a cell inside and one outside."""
    padded = np.pad(inside, 1)
    upright = np.argwhere(np.diff(padded[1:-1], axis=1)) - 0.5
    level = np.argwhere(np.diff(padded[:, 1:-1], axis=0)) - 0.5
    edges = [[(x, y), (x, y + 1)] for y, x in upright] + [[(x, y), (x + 1, y)] for y, x in level]
    lines = LineCollection(
        edges, colors=_RIVER, linewidths=1.2, capstyle="projecting", clip_on=False
    )
    board.add_collection(lines, autolim=False)
